//! Writes members into a tarball, compressing on all cores and hashing on the way.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::model::{Body, Compression, Entry, EntryKind};
use formats::payload::archive::Dialect;
use formats::payload::{Hashing, ParallelWriter, archive};
use formats::read::{Kind, Member};
use fs_err::File;
use itertools::Either;
use rocpack_core::TreePath;
use serde::Serialize;

use super::{Bytes, Sink};

#[derive(Clone, Copy)]
pub enum Naming {
    /// `lib/x`
    Plain,
    /// `./lib/x`, as `tar -c .` writes.
    Dotted,
}

/// An archive that has been written.
#[derive(Debug, Serialize)]
pub struct Archive {
    #[serde(serialize_with = "rocpack_core::json::path")]
    pub path: PathBuf,
    pub size: u64,
    pub sha256: String,
}

/// Everything is root's, and nothing is setuid or writable by others.
pub struct TarWriter {
    out: Either<ParallelWriter<Hashing<File>>, BufWriter<Hashing<File>>>,
    dialect: Dialect,
    /// Overrides the members' own.
    mtime: Option<u64>,
    is_empty: bool,
}

impl TarWriter {
    pub fn create(
        path: &Path,
        compression: Option<Compression>,
        naming: Naming,
        mtime: Option<u64>,
    ) -> Result<Self> {
        let dialect = match naming {
            Naming::Plain => {
                Dialect::Relative { prefix: TreePath::default(), known_folders: BTreeSet::new() }
            }
            Naming::Dotted => Dialect::Deb,
        };
        let file = Hashing::new(File::create(path)?);
        let out = match compression {
            Some(compression) => Either::Left(ParallelWriter::new(file, compression)?),
            None => Either::Right(BufWriter::new(file)),
        };
        Ok(Self { out, dialect, mtime, is_empty: true })
    }

    /// The result names the file as it will be called once it is moved into `folder`.
    pub fn finish(mut self, folder: &Path) -> Result<Archive> {
        self.write(Dialect::end)?;
        let (file, sha256) =
            self.out.either(ParallelWriter::finish, |plain| Ok(plain.into_inner()?))?.finish();
        let path = folder.join(file.path().file_name().unwrap_or_default());
        Ok(Archive { path, size: file.metadata()?.len(), sha256 })
    }

    fn write(&mut self, headers: impl FnOnce(&Dialect, &mut Vec<u8>)) -> Result<()> {
        let mut bytes = Vec::new();
        headers(&self.dialect, &mut bytes);
        Ok(self.out.write_all(&bytes)?)
    }
}

impl Sink for TarWriter {
    fn put(&mut self, member: &Member, bytes: Bytes) -> Result<()> {
        let mtime = self.mtime.unwrap_or(member.mtime);
        if std::mem::take(&mut self.is_empty) {
            self.write(|dialect, out| dialect.begin(mtime, out))?;
        }
        let record = archive::Member { entry: &entry_of(member), inode: 0, mtime };
        if !matches!(member.kind, Kind::HardLink { .. }) {
            self.write(|dialect, out| dialect.before_body(record, out))?;
        }
        if member.kind == Kind::File {
            bytes.for_each_block(member.size, |block| self.out.write_all(block))?;
        }
        self.write(|dialect, out| dialect.after_body(record, out))
    }
}

/// To a dialect, a hard link is one more name of its file, written after the body.
fn entry_of(member: &Member) -> Entry {
    let body = Body { size: member.size, ..Body::generated([]) };
    let file = |links| EntryKind::plain_file(body, links);
    let (path, mode, kind) = match &member.kind {
        Kind::Directory => (&member.path, member.mode & 0o755, EntryKind::Directory { owned: true }),
        Kind::Symlink { target } => (&member.path, 0o777, EntryKind::Symlink { target: target.clone() }),
        Kind::HardLink { target } => (target, member.mode & 0o755, file(vec![member.path.clone()])),
        Kind::File | Kind::Special => (&member.path, member.mode & 0o755, file(vec![])),
    };
    Entry { path: path.clone(), mode, kind }
}
