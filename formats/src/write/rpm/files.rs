//! The header's file table: one array to a column, with rows sorted by path.

use std::collections::HashMap;

use anyhow::Result;
use rocpack_core::TreePath;
use rpm::{DigestAlgorithm, FileFlags, IndexData, IndexTag as Tag};

use super::tags::Tags;
use super::{Assembly, is_large};
use crate::model::{Binary, Entry, EntryKind, Role};
use crate::payload::Digests;

const VERIFY_EVERYTHING: u32 = u32::MAX;
/// rpm erases a plain ghost, whatever has taken its place. As a config file it goes only if it is as listed.
const KEPT_GHOST: FileFlags = FileFlags::GHOST.union(FileFlags::CONFIG).union(FileFlags::NOREPLACE);

struct Row<'a> {
    name: &'a TreePath,
    entry: &'a Entry,
    inode: u32,
    mtime: u32,
    digests: Digests,
    flags: FileFlags,
}

pub fn add(package: &Assembly, tags: &mut Tags) -> Result<()> {
    let link = |(path, target): (&TreePath, &String)| Entry {
        path: path.clone(),
        mode: 0o777,
        kind: EntryKind::Symlink { target: target.clone() },
    };
    let ghosts: Vec<_> = package.artifact.metadata.scripted_links.iter().map(link).collect();
    let mtime = u32::try_from(package.artifact.mtime)?;
    let mut rows = Vec::new();
    for (entry, inode) in ghosts.iter().zip(package.files.len() as u32 + 1..) {
        rows.push(Row {
            name: &entry.path,
            entry,
            inode,
            mtime,
            digests: Digests::default(),
            flags: KEPT_GHOST,
        });
    }
    for &(file, digests) in package.files.iter().filter(|(file, _)| !file.entry.is_system_folder()) {
        let (entry, inode, mtime) = (file.entry, file.inode, u32::try_from(file.mtime)?);
        rows.extend(entry.names().map(|name| Row {
            name,
            entry,
            inode,
            mtime,
            digests,
            flags: flags(entry.role()),
        }));
    }
    rows.sort_by_key(|row| row.name);
    let all = || rows.iter();

    add_names(&rows, tags);
    let size = package.files.iter().map(|(file, _)| file.entry.stat_size()).sum();
    tags.size(Tag::RPMTAG_SIZE, Tag::RPMTAG_LONGSIZE, size);
    if all().any(|row| is_large(row.entry)) {
        tags.list(Tag::RPMTAG_LONGFILESIZES, all().map(|row| row.entry.stat_size()), IndexData::Int64);
    } else {
        tags.numbers(Tag::RPMTAG_FILESIZES, all().map(|row| row.entry.stat_size() as u32));
    }
    tags.list(Tag::RPMTAG_FILEMODES, all().map(|row| row.entry.rpm_mode() as u16), IndexData::Int16);
    tags.numbers(Tag::RPMTAG_FILEMTIMES, all().map(|row| row.mtime));
    tags.texts(Tag::RPMTAG_FILEDIGESTS, all().map(Row::digest));
    tags.numbers(Tag::RPMTAG_FILEDIGESTALGO, [DigestAlgorithm::Sha2_256 as u32]);
    tags.texts(Tag::RPMTAG_FILELINKTOS, all().map(Row::link_target));
    tags.numbers(Tag::RPMTAG_FILEFLAGS, all().map(|row| row.flags.bits()));
    // rpm knows hard links by their equal device and inode.
    tags.numbers(Tag::RPMTAG_FILEDEVICES, all().map(|_| 1));
    tags.numbers(Tag::RPMTAG_FILEINODES, all().map(|row| row.inode));
    tags.list(Tag::RPMTAG_FILERDEVS, all().map(|_| 0), IndexData::Int16);
    tags.texts(Tag::RPMTAG_FILEUSERNAME, all().map(|_| "root"));
    tags.texts(Tag::RPMTAG_FILEGROUPNAME, all().map(|_| "root"));
    tags.texts(Tag::RPMTAG_FILELANGS, all().map(|_| ""));
    tags.numbers(Tag::RPMTAG_FILEVERIFYFLAGS, all().map(|_| VERIFY_EVERYTHING));
    let capabilities = &package.artifact.metadata.capabilities;
    if !capabilities.is_empty() {
        // rpm takes those of a hard-linked file from whichever name it writes.
        let of_file = |row: &Row| row.entry.names().find_map(|name| capabilities.get(name).cloned());
        tags.texts(Tag::RPMTAG_FILECAPS, all().map(|row| of_file(row).unwrap_or_default()));
    }
    add_classes(&rows, tags);
    Ok(())
}

/// What `rpm --fileclass` and rpmlint take each file for. Of a file with the empty class, rpmlint asks libmagic.
fn add_classes(rows: &[Row], tags: &mut Tags) {
    let is_gpu_code = |row: &Row| row.entry.binary() == Some(Binary::GpuCode);
    if rows.iter().any(is_gpu_code) {
        tags.texts(Tag::RPMTAG_CLASSDICT, ["", "GPU code object"]);
        tags.numbers(Tag::RPMTAG_FILECLASS, rows.iter().map(|row| is_gpu_code(row).into()));
    }
}

fn add_names(rows: &[Row], tags: &mut Tags) {
    let (mut folders, mut positions) = (Vec::new(), HashMap::new());
    let position_of_folder = |row: &Row| {
        let path = row.name.as_str();
        let folder = format!("/{}", &path[..path.len() - row.name.file_name().len()]);
        *positions.entry(folder).or_insert_with_key(|folder| {
            folders.push(folder.clone());
            folders.len() as u32 - 1
        })
    };
    tags.numbers(Tag::RPMTAG_DIRINDEXES, rows.iter().map(position_of_folder));
    tags.texts(Tag::RPMTAG_DIRNAMES, folders);
    tags.texts(Tag::RPMTAG_BASENAMES, rows.iter().map(|row| row.name.file_name()));
}

impl Row<'_> {
    fn digest(&self) -> String {
        self.entry.body().map(|_| hex::encode(self.digests.sha256)).unwrap_or_default()
    }

    fn link_target(&self) -> &str {
        match &self.entry.kind {
            EntryKind::Symlink { target } => target,
            _ => "",
        }
    }
}

fn flags(role: Role) -> FileFlags {
    match role {
        Role::Plain => FileFlags::empty(),
        Role::Config => FileFlags::CONFIG | FileFlags::NOREPLACE,
        Role::Doc => FileFlags::DOC,
        Role::License => FileFlags::LICENSE,
    }
}
