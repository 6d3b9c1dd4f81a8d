//! The files of a package.

use std::ops::Range;
use std::path::PathBuf;

use rocpack_core::{Stamp, TreePath};
use serde::Serialize;

use super::Format;

/// The files of one package, whatever its format and distribution.
#[derive(Clone, Debug, Serialize)]
pub struct Contents {
    pub package: String,
    /// The time of every entry, in seconds since 1970.
    pub mtime: u64,
    /// Sorted by path, with every folder that leads to an entry, but not `/` itself. A wheel has only files.
    pub entries: Vec<Entry>,
}

impl Contents {
    /// The bytes in its files, counting hard-linked ones once.
    pub fn size(&self) -> u64 {
        self.entries.iter().map(Entry::body_size).sum()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// Below `/`, so it includes the prefix. TGZ and STGZ leave out what lies outside the prefix.
    /// In a wheel it is the member's name.
    pub path: TreePath,
    /// Permission bits. The owner is always root:root.
    pub mode: u32,
    #[serde(flatten)]
    pub kind: EntryKind,
}

impl Entry {
    pub fn body(&self) -> Option<&Body> {
        match &self.kind {
            EntryKind::File { body, .. } => Some(body),
            _ => None,
        }
    }

    pub fn body_size(&self) -> u64 {
        self.body().map_or(0, |body| body.size)
    }

    pub fn role(&self) -> Role {
        match self.kind {
            EntryKind::File { role, .. } => role,
            _ => Role::Plain,
        }
    }

    pub fn binary(&self) -> Option<Binary> {
        match self.kind {
            EntryKind::File { binary, .. } => binary,
            _ => None,
        }
    }

    /// Its path, then those of its hard links.
    pub fn names(&self) -> impl Iterator<Item = &TreePath> + Clone {
        let links = match &self.kind {
            EntryKind::File { links, .. } => links.as_slice(),
            _ => &[],
        };
        std::iter::once(&self.path).chain(links)
    }

    pub fn is_system_folder(&self) -> bool {
        matches!(self.kind, EntryKind::Directory { owned: false })
    }

    /// Its permission bits in a package of this format.
    pub fn mode_in(&self, format: Format) -> u32 {
        match (self.binary(), format) {
            (Some(Binary::DistroLibrary), Format::Deb) => self.mode & !0o111,
            (Some(Binary::DistroLibrary), Format::Rpm) => self.mode | (self.mode & 0o444) >> 2,
            _ => self.mode,
        }
    }

    /// The mode as an RPM records it, with the type bits.
    pub fn rpm_mode(&self) -> u32 {
        match self.kind {
            EntryKind::Directory { .. } => 0o040_000 | self.mode,
            EntryKind::Symlink { .. } => 0o120_777,
            EntryKind::File { .. } => 0o100_000 | self.mode_in(Format::Rpm),
        }
    }

    /// The size as `lstat` gives it, but zero for a folder.
    pub fn stat_size(&self) -> u64 {
        match &self.kind {
            EntryKind::Symlink { target } => target.len() as u64,
            _ => self.body_size(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum EntryKind {
    /// A folder that is not `owned` belongs to the system: a DEB lists it, and an RPM must not.
    Directory {
        owned: bool,
    },
    Symlink {
        target: String,
    },
    /// `links` are the file's other hard-linked names, which have no entries of their own.
    File {
        body: Body,
        links: Vec<TreePath>,
        role: Role,
        #[serde(skip_serializing_if = "Option::is_none")]
        binary: Option<Binary>,
    },
}

impl EntryKind {
    pub fn plain_file(body: Body, links: Vec<TreePath>) -> Self {
        Self::File { body, links, role: Role::Plain, binary: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Plain,
    /// Local edits survive an upgrade.
    Config,
    Doc,
    License,
}

/// Machine code that package tools have rules for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Binary {
    /// A shared library that is packaged for a distribution. Those with DEBs forbid it to be executable, and those
    /// with RPMs demand it.
    DistroLibrary,
    /// Linters take it for a library of the host unless they are told.
    GpuCode,
}

#[derive(Clone, Debug, Serialize)]
pub struct Body {
    #[serde(skip)]
    pub source: Source,
    /// Laid over the source as it is read.
    #[serde(skip)]
    pub patches: Vec<Patch>,
    /// With the patches. Bytes past the source's end that no patch covers are zero.
    pub size: u64,
}

impl Body {
    pub fn generated(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { size: bytes.len() as u64, source: Source::Bytes(bytes), patches: vec![] }
    }
}

#[derive(Clone, Debug)]
pub enum Source {
    File { path: PathBuf, stamp: Stamp },
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Patch {
    pub offset: u64,
    pub bytes: PatchBytes,
}

#[derive(Clone, Debug)]
pub enum PatchBytes {
    New(Vec<u8>),
    /// From elsewhere in the source, so that a plan need not hold them.
    Moved(Range<u64>),
}
