//! Files on their way from folders and archives into one folder or tarball.
//!
//! Every source hands its members to a [`Merge`], which lets each path through once and refuses what
//! collides or would pass through a link. The [`Sink`] behind it can therefore trust what it gets.

mod folder;
mod merge;
mod tarball;
mod walk;

use std::io;
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::Result;
use formats::model::Body;
use formats::payload;
use formats::read::{Kind, Member, Owner};
use rocpack_core::error::diagnostics;
use rocpack_core::{TreePath, interrupt};

pub use folder::{FolderWriter, Placement};
pub use merge::{Merge, Origin};
pub use rocpack_core::save::Staging;
pub use tarball::{Archive, Naming, TarWriter};
pub use walk::{Found, walk};

const BLOCK: u64 = 256 << 10;

pub trait Sink {
    /// A member's folder, and a hard link's target, have been put before it.
    fn put(&mut self, member: &Member, bytes: Bytes) -> Result<()>;

    /// Where the stream of the file at `path` can be read again once it has been put.
    fn stored_at(&self, _path: &TreePath) -> Option<PathBuf> {
        None
    }
}

/// A member's contents. A file on disk can be linked or passed over without being read.
pub enum Bytes<'a> {
    OnDisk(&'a Found),
    Stream(&'a mut dyn Read),
}

impl Bytes<'_> {
    pub fn for_each_block(self, size: u64, mut each: impl FnMut(&[u8]) -> io::Result<()>) -> Result<()> {
        let body;
        let reader: &mut dyn Read = match self {
            Self::OnDisk(found) => {
                body = found.body();
                &mut BodyReader::new(&body)
            }
            Self::Stream(stream) => stream,
        };
        let mut block = vec![0; size.clamp(1, BLOCK) as usize];
        while let count @ 1.. = reader.read(&mut block)? {
            interrupt::check()?;
            each(&block[..count])?;
        }
        Ok(())
    }

    pub fn digest(self, size: u64) -> Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        self.for_each_block(size, |block| hasher.write_all(block))?;
        Ok(hasher.finalize())
    }
}

pub struct BodyReader<'a> {
    body: &'a Body,
    offset: u64,
}

impl<'a> BodyReader<'a> {
    pub fn new(body: &'a Body) -> Self {
        Self { body, offset: 0 }
    }
}

impl Read for BodyReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (self.body.size - self.offset).min(buffer.len() as u64) as usize;
        payload::read(self.body, self.offset, &mut buffer[..count])
            .map_err(|error| io::Error::other(diagnostics(&error).remove(0)))?;
        self.offset += count as u64;
        Ok(count)
    }
}

/// Writes what is read from `source` to `copy` as well.
pub struct Tee<R, W> {
    pub source: R,
    pub copy: W,
}

impl<R: Read, W: Write> Read for Tee<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.copy.write_all(&buffer[..count])?;
        Ok(count)
    }
}

/// An empty member with the usual mode of its kind.
pub fn member(path: TreePath, kind: Kind, mtime: u64) -> Member {
    let mode = match kind {
        Kind::Directory => 0o755,
        Kind::Symlink { .. } => 0o777,
        _ => 0o644,
    };
    Member { path, kind, mode, owner: Owner { user: "root".into(), group: "root".into() }, size: 0, mtime }
}
