//! Roots, downloads and results that outlive a run, in `$XDG_CACHE_HOME/rocpack/verify`.
//!
//! An entry is the folder `KEY`, which appears by one rename, so any number of runs can read the cache. Making one
//! locks `KEY.lock`, whose time is that of the entry's last use. `KEY.about` says what the entry is.

mod key;
mod scratch;
mod usage;

use std::fs::File;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use rocpack_core::error::{Advise, failed};
use rocpack_core::{lock, save};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use key::Key;
pub use scratch::{Scratch, remove_tree};
pub use usage::CacheEntry;

const VALUE: &str = "value.json";

#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
    /// The folder itself. Every run holds a shared lock on it, and entries are removed only under an exclusive one.
    in_use: Arc<File>,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let parent = chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let help = "set XDG_CACHE_HOME to a folder of yours";
        let folder = parent.ok_or_else(|| failed("there is no home folder", help))?.join("rocpack/verify");
        // Roots hold setuid programs, which no other user may reach.
        let made = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.with_context(|| format!("cannot make the cache {}", folder.display())).advise(help)?;
        let in_use = fs_err::File::open(&folder)?.into_file();
        in_use.lock_shared().with_context(|| format!("cannot lock the cache {}", folder.display()))?;
        Ok(Self { folder, in_use: in_use.into() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(key.to_string())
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

    /// What [`Self::store`] has kept. A damaged value counts as none.
    pub fn load<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        let bytes = std::fs::read(self.path(key).join(VALUE)).ok().filter(|_| self.has(key))?;
        serde_json::from_slice(&bytes).ok()
    }

    pub fn store(&self, key: &Key, description: &str, value: &impl Serialize) -> Result<()> {
        save::replace(&self.path(key).join(VALUE), serde_json::to_vec(value)?)?;
        self.describe(key, description)
    }

    pub fn forget(&self, key: &Key) {
        remove_tree(&self.path(key));
    }

    /// Excludes other threads and processes until the file is dropped.
    pub fn lock(&self, key: &Key) -> Result<File> {
        let file = self.lock_file(key)?;
        lock::wait_for(&file, &self.folder, &())?;
        Ok(file)
    }

    pub fn scratch(&self) -> Result<Scratch> {
        Ok(Scratch(tempfile::Builder::new().prefix("scratch-").tempdir_in(&self.folder)?.keep()))
    }

    fn lock_file(&self, key: &Key) -> Result<File> {
        let path = self.path(key).with_extension("lock");
        Ok(fs_err::File::options().create(true).append(true).open(path)?.into_file())
    }
}
