//! Answers "has this changed?" for every cache and every rerun.
//!
//! A size and a date prove nothing, since `cp -p`, `tar` and `touch` restore both. A file counts as unchanged if it
//! has the same bytes, or else the same inode and change time, which no program can set.

mod cache;
mod snapshot;
mod stamp;

use std::fs::Metadata;
use std::hash::{Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fmt, io};

use serde_with::{DeserializeFromStr, SerializeDisplay};

pub use cache::HashCache;
pub use snapshot::Snapshot;
pub use stamp::Stamp;

/// File times come from a clock that advances once in each tick of the kernel.
const CLOCK_TICK: Duration = Duration::from_millis(12);

/// The first 128 bits of a BLAKE3 digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct Fingerprint(u128);

impl Fingerprint {
    /// Another build of rocpack may give another result, so it is only for caches.
    pub fn of(value: &impl Hash) -> Self {
        let mut collected = Collector(vec![]);
        value.hash(&mut collected);
        Self::of_bytes(&collected.0)
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    pub fn of_contents(file: &Path) -> io::Result<Self> {
        Ok(blake3::Hasher::new().update_reader(fs_err::File::open(file)?)?.finalize().into())
    }

    /// Changes when the file, or anything in the folder, does, and reads neither. It also changes with a `touch` or
    /// a new hard link; where that would cost too much, take a [`Snapshot`].
    pub fn of_metadata(path: &Path) -> io::Result<Self> {
        let (mut files, mut settled) = (vec![], SystemTime::UNIX_EPOCH);
        for entry in walkdir::WalkDir::new(fs_err::canonicalize(path)?).sort_by_file_name() {
            let path = entry?.into_path();
            let metadata = fs_err::symlink_metadata(&path)?;
            settled = settled.max(settles_at(&metadata));
            files.push(Self::of_inode(&path, &metadata));
        }
        // The limit is for a file server whose clock is ahead.
        let wait = settled.duration_since(SystemTime::now()).unwrap_or_default();
        std::thread::sleep(wait.min(Duration::from_secs(1)));
        Ok(Self::of(&files))
    }

    pub fn as_u64(self) -> u64 {
        self.0 as u64
    }

    fn of_inode(path: &Path, file: &Metadata) -> Self {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Self::of(&(path.as_os_str(), file.ino(), file.mode(), file.size(), times))
    }
}

/// When the file or its metadata last changed.
pub fn changed_at(file: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}

/// Until then, a further change could get the same change time. Some file systems keep whole seconds.
fn settles_at(file: &Metadata) -> SystemTime {
    changed_at(file) + if file.ctime_nsec() == 0 { Duration::from_secs(1) } else { CLOCK_TICK }
}

impl From<blake3::Hash> for Fingerprint {
    fn from(digest: blake3::Hash) -> Self {
        Self(u128::from_be_bytes(*digest.as_bytes().first_chunk().expect("a digest has 32 bytes")))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl std::str::FromStr for Fingerprint {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u128::from_str_radix(text, 16).map(Self)
    }
}

struct Collector(Vec<u8>);

impl Hasher for Collector {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        Fingerprint::of_bytes(&self.0).as_u64()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn other_bytes_with_the_same_size_and_date_are_a_change() {
        let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let file = folder.path().join("a");
        let (mut by_metadata, mut by_snapshot) = (HashSet::new(), HashSet::new());
        for text in ["1", "2", "3", "1"] {
            fs_err::write(&file, text).unwrap();
            std::fs::File::open(&file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            let metadata = Fingerprint::of_metadata(folder.path()).unwrap();
            assert_eq!(Fingerprint::of_metadata(folder.path()).unwrap(), metadata);
            by_metadata.insert(metadata);
            let hashes = HashCache::open(elsewhere.path().join("hashes"));
            by_snapshot.insert(Snapshot::take(folder.path(), &hashes, |_| false).fingerprint());
            hashes.save().unwrap();
        }
        assert_eq!((by_metadata.len(), by_snapshot.len()), (4, 3));
    }
}
