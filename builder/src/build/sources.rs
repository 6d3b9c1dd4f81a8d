//! What counts as a project's sources, and the date that they get outside git.

use std::path::Path;

use rocpack_core::Fingerprint;
use rocpack_core::fingerprint::{HashCache, Snapshot};
use walkdir::DirEntry;

use super::cmake::cache;
use super::work_folder::is_own_folder;

/// 1 January 2000, for sources outside git. Their files' own dates change with every copy.
pub const UNDATED: u64 = 946_684_800;
const YEAR: u64 = 365 * 24 * 3600;

/// A date in the year 2000 for files that have none. A constant would let Python keep a stale `.pyc` across an upgrade.
pub fn date_of(files: Fingerprint) -> u64 {
    UNDATED + files.as_u64() % YEAR
}

pub fn fingerprint(source: &Path, hashes: &HashCache) -> Fingerprint {
    Snapshot::take(source, hashes, |entry| entry.file_name() == ".git" || is_beside_sources(entry))
        .fingerprint()
}

/// Python's caches, and the folders of rocpack and of other builds.
pub fn is_beside_sources(entry: &DirEntry) -> bool {
    let folder = entry.path();
    entry.file_type().is_dir()
        && (entry.file_name() == "__pycache__"
            || folder.join(cache::FILE_NAME).exists()
            || is_own_folder(folder))
}
