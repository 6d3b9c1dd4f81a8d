//! The header's file list. rpm installs by this list, and takes only the bytes from the payload.

use anyhow::{Context, Result};
use rpm::{FileFlags, IndexTag as Tag};
use rustix::fs::FileType;

use super::super::limits::Budget;
use super::super::member::member_path;
use super::super::{Kind, Member, Owner};
use super::Headers;

pub struct File {
    pub member: Member,
    /// The device and inode numbers, which hard-linked names share.
    pub inode: Option<(u32, u32)>,
    pub is_config: bool,
    /// Listed, but not in the payload.
    pub is_ghost: bool,
}

pub fn list(headers: &Headers) -> Result<Vec<File>> {
    let header = &headers.header;
    let strings = |tag| header.get_entry_data_as_string_array(tag).unwrap_or_default();
    let numbers = |tag| header.get_entry_data_as_u32_array(tag).unwrap_or_default();
    let [names, folders, targets] =
        [Tag::RPMTAG_BASENAMES, Tag::RPMTAG_DIRNAMES, Tag::RPMTAG_FILELINKTOS].map(strings);
    let [users, groups] = [Tag::RPMTAG_FILEUSERNAME, Tag::RPMTAG_FILEGROUPNAME].map(strings);
    let [folder_of, mtimes, flags] =
        [Tag::RPMTAG_DIRINDEXES, Tag::RPMTAG_FILEMTIMES, Tag::RPMTAG_FILEFLAGS].map(numbers);
    let [devices, inodes] = [Tag::RPMTAG_FILEDEVICES, Tag::RPMTAG_FILEINODES].map(numbers);
    let modes = header.get_entry_data_as_u16_array(Tag::RPMTAG_FILEMODES).unwrap_or_default();
    let sizes = (header.get_entry_data_as_u64_array(Tag::RPMTAG_LONGFILESIZES))
        .unwrap_or_else(|_| numbers(Tag::RPMTAG_FILESIZES).into_iter().map(u64::from).collect());

    // One folder's name can serve every file, so the paths can be far larger than the header.
    let mut budget = Budget::for_packed_size(u64::MAX);
    let file = |index: usize| -> Result<File> {
        let path = format!("{}{}", at(&folders, at(&folder_of, index)? as usize)?, names[index]);
        let mode = u32::from(at(&modes, index)?);
        let (kind, size) = match FileType::from_raw_mode(mode) {
            FileType::RegularFile => (Kind::File, at(&sizes, index)?),
            FileType::Directory => (Kind::Directory, 0),
            FileType::Symlink => (Kind::Symlink { target: at(&targets, index)?.to_owned() }, 0),
            _ => (Kind::Special, 0),
        };
        let owner = Owner { user: at(&users, index)?.to_owned(), group: at(&groups, index)?.to_owned() };
        let path = member_path(path.trim_start_matches('/').as_bytes())?;
        let member =
            Member { path, kind, mode: mode & 0o7777, owner, size, mtime: at(&mtimes, index)?.into() };
        budget.admit(&member)?;
        let flags = FileFlags::from_bits_retain(at(&flags, index)?);
        let is_ghost = flags.contains(FileFlags::GHOST);
        let inode = devices.get(index).copied().zip(inodes.get(index).copied());
        let inode = inode.filter(|(_, inode)| member.kind == Kind::File && !is_ghost && *inode != 0);
        Ok(File { member, inode, is_config: flags.contains(FileFlags::CONFIG), is_ghost })
    };
    (0..names.len()).map(file).collect()
}

fn at<T: Copy>(column: &[T], index: usize) -> Result<T> {
    column.get(index).copied().context("the file list in its header is incomplete")
}
