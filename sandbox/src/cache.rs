//! Roots and downloads that outlive a run, in `$XDG_CACHE_HOME/rocpack`.
//!
//! An entry is named by a digest of all that it was made from, appears by one rename, and never changes
//! afterwards. So any number of runs can read the cache, and only the making of an entry takes a lock.

use std::fmt;
use std::fs::File;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use rocpack_core::error::{Advise, failed};
use rocpack_core::{Fingerprint, lock};
use serde::Serialize;

const UNUSED_LIMIT: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Key(String);

impl Key {
    pub fn of(ingredients: impl Serialize) -> Self {
        let bytes = serde_json::to_vec(&ingredients).expect("ingredients are plain values");
        Self(blake3::hash(&bytes).to_hex()[..24].to_owned())
    }

    /// Changes when the file, or anything in the folder, does.
    pub fn of_files(path: &Path) -> Result<Self> {
        Ok(Self::of(Fingerprint::of_metadata(path)?))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone)]
pub struct Cache(PathBuf);

impl Cache {
    pub fn open() -> Result<Self> {
        let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let parent = chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let help = "set XDG_CACHE_HOME to a folder of yours";
        let folder = parent.ok_or_else(|| failed("there is no home folder", help))?.join("rocpack/verify");
        // Roots hold setuid programs, which no other user may reach.
        let made = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.with_context(|| format!("cannot make the cache {}", folder.display())).advise(help)?;
        let cache = Self(folder);
        cache.prune()?;
        Ok(cache)
    }

    pub fn path(&self, key: &Key) -> PathBuf {
        self.0.join(&key.0)
    }

    /// Whether the entry exists. Asking counts as a use.
    pub fn has(&self, key: &Key) -> bool {
        let _ = self.lock_file(key).and_then(|file| Ok(file.set_modified(SystemTime::now())?));
        self.path(key).exists()
    }

    /// The folder `key`, which `fill` makes if nobody has.
    pub fn entry(&self, key: &Key, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        if !self.has(key) {
            let _lock = self.lock(key)?;
            if !self.has(key) {
                let scratch = self.scratch()?;
                fill(&scratch)?;
                fs_err::rename(&*scratch, self.path(key))?;
            }
        }
        Ok(self.path(key))
    }

    /// Excludes other threads and processes until the file is dropped.
    pub fn lock(&self, key: &Key) -> Result<File> {
        let file = self.lock_file(key)?;
        lock::wait_for(&file, &self.0, &())?;
        Ok(file)
    }

    pub fn scratch(&self) -> Result<Scratch> {
        Ok(Scratch(tempfile::Builder::new().prefix("scratch-").tempdir_in(&self.0)?.keep()))
    }

    fn lock_file(&self, key: &Key) -> Result<File> {
        let path = self.path(key).with_extension("lock");
        Ok(fs_err::File::options().create(true).append(true).open(path)?.into_file())
    }

    /// An entry was last used when its lock file was last touched.
    fn prune(&self) -> Result<()> {
        for entry in fs_err::read_dir(&self.0)? {
            let path = entry?.path();
            let used = path.with_extension("lock").metadata().or_else(|_| path.metadata());
            if used
                .and_then(|metadata| metadata.modified())
                .is_ok_and(|at| at + UNUSED_LIMIT < SystemTime::now())
            {
                let doomed = self.scratch()?;
                // Another run may have been quicker.
                let _ = fs_err::rename(path.with_extension(""), doomed.join("entry"));
                let _ = fs_err::remove_file(path.with_extension("lock"));
            }
        }
        Ok(())
    }
}

/// A folder that goes when it is dropped, whatever modes a sandbox has left in it.
pub struct Scratch(PathBuf);

impl Scratch {
    /// A name that no other run has.
    pub fn unique_key(&self) -> Result<Key> {
        Key::of_files(&self.0)
    }
}

impl std::ops::Deref for Scratch {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_tree(&self.0);
    }
}

/// What cannot be removed now is pruned later.
pub fn remove_tree(folder: &Path) {
    if std::fs::remove_dir_all(folder).is_err() && folder.exists() {
        // Folders only: a file here may be a hard link to an input.
        let open_folders = ["-type", "d", "!", "-perm", "-700", "-exec", "chmod", "u+rwx", "{}", ";"];
        let _ = Command::new("find").arg(folder).args(open_folders).output();
        let _ = std::fs::remove_dir_all(folder);
    }
}
