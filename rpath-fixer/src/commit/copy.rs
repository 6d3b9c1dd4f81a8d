//! A copy that is to replace a file. Where the file system allows, it has no name until it is
//! complete, so that a kill leaves no half-written file in the tree.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, SeekFrom, XattrFlags};
use rustix::io::Errno;
use tempfile::{Builder, NamedTempFile};

const TEMPORARY_PREFIX: &str = ".rpath-fixer-";
const OPEN_FILES: &str = "/proc/self/fd";
/// Linux's limit on an extended attribute, and on the list of their names.
const MAX_ATTRIBUTE: usize = 64 << 10;

pub enum Copy {
    Unnamed(File),
    Named(NamedTempFile),
}

impl Copy {
    /// Copies `original` into the folder of `beside`.
    pub fn of(original: &File, beside: &Path) -> io::Result<Self> {
        let folder = folder_of(beside);
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let copy = match rustix::fs::open(folder, flags, Mode::RUSR | Mode::WUSR) {
            Ok(file) if Path::new(OPEN_FILES).is_dir() => Self::Unnamed(file.into()),
            _ => Self::Named(Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(folder)?),
        };
        copy_sparse(original, copy.file())?;
        Ok(copy)
    }

    pub fn file(&self) -> &File {
        match self {
            Self::Unnamed(file) => file,
            Self::Named(file) => file.as_file(),
        }
    }

    /// The owner comes first, because changing it clears capabilities and set-ID bits.
    pub fn take_attributes_of(&self, original: &File) -> io::Result<()> {
        let metadata = original.metadata()?;
        fchown(self.file(), Some(metadata.uid()), Some(metadata.gid())).map_err(|error| {
            let help = "it has to be replaced by a copy, and only its owner or root can make one";
            io::Error::new(error.kind(), format!("{error}: {help}"))
        })?;
        let (wanted, inherited) = (attributes(original)?, attributes(self.file())?);
        for (name, _) in inherited.iter().filter(|(name, _)| name == b"system.posix_acl_access") {
            rustix::fs::fremovexattr(self.file(), name.as_slice())?;
        }
        let present = attributes(self.file())?;
        for (name, value) in wanted.iter().filter(|attribute| !present.contains(attribute)) {
            rustix::fs::fsetxattr(self.file(), name.as_slice(), value, XattrFlags::empty())?;
        }
        self.file().set_permissions(metadata.permissions())
    }

    /// Makes `name` a link to the copy, in one step.
    pub fn replace(&self, name: &Path) -> io::Result<()> {
        let source = match self {
            Self::Unnamed(file) => PathBuf::from(format!("{OPEN_FILES}/{}", file.as_raw_fd())),
            Self::Named(file) => file.path().to_owned(),
        };
        let link = |to: &Path| Ok(rustix::fs::linkat(CWD, &source, CWD, to, AtFlags::SYMLINK_FOLLOW)?);
        let linked = Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder_of(name), link)?;
        Ok(linked.persist(name)?)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn copy_sparse(mut from: &File, mut to: &File) -> io::Result<()> {
    let mut end = 0;
    loop {
        let start = match rustix::fs::seek(from, SeekFrom::Data(end)) {
            Err(Errno::NXIO) => return to.set_len(from.metadata()?.len()),
            start => start?,
        };
        end = rustix::fs::seek(from, SeekFrom::Hole(start))?;
        from.seek(io::SeekFrom::Start(start))?;
        to.seek(io::SeekFrom::Start(start))?;
        io::copy(&mut from.take(end - start), &mut to)?;
    }
}

/// The names and values of a file's extended attributes.
fn attributes(file: &File) -> io::Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let (mut names, mut value) = (vec![0; MAX_ATTRIBUTE], vec![0; MAX_ATTRIBUTE]);
    let size = match rustix::fs::flistxattr(file, &mut names[..]) {
        Err(Errno::NOTSUP) => 0,
        size => size?,
    };
    let names = names[..size].split(|&byte| byte == 0).filter(|name| !name.is_empty());
    names
        .map(|name| {
            let size = rustix::fs::fgetxattr(file, name, &mut value[..])?;
            Ok((name.to_vec(), value[..size].to_vec()))
        })
        .collect()
}
