//! The folder in which the [`Store`](super::Store) outlives an invocation, and its size limit.
//!
//! Any number of invocations may use it at once. The last to finish drops the items that were used longest ago.

use std::cmp::Reverse;
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rocpack_core::Fingerprint;
use tempfile::NamedTempFile;

const PARTIAL_PREFIX: &str = ".partial-";

#[derive(Clone, Debug)]
pub struct Cache {
    pub folder: PathBuf,
    /// In bytes. The cache may be larger while it is in use.
    pub limit: u64,
}

pub(super) struct OpenCache {
    cache: Cache,
    /// The folder, with a shared lock that keeps others from dropping items.
    lock: File,
}

impl Cache {
    /// Fails if the folder cannot be made, locked or written.
    pub(super) fn open(&self) -> io::Result<OpenCache> {
        std::fs::create_dir_all(&self.folder)?;
        let lock = File::open(&self.folder)?;
        lock.lock_shared()?;
        new_partial_file(&self.folder)?;
        Ok(OpenCache { cache: self.clone(), lock })
    }
}

pub(super) fn new_partial_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(PARTIAL_PREFIX)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
}

impl OpenCache {
    pub fn folder(&self) -> &Path {
        &self.cache.folder
    }

    /// Also removes what a killed invocation has left. Files with other names are not ours.
    fn trim(&self) -> io::Result<()> {
        let mut items = Vec::new();
        for entry in std::fs::read_dir(self.folder())? {
            let entry = entry?;
            let name = entry.file_name().display().to_string();
            if name.starts_with(PARTIAL_PREFIX) {
                let _ = std::fs::remove_file(entry.path());
            } else if name.parse::<Fingerprint>().is_ok_and(|key| key.to_string() == name) {
                let metadata = entry.metadata()?;
                items.push((
                    Reverse(metadata.modified()?),
                    metadata.len().max(metadata.blocks() * 512),
                    entry.path(),
                ));
            }
        }
        items.sort();
        let mut room = self.cache.limit;
        for (_, size, path) in items {
            match room.checked_sub(size) {
                Some(left) => room = left,
                None => drop(std::fs::remove_file(path)),
            }
        }
        Ok(())
    }
}

impl Drop for OpenCache {
    fn drop(&mut self) {
        if self.lock.try_lock().is_ok() {
            // A cache that cannot be trimmed is no reason to fail a release.
            let _ = self.trim();
        }
    }
}
