//! Holds compressed runs and digests on disk, each under the fingerprint of what it was made from.
//!
//! An item is one file: its bytes, then a checksum of its key and those bytes. One that does not match counts as
//! missing, so damage only costs time, and no file needs syncing.

use std::io;
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rocpack_core::Fingerprint;
use tempfile::TempDir;
use xxhash_rust::xxh3::Xxh3;

use super::cache::{Cache, OpenCache, new_partial_file};

const CHECKSUM_SIZE: u64 = 16;
/// Small enough to stay in the processor's cache between a read and a digest.
pub const COPY_BUFFER: usize = 256 << 10;

pub struct Store(Folder);

enum Folder {
    /// Another build of the `program` may compress differently, and a rerun must give the bytes of a cold run.
    Cache {
        cache: OpenCache,
        program: Fingerprint,
    },
    Temporary(TempDir),
}

#[derive(Clone, Hash)]
pub enum Stored {
    Memory(Vec<u8>),
    File { path: Arc<Path>, start: u64, size: u64 },
}

impl Store {
    /// Uses the cache if there is one that can be written, and otherwise a temporary folder in `scratch`.
    pub fn open(cache: Option<&Cache>, scratch: &Path) -> io::Result<Self> {
        Ok(Self(match cache.and_then(|cache| cache.open().ok()) {
            Some(cache) => {
                Folder::Cache { cache, program: Fingerprint::of_contents("/proc/self/exe".as_ref())? }
            }
            None => Folder::Temporary(tempfile::tempdir_in(scratch)?),
        }))
    }

    pub(super) fn get(&self, key: Fingerprint) -> Option<Stored> {
        let (path, mut checked) = self.item(key, io::sink());
        let size =
            path.symlink_metadata().ok().filter(|item| item.is_file())?.len().checked_sub(CHECKSUM_SIZE)?;
        let mut file =
            BufReader::with_capacity(COPY_BUFFER.min(size as usize + 1), std::fs::File::open(&path).ok()?);
        io::copy(&mut file.by_ref().take(size), &mut checked).ok()?;
        let mut checksum = [0; CHECKSUM_SIZE as usize];
        file.read_exact(&mut checksum).ok()?;
        // The time says which items to drop first.
        let _ = file.get_ref().set_modified(SystemTime::now());
        (checksum == checked.checksum()).then_some(Stored::File { path: path.into(), start: 0, size })
    }

    pub(super) fn insert(
        &self,
        key: Fingerprint,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Stored> {
        let mut file = new_partial_file(self.folder())?;
        let (path, mut checked) = self.item(key, BufWriter::with_capacity(COPY_BUFFER, &mut file));
        write(&mut checked)?;
        let (checksum, size) = (checked.checksum(), checked.size);
        checked.out.write_all(&checksum)?;
        checked.flush()?;
        drop(checked);
        if path.symlink_metadata().is_ok_and(|damaged| damaged.is_dir()) {
            // Another worker may be replacing it with the same item. If it stays, the next line says so.
            let _ = std::fs::remove_dir_all(&path);
        }
        file.persist(&path)?;
        Ok(Stored::File { path: path.into(), start: 0, size })
    }

    fn folder(&self) -> &Path {
        match &self.0 {
            Folder::Cache { cache, .. } => cache.folder(),
            Folder::Temporary(folder) => folder.path(),
        }
    }

    fn item<W>(&self, key: Fingerprint, out: W) -> (PathBuf, Checked<W>) {
        let name = match self.0 {
            Folder::Cache { program, .. } => Fingerprint::of(&(program, key)).to_string(),
            Folder::Temporary(_) => key.to_string(),
        };
        let mut hasher = Xxh3::new();
        hasher.update(name.as_bytes());
        (self.folder().join(name), Checked { out, hasher, size: 0 })
    }
}

impl Stored {
    pub fn size(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { size, .. } => *size,
        }
    }

    pub(super) fn part(&self, offset: usize, size: usize) -> Self {
        match self {
            Self::Memory(bytes) => Self::Memory(bytes[offset..][..size].to_vec()),
            Self::File { path, start, .. } => {
                Self::File { path: path.clone(), start: start + offset as u64, size: size as u64 }
            }
        }
    }

    /// Into a file, the kernel does the copying.
    pub fn copy_to(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Memory(bytes) => out.write_all(bytes),
            Self::File { path, start, size } => {
                let mut file = fs_err::File::open(&**path)?.into_file();
                file.seek(SeekFrom::Start(*start))?;
                if io::copy(&mut file.take(*size), out)? < *size {
                    return Err(io::Error::other(format!("{} was truncated while in use", path.display())));
                }
                Ok(())
            }
        }
    }
}

struct Checked<W> {
    out: W,
    hasher: Xxh3,
    size: u64,
}

impl<W> Checked<W> {
    fn checksum(&self) -> [u8; CHECKSUM_SIZE as usize] {
        self.hasher.digest128().to_le_bytes()
    }
}

impl<W: Write> Write for Checked<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.size += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
