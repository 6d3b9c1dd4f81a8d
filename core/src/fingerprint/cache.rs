//! Remembers the digests of files between runs, as git's index does.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::Result;
use itertools::Itertools;

use super::{Fingerprint, settles_at};
use crate::save;

const POISON: &str = "nothing panics under this lock";

/// Maps the fingerprint of a file's inode to that of its contents. On disk it is those pairs, 16 bytes each.
#[derive(Debug)]
pub struct HashCache {
    path: PathBuf,
    saved: HashMap<Fingerprint, Fingerprint>,
    used: Mutex<HashMap<Fingerprint, Fingerprint>>,
}

impl HashCache {
    /// A missing or damaged cache only means that files are read again.
    pub fn open(path: PathBuf) -> Self {
        let bytes = std::fs::read(&path).unwrap_or_default();
        let fingerprints = bytes.as_chunks().0.iter().map(|bytes| Fingerprint(u128::from_be_bytes(*bytes)));
        Self { saved: fingerprints.tuples().collect(), path, used: Mutex::default() }
    }

    /// The fingerprint of a regular file's contents.
    pub fn contents(&self, file: &Path, metadata: &Metadata) -> io::Result<Fingerprint> {
        let inode = Fingerprint::of_inode(file, metadata);
        let is_settled = settles_at(metadata) < SystemTime::now();
        let known = self.saved.get(&inode).copied();
        let known = known.or_else(|| self.used.lock().expect(POISON).get(&inode).copied());
        let contents = known.map_or_else(|| Fingerprint::of_contents(file), Ok)?;
        if is_settled {
            self.used.lock().expect(POISON).insert(inode, contents);
        }
        Ok(contents)
    }

    /// Keeps what this run has used, if any of it is new.
    pub fn save(&self) -> Result<()> {
        let used = self.used.lock().expect(POISON);
        if used.keys().all(|inode| self.saved.contains_key(inode)) {
            return Ok(());
        }
        let pairs =
            used.iter().flat_map(|(inode, contents)| [inode.0.to_be_bytes(), contents.0.to_be_bytes()]);
        save::replace(&self.path, pairs.collect_vec().as_flattened())
    }
}
