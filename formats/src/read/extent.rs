//! A part of a package's file.

use std::io;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, bail, ensure};
use rocpack_core::error::io_advice;
use rocpack_core::{Diagnostic, codes};

/// A range of bytes that a file is known to have.
pub struct Extent {
    path: PathBuf,
    start: u64,
    len: u64,
    /// How far into the file its latest reader has come.
    reached: Arc<AtomicU64>,
}

impl Extent {
    pub fn whole(path: &Path) -> Result<Self> {
        let refuse = |cause: String, help| Diagnostic::new(codes::UNREADABLE, cause).help(help);
        let cannot_open =
            |error: io::Error| refuse(format!("cannot open {}: {error}", path.display()), io_advice(&error));
        let metadata = std::fs::metadata(path).map_err(cannot_open)?;
        if !metadata.is_file() {
            let (kind, help) = if metadata.is_dir() {
                ("a folder", "name a DEB, RPM, wheel, STGZ or tarball in it")
            } else {
                ("a pipe or a device", "save the package as a file, and name that")
            };
            bail!(refuse(format!("{} is {kind}, and not a package", path.display()), help));
        }
        std::fs::File::open(path).map_err(cannot_open)?;
        Ok(Self { path: path.to_owned(), start: 0, len: metadata.len(), reached: Arc::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn part(&self, start: u64, len: u64) -> Result<Self> {
        ensure!(start.saturating_add(len) <= self.len, "the file is truncated");
        Ok(Self { path: self.path.clone(), start: self.start + start, len, reached: Arc::default() })
    }

    pub fn after(&self, start: u64) -> Result<Self> {
        self.part(start, self.len.saturating_sub(start))
    }

    pub fn reader(&self) -> io::Result<impl Read + Send + use<>> {
        let mut file = fs_err::File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.start))?;
        self.reached.store(self.start, Ordering::Relaxed);
        Ok(Tracked { source: file.take(self.len), reached: self.reached.clone() })
    }

    /// For a reader that seeks, and so has a file of its own.
    pub fn note_reached(&self, offset: u64) {
        self.reached.fetch_max(offset, Ordering::Relaxed);
    }

    pub fn reached(&self) -> u64 {
        self.reached.load(Ordering::Relaxed)
    }

    /// The first `count` bytes, or all of them.
    pub fn head(&self, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

struct Tracked<R> {
    source: R,
    reached: Arc<AtomicU64>,
}

impl<R: Read> Read for Tracked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.reached.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
