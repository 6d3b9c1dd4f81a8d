//! Walks a folder, and reads its entries on all cores.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::iter::{Either, IntoParallelIterator, ParallelIterator};
use walkdir::WalkDir;

use super::{Content, Entry, File, LinkGroup, Node, Tree};
use crate::path::PathError;
use crate::{Diagnostic, Place, TreePath};

#[derive(Debug, thiserror::Error)]
enum Unfit {
    #[error(transparent)]
    Name(#[from] PathError),
    #[error("it is {0}")]
    Special(&'static str),
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

impl Tree {
    /// Scans `folder`, whose contents install at `mount`.
    pub fn scan(folder: &Path, mount: &TreePath) -> Result<Self, Diagnostic> {
        Self::scan_where(folder, mount, |_| true)
    }

    /// As [`Tree::scan`], passing over the paths below `folder` that `wanted` rejects, and all that they hold.
    pub fn scan_where(
        folder: &Path,
        mount: &TreePath,
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<Self, Diagnostic> {
        fs::read_dir(folder).map_err(|error| {
            Diagnostic::error("unreadable-tree", format!("cannot read this folder: {error}"))
                .at(Place::file(folder.display()))
                .help("name the folder that holds bin/, lib/ and the like")
        })?;
        let below = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
        let walk =
            WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|found| wanted(&below(found.path())));
        let found: Vec<_> = walk.map(|found| found.map(walkdir::DirEntry::into_path)).collect();
        let (mut entries, mut refused): (Vec<_>, Vec<_>) = found.into_par_iter().partition_map(|found| {
            let source = match found {
                Ok(source) => source,
                Err(error) => return Either::Right(error.to_string()),
            };
            let path = TreePath::from_path(&below(&source)).map_err(Unfit::from);
            match path.and_then(|path| Ok((mount.join(&path), Entry::examine(&source)?))) {
                Ok(entry) => Either::Left(entry),
                Err(unfit) => Either::Right(format!("{}: {unfit}", source.to_string_lossy().escape_debug())),
            }
        });
        if !refused.is_empty() {
            refused.sort();
            return Err(Diagnostic::error("unfit-file", "the tree holds entries that no package can take")
                .at(Place::file(folder.display()))
                .details(refused)
                .help("remove or rename them, or make them readable"));
        }
        entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Ok(entries.into_iter().collect())
    }
}

impl Entry {
    /// Reads the one regular file that `source` is, or links to.
    pub fn read_file(source: &Path) -> io::Result<Self> {
        let metadata = fs_err::metadata(source)?;
        if !metadata.is_file() {
            return Err(io::Error::other(format!("`{}` is not a regular file", source.display())));
        }
        Ok(Self::new(&metadata, Node::File(Arc::new(File::read(source.to_owned(), &metadata)?))))
    }

    fn examine(source: &Path) -> Result<Self, Unfit> {
        let metadata = fs::symlink_metadata(source)?;
        let node = match metadata.file_type() {
            kind if kind.is_file() => Node::File(Arc::new(File::read(source.to_owned(), &metadata)?)),
            kind if kind.is_dir() => Node::Directory,
            kind if kind.is_symlink() => Node::Symlink(link_target(source)?),
            kind if kind.is_socket() => return Err(Unfit::Special("a socket")),
            kind if kind.is_fifo() => return Err(Unfit::Special("a named pipe")),
            _ => return Err(Unfit::Special("a device")),
        };
        Ok(Self::new(&metadata, node))
    }

    fn new(metadata: &Metadata, node: Node) -> Self {
        Self { mode: metadata.mode() & 0o7777, mtime: metadata.mtime().try_into().unwrap_or(0), node }
    }
}

impl File {
    fn read(source: PathBuf, metadata: &Metadata) -> io::Result<Self> {
        let name = source.file_name().unwrap_or_default().to_string_lossy();
        let content = Content::read(&fs::File::open(&source)?, &name, metadata.len())?;
        let link_group =
            (metadata.nlink() > 1).then(|| LinkGroup { device: metadata.dev(), inode: metadata.ino() });
        Ok(Self { source, stamp: metadata.into(), link_group, content })
    }
}

fn link_target(link: &Path) -> Result<String, Unfit> {
    let target = fs::read_link(link)?.into_os_string().into_string();
    let target = target.map_err(|target| PathError::NotUtf8(target.into()))?;
    if target.contains(char::is_control) {
        return Err(PathError::ControlCharacter(target).into());
    }
    Ok(target)
}
