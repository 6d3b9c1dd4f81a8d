//! Digests of what a step was done with.

use std::hash::{Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::Xxh64;

/// Only ever compared with an earlier run's, where a needless difference costs a rebuild and no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(u64);

impl Digest {
    pub fn of(value: &impl Hash) -> Self {
        let mut hasher = Xxh64::default();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Changes when a program or an archive is replaced, or a link on the way to it.
    pub fn of_identity(path: &Path) -> Self {
        let stamp = path.metadata().ok().map(|file| (file.size(), file.mtime(), file.mtime_nsec()));
        Self::of(&(path.canonicalize().ok(), stamp))
    }

    pub fn of_contents(path: &Path) -> std::io::Result<Self> {
        let mut hasher = blake3::Hasher::new();
        Ok(Self::of(&hasher.update_reader(std::fs::File::open(path)?)?.finalize()))
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
