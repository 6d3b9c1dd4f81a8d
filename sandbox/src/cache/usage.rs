//! What the cache holds, and keeping it within a size limit.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::lock;
use serde::{Deserialize, Serialize};

use super::{Cache, Key};

const UNUSED_LIMIT: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct CacheEntry {
    pub path: PathBuf,
    pub description: String,
    /// On disk, in bytes.
    pub size: u64,
    pub last_used: SystemTime,
}

#[derive(Serialize, Deserialize)]
struct About {
    description: String,
    /// Measured when it is first asked for.
    size: Option<u64>,
}

impl Cache {
    /// Says what an entry is for. Call it again after changing the entry.
    pub fn describe(&self, key: &Key, description: &str) -> Result<()> {
        let about = About { description: description.to_owned(), size: None };
        Ok(fs_err::write(self.path(key).with_extension("about"), serde_json::to_vec(&about)?)?)
    }

    /// The most recently used come first.
    pub fn entries(&self) -> Result<Vec<CacheEntry>> {
        let paths: Vec<_> = fs_err::read_dir(&self.folder)?.map_ok(|entry| entry.path()).try_collect()?;
        let entries = paths.into_iter().filter(|path| path.extension().is_none()).filter_map(examine);
        Ok(entries.sorted_by_key(|entry| std::cmp::Reverse(entry.last_used)).collect())
    }

    /// Does what [`Self::clean`] does, unless another run is using the cache.
    pub fn trim(self, limit: u64) -> Result<()> {
        self.in_use.unlock()?;
        if self.in_use.try_lock().is_ok() { self.evict(limit).map(drop) } else { Ok(()) }
    }

    /// Waits for other runs, and removes the least recently used entries until `limit` bytes remain. Returns those.
    pub fn clean(self, limit: u64, observer: &dyn Observer) -> Result<Vec<CacheEntry>> {
        self.in_use.unlock()?;
        lock::wait_for(&self.in_use, &self.folder, observer)?;
        self.evict(limit)
    }

    fn evict(&self, limit: u64) -> Result<Vec<CacheEntry>> {
        let mut total = 0;
        let (_, evicted): (Vec<_>, Vec<_>) = self.entries()?.into_iter().partition(|entry| {
            total += entry.size;
            total <= limit && entry.last_used + UNUSED_LIMIT > SystemTime::now()
        });
        // Renamed first, so that a kill never leaves half an entry.
        let trash = self.scratch()?;
        for (number, entry) in evicted.iter().enumerate().rev() {
            fs_err::rename(&entry.path, trash.join(number.to_string()))?;
        }
        for file in fs_err::read_dir(&self.folder)?.map_ok(|file| file.path()) {
            let file = file?;
            if !file.with_extension("").exists() {
                fs_err::remove_file(file)?;
            }
        }
        Ok(evicted)
    }
}

/// `None` if it has gone meanwhile, as another run's temporary folders do.
fn examine(path: PathBuf) -> Option<CacheEntry> {
    let used = path.with_extension("lock").metadata().or_else(|_| path.metadata());
    let last_used = used.and_then(|metadata| metadata.modified()).ok()?;
    let about_file = path.with_extension("about");
    let about = std::fs::read(&about_file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let About { description, size } = about.unwrap_or(About { description: "other".into(), size: None });
    let size = size.unwrap_or_else(|| {
        let about = About { description: description.clone(), size: Some(disk_usage(&path)) };
        // Failing to note the size only means measuring it again.
        let _ = serde_json::to_vec(&about).map(|bytes| std::fs::write(about_file, bytes));
        about.size.unwrap_or_default()
    });
    Some(CacheEntry { path, description, size, last_used })
}

fn disk_usage(folder: &Path) -> u64 {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_map(|entry| entry.ok()?.path().symlink_metadata().ok());
    files.map(|file| file.blocks() * 512).sum()
}
