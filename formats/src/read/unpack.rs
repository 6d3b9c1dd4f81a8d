//! Writes members into a folder, and nowhere else.
//!
//! A [`TreePath`] cannot climb out by itself, which leaves links. So every folder on the way to a member,
//! or to a hard link's target, must be a real one; a folder is never replaced; and a file is always a new
//! inode, never an old one opened for writing.

use std::collections::HashMap;
use std::fs::Permissions;
use std::io;
use std::io::{ErrorKind, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fs_err::os::unix::fs::{FileExt, OpenOptionsExt};
use rocpack_core::{TreePath, interrupt};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};

use super::member::unsafe_member;
use super::{Kind, Member, limits};

const BLOCK: usize = 256 << 10;
static ZEROS: [u8; BLOCK] = [0; BLOCK];

/// Modes and times are kept, whatever the umask, except that nothing becomes setuid or setgid and that the
/// user can always enter and empty a folder. Owners are not kept, and devices and pipes are left out.
/// A later member replaces an earlier one, so several archives can be merged; their members may be renamed
/// on the way. Nobody else may change the destination meanwhile.
pub struct Unpacker {
    root: PathBuf,
    /// The folders that are known to be real, and the time that each gets at the end.
    folders: HashMap<TreePath, u64>,
    block: Vec<u8>,
}

impl Unpacker {
    /// Makes `destination` if it is missing.
    pub fn new(destination: &Path) -> Result<Self> {
        fs_err::create_dir_all(destination)?;
        Ok(Self { root: destination.to_owned(), folders: HashMap::new(), block: Vec::with_capacity(BLOCK) })
    }

    pub fn write(&mut self, member: &Member, body: &mut dyn Read) -> Result<()> {
        let Some(parent) = member.path.parent() else { return Ok(()) };
        self.make_folder(&parent, member)?;
        let path = self.root.join(&member.path);
        match &member.kind {
            Kind::Directory => {
                self.make_folder(&member.path, member)?;
                self.folders.insert(member.path.clone(), member.mtime);
                return Ok(fs_err::set_permissions(&path, permissions(member.mode | 0o700))?);
            }
            Kind::Special => return Ok(()),
            // tar writes this for a file that it was given twice.
            Kind::HardLink { target } if *target == member.path => return Ok(()),
            Kind::HardLink { target } => {
                self.make_folder(&target.parent().unwrap_or_default(), member)?;
                return replacing(&path, || fs_err::hard_link(self.root.join(target), &path));
            }
            Kind::Symlink { target } => replacing(&path, || fs_err::os::unix::fs::symlink(target, &path))?,
            Kind::File => self.write_file(&path, member.mode, body)?,
        }
        set_mtime(&path, member.mtime)
    }

    /// What [`Self::write`] cannot keep of `member`.
    pub(super) fn loss(member: &Member) -> Option<&'static str> {
        match member.kind {
            Kind::Special => Some("it is a device or a pipe"),
            Kind::File if member.mode & 0o6000 != 0 => Some("it is setuid or setgid"),
            _ => None,
        }
    }

    /// Gives the folders their times, which writing into them has changed.
    pub fn finish(self) -> Result<()> {
        self.folders.iter().try_for_each(|(folder, mtime)| set_mtime(&self.root.join(folder), *mtime))
    }

    /// Makes sure that `folder`, which `member` needs, is reached through real folders alone.
    fn make_folder(&mut self, folder: &TreePath, member: &Member) -> Result<()> {
        let Some(parent) = folder.parent().filter(|_| !self.folders.contains_key(folder)) else {
            return Ok(());
        };
        self.make_folder(&parent, member)?;
        limits::within(self.folders.len() as u64, limits::MEMBERS, "folders")?;
        let path = self.root.join(folder);
        match fs_err::create_dir(&path) {
            Ok(()) => fs_err::set_permissions(&path, permissions(0o755))?,
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
            Err(_) if fs_err::symlink_metadata(&path)?.is_dir() => {}
            Err(_) => {
                let cause =
                    format!("`{}` needs `{folder}` to be a folder, not a link or a file", member.path);
                return Err(unsafe_member(cause).into());
            }
        }
        self.folders.insert(folder.clone(), member.mtime);
        Ok(())
    }

    /// Blocks of zeros become holes, so that a sparse file takes no more room than it did.
    fn write_file(&mut self, path: &Path, mode: u32, body: &mut dyn Read) -> Result<()> {
        let file =
            replacing(path, || fs_err::File::options().write(true).create_new(true).mode(0o600).open(path))?;
        let (mut size, mut written) = (0, 0);
        loop {
            self.block.clear();
            let count = body.take(BLOCK as u64).read_to_end(&mut self.block)?;
            if self.block != ZEROS[..count] {
                file.write_all_at(&self.block, size)?;
                written = size + count as u64;
            }
            size += count as u64;
            if count < BLOCK {
                break;
            }
            interrupt::check()?;
        }
        if written < size {
            file.set_len(size)?;
        }
        Ok(file.set_permissions(permissions(mode))?)
    }
}

/// Runs `create`, which fails if `path` exists, removing the file or link that is in its way.
fn replacing<T>(path: &Path, create: impl Fn() -> io::Result<T>) -> Result<T> {
    match create() {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            if fs_err::symlink_metadata(path)?.is_dir() {
                return Err(
                    unsafe_member(format!("a member would replace the folder {}", path.display())).into()
                );
            }
            fs_err::remove_file(path)?;
            Ok(create()?)
        }
        outcome => Ok(outcome?),
    }
}

fn permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode & 0o1777)
}

fn set_mtime(path: &Path, seconds: u64) -> Result<()> {
    let time = Timespec { tv_sec: seconds.try_into().unwrap_or(0), tv_nsec: 0 };
    let times = Timestamps { last_access: time, last_modification: time };
    rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)
        .with_context(|| format!("cannot set the time of {}", path.display()))
}
