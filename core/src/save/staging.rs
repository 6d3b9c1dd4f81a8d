//! Writes into an output folder: in a hidden folder first, whose files are moved up once all are complete.
//!
//! Runs may stage at the same time, and take turns to commit by locking the output folder. Each also locks its
//! staging folder, which tells it from one that a killed run has left. Staging inside the output folder, and
//! not beside it, works where that folder is a mount point or its parent is read-only.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempDir;

use super::Owner;
use super::guard::{ensure_owned, files_in, refuse_foreign};
use super::transaction;
use super::transaction::Transaction;
use crate::error::failed;
use crate::event::Observer;
use crate::interrupt::SignalGuard;
use crate::{Diagnostic, Place, codes, interrupt};

const PREFIX: &str = ".rocpack-partial-";

pub struct Staging {
    folder: TempDir,
    _folder_lock: Option<File>,
    destination: Destination,
    sync_limit: u64,
    _signal_guard: SignalGuard,
}

struct Destination {
    path: PathBuf,
    /// It was made for this run, and goes if the run fails.
    is_provisional: bool,
    lock: Option<File>,
}

impl Staging {
    /// Other runs may stage in `destination` meanwhile.
    pub fn inside(destination: &Path) -> Result<Self> {
        Self::exclusive(destination, &()).map(Self::shared)
    }

    /// For a later [`replace`](Self::replace). Fails now, before any work, if that would be refused.
    pub fn replacing(destination: &Path, owner: &impl Owner, observer: &dyn Observer) -> Result<Self> {
        let staging = Self::exclusive(destination, observer)?;
        ensure_owned(destination, owner)?;
        Ok(staging)
    }

    /// Other runs wait until this one is dropped. For output that depends on what `destination` holds.
    pub fn exclusive(destination: &Path, observer: &dyn Observer) -> Result<Self> {
        if destination.exists() && !destination.is_dir() {
            let cause = format!("{} is not a folder", destination.display());
            return Err(failed(cause, "name a folder as the output").into());
        }
        let signal_guard = SignalGuard::hold();
        let mut destination =
            Destination { path: destination.to_owned(), is_provisional: !destination.exists(), lock: None };
        destination.lock(observer)?;
        Transaction::of(&destination.path).settle()?;
        if destination.lock.is_some() {
            remove_abandoned(&destination.path)?;
        }
        let folder = TempDir::with_prefix_in(PREFIX, &destination.path)
            .with_context(|| format!("cannot write into {}", destination.path.display()))?;
        let folder_lock = File::open(folder.path()).ok().filter(|file| file.try_lock().is_ok());
        Ok(Self {
            folder,
            _folder_lock: folder_lock,
            destination,
            sync_limit: u64::MAX,
            _signal_guard: signal_guard,
        })
    }

    /// Lets other runs go on until this one commits. A run that stages in several folders would otherwise deadlock.
    pub fn shared(mut self) -> Self {
        self.destination.lock = None;
        self
    }

