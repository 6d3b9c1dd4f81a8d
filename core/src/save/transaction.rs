//! Changes any number of files in a folder in one step, and leaves its other files alone.
//!
//! A rename changes only one name. So each file first becomes a symbolic link that leads, through one switch, to
//! what the file holds now. One rename then turns the switch to the new files, and the links become files again.
//! Readers see all of the old files or all of the new ones, wherever a kill or a power cut stops this.
//!
//! ```text
//! NAME -> .rocpack-commit/current/NAME
//! .rocpack-commit/current -> old, and then -> new
//! .rocpack-commit/{old,new}/NAME
//! ```

use std::collections::BTreeSet;
use std::io;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fs_err::os::unix::fs::symlink;

use super::guard::files_in;

pub(super) const FOLDER: &str = ".rocpack-commit";

pub(super) struct Transaction<'a> {
    destination: &'a Path,
    old: PathBuf,
    new: PathBuf,
    switch: PathBuf,
    /// Where a link is made before it is renamed into place.
    spare: PathBuf,
}

impl<'a> Transaction<'a> {
    /// The caller holds the lock of `destination`.
    pub fn of(destination: &'a Path) -> Self {
        let [old, new, switch, spare] =
            ["old", "new", "current", "spare"].map(|name| destination.join(FOLDER).join(name));
        Self { destination, old, new, switch, spare }
    }

    /// Moves the files below `staged` into the destination, and takes the `removed` ones out of it.
    pub fn commit(&self, staged: &Path, removed: &[PathBuf], sync_limit: u64) -> Result<()> {
        let added = files_in(staged).collect::<Result<Vec<_>>>()?;
        for file in added.iter().map(|name| staged.join(name)) {
            if fs_err::metadata(&file)?.len() <= sync_limit {
                sync(&file)?;
            }
        }
        fs_err::create_dir_all(&self.old)?;
        fs_err::rename(staged, &self.new)?;

        let names: BTreeSet<_> = added.iter().chain(removed).collect();
        let switched = match self.prepare(&names) {
            Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::PermissionDenied) => {
                self.rename_without_links(&added, removed)
            }
            prepared => prepared.and_then(|()| self.switch(&names)),
        };
        let settled = self.settle();
        switched?;
        settled
    }

    /// Turns the links of a commit back into files, on whichever side its switch is.
    pub fn settle(&self) -> Result<()> {
        if self.switch.is_symlink() {
            let names = files_in(&self.old).chain(files_in(&self.new)).filter_map(Result::ok);
            let names: BTreeSet<_> = names.collect();
            names.iter().try_for_each(|name| self.settle_one(name))?;
            sync_folders(self.destination, &names)?;
        }
        match fs_err::remove_dir_all(self.destination.join(FOLDER)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn prepare(&self, names: &BTreeSet<&PathBuf>) -> io::Result<()> {
        for name in names.iter().filter(|name| self.destination.join(name).symlink_metadata().is_ok()) {
            fs_err::hard_link(self.destination.join(name), with_parent(self.old.join(name))?)?;
        }
        symlink("old", &self.switch)?;
        sync_folders(&self.old, names)?;
        sync_folders(&self.new, names)?;
        sync_folders(self.destination, [Path::new(FOLDER).join("current")])
    }

    fn switch(&self, names: &BTreeSet<&PathBuf>) -> io::Result<()> {
        for name in names.iter().filter(|name| self.old.join(name).exists() || self.new.join(name).exists()) {
            self.put_link(&link_target(name), &with_parent(self.destination.join(name))?)?;
        }
        sync_folders(self.destination, names)?;
        self.put_link(Path::new("new"), &self.switch)?;
        sync(&self.destination.join(FOLDER))
    }

    fn put_link(&self, target: &Path, place: &Path) -> io::Result<()> {
        symlink(target, &self.spare)?;
        fs_err::rename(&self.spare, place)
    }

    fn settle_one(&self, name: &Path) -> io::Result<()> {
        let (place, file) = (self.destination.join(name), self.switch.join(name));
        if place.read_link().is_ok_and(|target| target == link_target(name)) {
            match file.symlink_metadata() {
                // The file keeps its other name, for a reader that is following the link just now.
                Ok(_) if std::fs::hard_link(&file, &self.spare).is_ok() => {
                    fs_err::rename(&self.spare, &place)?
                }
                Ok(_) => fs_err::rename(file, &place)?,
                Err(error) if error.kind() == ErrorKind::NotFound => fs_err::remove_file(&place)?,
                Err(error) => return Err(error),
            }
        }
        // Only an empty folder can be removed.
        let mut folders = name.ancestors().skip(1).take_while(|folder| !folder.as_os_str().is_empty());
        let _ = folders.try_for_each(|folder| std::fs::remove_dir(self.destination.join(folder)));
        Ok(())
    }

    /// For a file system such as FAT or SMB. New names go first, since the files that are replaced list them.
    fn rename_without_links(&self, added: &[PathBuf], removed: &[PathBuf]) -> io::Result<()> {
        let (replaced, fresh): (Vec<_>, Vec<_>) =
            added.iter().partition(|name| self.destination.join(name).exists());
        for name in fresh.into_iter().chain(replaced) {
            fs_err::rename(self.new.join(name), with_parent(self.destination.join(name))?)?;
        }
        let gone =
            removed.iter().filter(|name| !added.contains(name)).map(|name| self.destination.join(name));
        gone.filter(|path| path.exists()).try_for_each(fs_err::remove_file)
    }
}

/// Relative, so that it holds wherever the destination is mounted or served.
fn link_target(name: &Path) -> PathBuf {
    let up: PathBuf = name.iter().skip(1).map(|_| "..").collect();
    up.join(FOLDER).join("current").join(name)
}

fn with_parent(path: PathBuf) -> io::Result<PathBuf> {
    path.parent().map(fs_err::create_dir_all).transpose()?;
    Ok(path)
}

/// Syncs `root`, and the folders below it that lead to `names`.
fn sync_folders(root: &Path, names: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<()> {
    let mut folders = BTreeSet::new();
    for name in names {
        folders.extend(name.as_ref().ancestors().skip(1).map(|folder| root.join(folder)));
    }
    folders.iter().filter(|folder| folder.exists()).try_for_each(|folder| sync(folder))
}

fn sync(path: &Path) -> io::Result<()> {
    match fs_err::File::open(path)?.sync_all() {
        // Some file systems cannot sync a folder.
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        synced => synced,
    }
}
