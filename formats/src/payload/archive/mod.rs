//! What tar and cpio put before and after a file's body.

mod cpio;
mod tar;

use std::collections::BTreeSet;

use rocpack_core::TreePath;

use crate::model::{Entry, Format};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// GNU tar as dpkg wants it, with names that begin `./`.
    Deb,
    /// GNU tar of what lies below `prefix`, less the folders that an earlier part of the archive has.
    Relative { prefix: TreePath, known_folders: BTreeSet<TreePath> },
    /// cpio's `newc`, whose sizes have 32 bits.
    Rpm,
    /// rpm's own cpio for files of 4 GiB and more. A member is only its position among the sorted `names`.
    LargeRpm { names: Vec<TreePath> },
    /// Only the bodies, each deflated by itself. A zip header holds a compressed size, so it is added afterwards.
    Zip,
}

/// An entry, with what archives record beside it.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub entry: &'a Entry,
    /// Different for each entry of a package.
    pub inode: u32,
    pub mtime: u64,
}

/// Members for `entries`, which follow `earlier` others in their package.
pub fn member(entries: &[Entry], index: usize, earlier: usize, mtime: u64) -> Member<'_> {
    Member { entry: &entries[index], inode: (earlier + index + 1) as u32, mtime }
}

impl Dialect {
    pub fn holds(&self, entry: &Entry) -> bool {
        match self {
            Self::Deb => true,
            Self::Relative { prefix, known_folders } => {
                entry.path.strip_prefix(prefix).is_some_and(|below| !below.is_root())
                    && !known_folders.contains(&entry.path)
            }
            Self::Rpm | Self::LargeRpm { .. } => !entry.is_system_folder(),
            Self::Zip => entry.body().is_some(),
        }
    }

    pub fn begin(&self, mtime: u64, out: &mut Vec<u8>) {
        if *self == Self::Deb {
            tar::root_folder(mtime, out);
        }
    }

    pub fn before_body(&self, member: Member, out: &mut Vec<u8>) {
        match self {
            Self::Deb | Self::Relative { .. } => tar::before_body(member, self, out),
            Self::Rpm => cpio::before_body(member, None, out),
            Self::LargeRpm { names } => cpio::before_body(member, Some(names), out),
            Self::Zip => {}
        }
    }

    pub fn after_body(&self, member: Member, out: &mut Vec<u8>) {
        match self {
            Self::Deb | Self::Relative { .. } => tar::after_body(member, self, out),
            Self::Rpm | Self::LargeRpm { .. } => cpio::after_body(member, out),
            Self::Zip => {}
        }
    }

    /// Appends a whole member, if this dialect holds it.
    pub fn append(&self, member: Member, body: &[u8], out: &mut Vec<u8>) {
        if self.holds(member.entry) {
            self.before_body(member, out);
            out.extend_from_slice(body);
            self.after_body(member, out);
        }
    }

    pub fn end(&self, out: &mut Vec<u8>) {
        match self {
            Self::Deb | Self::Relative { .. } => tar::end(out),
            Self::Rpm | Self::LargeRpm { .. } => cpio::end(out),
            Self::Zip => {}
        }
    }

    fn tar_name(&self, path: &TreePath) -> String {
        match self {
            Self::Relative { prefix, .. } => {
                path.strip_prefix(prefix).unwrap_or_else(|| path.clone()).to_string()
            }
            _ => format!("./{path}"),
        }
    }

    fn tar_mode(&self, entry: &Entry) -> u32 {
        entry.mode_in(if *self == Self::Deb { Format::Deb } else { Format::Tgz })
    }
}

/// Appends the zeros that round `size` bytes up to a multiple of `unit`.
fn pad(size: u64, unit: u64, out: &mut Vec<u8>) {
    out.resize(out.len() + (size.next_multiple_of(unit) - size) as usize, 0);
}