    /// [`commit`](Self::commit) will not wait for larger files to reach the disk, so a power cut can damage them.
    pub fn syncing_up_to(self, bytes: u64) -> Self {
        Self { sync_limit: bytes, ..self }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Adds the staged files to the destination's, replacing those of the same name.
    pub fn merge(mut self) -> Result<()> {
        self.destination.lock(&())?;
        ensure_fit(self.path(), &self.destination.path)?;
        self.destination.is_provisional = false;
        move_contents(self.path(), &self.destination.path)
    }

    /// Adds the staged files and takes out the `removed` ones, all in one step that survives a power cut. The
    /// destination may hold other files too: only those that `is_ours` accepts are replaced.
    pub fn commit(mut self, removed: &[PathBuf], is_ours: impl Fn(&Path) -> bool) -> Result<()> {
        self.destination.lock(&())?;
        self.ensure_replaceable(files_in(self.path()).collect::<Result<Vec<_>>>()?, is_ours)?;
        ensure_fit(self.path(), &self.destination.path)?;
        Transaction::of(&self.destination.path).commit(self.path(), removed, self.sync_limit)?;
        self.destination.is_provisional = false;
        Ok(())
    }

    /// Fails now, before any work, if [`commit`](Self::commit) would refuse to replace one of `names`.
    pub fn ensure_replaceable(
        &self,
        names: impl IntoIterator<Item = impl AsRef<Path>>,
        is_ours: impl Fn(&Path) -> bool,
    ) -> Result<(), Diagnostic> {
        let folder = &self.destination.path;
        let is_foreign = |name: &Path| !is_ours(name) && folder.join(name).symlink_metadata().is_ok();
        let foreign = names.into_iter().filter(|name| is_foreign(name.as_ref()));
        refuse_foreign(folder, foreign.map(|name| name.as_ref().display().to_string()))
    }

    /// Makes the staged files all that the destination holds, provided that what it holds now is `owner`'s.
    /// Each top-level entry is swapped in one step, and the owner's record goes last.
    pub fn replace(mut self, owner: &impl Owner) -> Result<()> {
        self.destination.lock(&())?;
        let destination = &self.destination.path;
        ensure_owned(destination, owner)?;
        self.destination.is_provisional = false;

        let mut staged = names_in(self.path())?;
        staged.sort_by_key(|name| owner.record().is_some_and(|record| name == record));
        let trash = TempDir::new_in(self.path())?.keep();
        let discard = |name: &OsStr| fs_err::rename(destination.join(name), trash.join(name));
        for name in names_in(destination)?.iter().filter(|name| !staged.contains(name) && !is_staging(name)) {
            discard(name)?;
        }
        for name in &staged {
            let (new, place) = (self.path().join(name), destination.join(name));
            if renameat_with(CWD, &new, CWD, &place, RenameFlags::EXCHANGE).is_err() {
                // There is nothing to exchange it with, or the file system cannot exchange.
                if place.symlink_metadata().is_ok() {
                    discard(name)?;
                }
                fs_err::rename(new, place)?;
            }
        }
        self.folder.close().context("cannot remove the files that were replaced")
    }
}

impl Destination {
    /// Makes the folder and locks it, unless it is on a network file system that cannot lock folders.
    fn lock(&mut self, observer: &dyn Observer) -> Result<()> {
        while self.lock.is_none() {
            fs_err::create_dir_all(&self.path)?;
            let file = fs_err::File::open(&self.path)?.into_file();
            if crate::lock::wait_for(&file, &self.path, observer).is_err() {
                break;
            }
            // The run that held the lock removes a provisional folder if it fails.
            self.lock = self.path.exists().then_some(file);
        }
        interrupt::check()
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if self.is_provisional {
            // Fails, as it should, if a parallel build step has put something there.
            let _ = std::fs::remove_dir(&self.path);
        }
    }
}

/// The last name is the one that earlier versions of `pack` use.
pub(super) fn is_staging(name: &OsStr) -> bool {
    name.to_string_lossy().starts_with(PREFIX) || name == transaction::FOLDER || name == ".rocpack-staging"
}

fn names_in(folder: &Path) -> Result<Vec<OsString>> {
    fs_err::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}

fn remove_abandoned(destination: &Path) -> Result<()> {
    for name in names_in(destination)?.iter().filter(|name| is_staging(name)) {
        let path = destination.join(name);
        if File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok()) {
            // Another user's temporary files are no reason to fail.
            let _ = std::fs::remove_dir_all(path);
        }
    }
    Ok(())
}

/// A folder may meet only a folder. A link in its place could lead anywhere.
fn ensure_fit(from: &Path, to: &Path) -> Result<()> {
    for entry in fs_err::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        match (entry.file_type()?.is_dir(), target.symlink_metadata().map(|there| there.is_dir())) {
            (true, Ok(true)) => ensure_fit(&entry.path(), &target)?,
            (false, Ok(false)) | (_, Err(_)) => {}
            _ => {
                let cause = "a folder and a file or link would both have this path";
                let clash = Diagnostic::new(codes::UNSAFE_MEMBER, cause).at(Place::file(target.display()));
                return Err(clash.help("remove what is there, or write to an empty folder").into());
            }
        }
    }
    Ok(())
}

/// Renames first and checks afterwards, since TheRock's own scripts may be filling the same folder.
fn move_contents(from: &Path, to: &Path) -> Result<()> {
    for entry in fs_err::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        match std::fs::rename(entry.path(), &target) {
            Err(error) if matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists) => {
                move_contents(&entry.path(), &target)?;
            }
            moved => moved.with_context(|| format!("cannot write {}", target.display()))?,
        }
    }
    Ok(())
}
