//! Walks a folder, and reads its entries on all cores.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use rayon::iter::{Either, IntoParallelIterator, ParallelIterator};
use rayon::slice::ParallelSliceMut;
use rocpack_core::path::PathError;
use rocpack_core::{Diagnostic, Place, TreePath, codes};
use walkdir::{DirEntry, WalkDir};

use super::{Content, Entry, File, LinkGroup, Node, Tree};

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
            Diagnostic::new(codes::UNREADABLE_TREE, format!("cannot read this folder: {error}"))
                .at(Place::file(folder.display()))
        })?;
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        let found: Vec<_> = walk.filter_entry(|found| wanted(below(found.path(), folder))).collect();
        let (mut entries, mut refused): (Vec<_>, Vec<_>) = found.into_par_iter().partition_map(|found| {
            let found = match found {
                Ok(found) => found,
                Err(error) => return Either::Right(error.to_string()),
            };
            let source = found.path();
            let path = TreePath::from_path(below(source, folder)).map_err(Unfit::from);
            match path.and_then(|path| Ok((mount.join(&path), Entry::examine(&found)?))) {
                Ok(entry) => Either::Left(entry),
                Err(unfit) => Either::Right(format!("{}: {unfit}", source.to_string_lossy().escape_debug())),
            }
        });
        if !refused.is_empty() {
            refused.sort();
            return Err(Diagnostic::new(
                codes::UNFIT_FILE,
                "the tree holds entries that no package can take",
            )
            .at(Place::file(folder.display()))
            .details(refused)
            .help("remove or rename them, or make them readable"));
        }
        entries.par_sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Ok(entries.into_iter().collect())
    }
}

/// The walk's paths all start with the very bytes of `folder`, which is quicker to use than their components.
fn below<'a>(path: &'a Path, folder: &Path) -> &'a Path {
    let rest = &path.as_os_str().as_bytes()[folder.as_os_str().len()..];
    Path::new(OsStr::from_bytes(rest.strip_prefix(b"/").unwrap_or(rest)))
}

impl Entry {
    /// Reads the one regular file that `source` is, or links to.
    pub fn read_file(source: &Path) -> io::Result<Self> {
        if !fs_err::metadata(source)?.is_file() {
            return Err(io::Error::other(format!("`{}` is not a regular file", source.display())));
        }
        Self::of_file(source)
    }

    fn examine(found: &DirEntry) -> Result<Self, Unfit> {
        if found.file_type().is_file() {
            return Ok(Self::of_file(found.path())?);
        }
        let metadata = fs::symlink_metadata(found.path())?;
        let node = match metadata.file_type() {
            kind if kind.is_dir() => Node::Directory,
            kind if kind.is_symlink() => Node::Symlink(link_target(found.path())?),
            kind if kind.is_socket() => return Err(Unfit::Special("a socket")),
            kind if kind.is_fifo() => return Err(Unfit::Special("a named pipe")),
            _ => return Err(Unfit::Special("a device")),
        };
        Ok(Self::new(&metadata, node))
    }

    fn of_file(source: &Path) -> io::Result<Self> {
        let opened = fs::File::open(source)?;
        let metadata = &opened.metadata()?;
        let name = source.file_name().unwrap_or_default().to_string_lossy();
        let content = Content::read(&opened, &name, metadata.len())?;
        let link_group =
            (metadata.nlink() > 1).then(|| LinkGroup { device: metadata.dev(), inode: metadata.ino() });
        let has_capabilities = matches!(content, Content::Elf(_)) && rpath_fixer::has_capabilities(&opened);
        let file = File {
            source: source.to_owned(),
            stamp: metadata.into(),
            link_group,
            content,
            rewritten: None,
            has_capabilities,
        };
        Ok(Self::new(metadata, Node::File(Arc::new(file))))
    }

    fn new(metadata: &Metadata, node: Node) -> Self {
        let mtime = metadata.mtime().try_into().unwrap_or(0);
        Self { mode: metadata.mode() & 0o7777, mtime, node, package: None }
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
