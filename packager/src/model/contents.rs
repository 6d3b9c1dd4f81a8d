//! The files of a package.

use std::path::PathBuf;

use components::{Stamp, TreePath};
use serde::Serialize;

/// The files of one package, whatever its format and distribution.
#[derive(Clone, Debug, Serialize)]
pub struct Contents {
    pub package: String,
    /// The time of every entry, in seconds since 1970.
    pub mtime: u64,
    /// Sorted by path, with every folder that leads to an entry, but not `/` itself.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// Below `/`, so it includes the prefix. TGZ and STGZ leave out what lies outside the prefix.
    pub path: TreePath,
    /// Permission bits. The owner is always root:root.
    pub mode: u32,
    #[serde(flatten)]
    pub kind: EntryKind,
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
    },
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
    pub bytes: Vec<u8>,
}
