//! Lists a folder. Unlike the packager's scan it opens no file, since slicing goes by names alone.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use formats::model::{Body, Source};
use formats::read::{Kind, Member};
use rocpack_core::error::failed;
use rocpack_core::{Stamp, TreePath};
use walkdir::WalkDir;

use super::{Bytes, member};

#[derive(Clone)]
pub struct Found {
    /// Its path is below the folder that was walked.
    pub member: Member,
    pub source: PathBuf,
    /// The device and inode of a file that has several names.
    pub link_group: Option<(u64, u64)>,
    stamp: Stamp,
}

/// All that `folder` holds, in an order that depends only on the names. No link is followed.
pub fn walk(folder: &Path) -> Result<Vec<Found>> {
    fs_err::read_dir(folder)?;
    let examine = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
        let entry = entry?;
        let path = TreePath::from_path(entry.path().strip_prefix(folder)?)?;
        Found::new(path, &fs_err::symlink_metadata(entry.path())?, entry.into_path())
    };
    let found = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().map(examine);
    found.collect::<Result<_>>().with_context(|| format!("cannot list {}", folder.display()))
}

impl Found {
    fn new(path: TreePath, metadata: &Metadata, source: PathBuf) -> Result<Self> {
        let kind = match metadata.file_type() {
            kind if kind.is_dir() => Kind::Directory,
            kind if kind.is_file() => Kind::File,
            kind if kind.is_symlink() => match fs_err::read_link(&source)?.into_os_string().into_string() {
                Ok(target) => Kind::Symlink { target },
                Err(_) => {
                    let cause = format!("the target of the link `{path}` is not UTF-8");
                    return Err(failed(cause, "rename what it points at, and make the link again").into());
                }
            },
            _ => Kind::Special,
        };
        let member = Member {
            mode: metadata.mode() & 0o7777,
            size: if metadata.is_file() { metadata.len() } else { 0 },
            ..member(path, kind, metadata.mtime().try_into().unwrap_or(0))
        };
        let is_linked = metadata.is_file() && metadata.nlink() > 1;
        let link_group = is_linked.then(|| (metadata.dev(), metadata.ino()));
        Ok(Self { member, source, link_group, stamp: metadata.into() })
    }

    pub fn path(&self) -> &TreePath {
        &self.member.path
    }

    pub fn is_directory(&self) -> bool {
        self.member.kind == Kind::Directory
    }

    /// Whether keeping only one of the two loses nothing.
    pub fn is_same_as(&self, other: &Self) -> Result<bool> {
        let digest = |found: &Self| Bytes::OnDisk(found).digest(found.member.size);
        let is_alike = self.member.kind == other.member.kind && self.member.size == other.member.size;
        let is_one_file = self.link_group.is_some() && self.link_group == other.link_group;
        Ok(is_alike && (self.member.size == 0 || is_one_file || digest(self)? == digest(other)?))
    }

    pub(super) fn body(&self) -> Body {
        let source = Source::File { path: self.source.clone(), stamp: self.stamp };
        Body { source, patches: vec![], size: self.member.size }
    }
}
