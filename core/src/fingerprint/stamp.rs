//! Tells whether a file has changed between the scan and the read.

use std::os::unix::fs::MetadataExt;

/// A file as the scan saw it. Writing stops if it has changed since. It guards one run, and never allows reuse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    inode: u64,
    modified: (i64, i64),
}

impl From<&std::fs::Metadata> for Stamp {
    fn from(metadata: &std::fs::Metadata) -> Self {
        Self {
            size: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
        }
    }
}
