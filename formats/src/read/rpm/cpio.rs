//! The payload: cpio's "newc" records, or those that rpm writes when a file has 4 GiB or more.
//!
//! The latter hold only an index into the header's file list. In both, the bytes of a hard-linked file
//! come with the last of its names.

use std::collections::HashMap;
use std::io;
use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::super::member::member_path;
use super::super::{Kind, Member, Visitor, limits};
use super::files::File;

enum Record {
    Named { name: Vec<u8>, size: u64 },
    Indexed(usize),
    Trailer,
}

pub fn visit(archive: &mut dyn Read, files: &[File], visitor: &mut Visitor) -> Result<()> {
    let by_path: HashMap<_, _> = files.iter().enumerate().map(|(at, file)| (&file.member.path, at)).collect();
    let mut names_of: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, file) in files.iter().enumerate() {
        file.inode.inspect(|inode| names_of.entry(*inode).or_default().push(index));
    }
    let mut recorded = vec![false; files.len()];
    let mut visited = vec![false; files.len()];
    loop {
        let (index, stated_size) = match next_record(archive)? {
            Record::Trailer => break,
            Record::Indexed(index) => (Some(index).filter(|index| *index < files.len()), None),
            Record::Named { name, size } => {
                let path = member_path(name.strip_prefix(b"/").unwrap_or(&name))?;
                (by_path.get(&path).copied(), Some(size))
            }
        };
        let index = index.context("the payload holds a file that the header does not list")?;
        let member = &files[index].member;
        ensure!(!std::mem::replace(&mut recorded[index], true), "the payload holds `{}` twice", member.path);
        let names = files[index].inode.map_or(std::slice::from_ref(&index), |inode| &names_of[&inode]);
        let size = stated_size.unwrap_or(if names.last() == Some(&index) { stored_size(member) } else { 0 });
        if size == 0 && names.len() > 1 && (member.size > 0 || visited[index]) {
            continue;
        }
        let is_sound = size == stored_size(member) && !visited[index];
        ensure!(is_sound, "the header and the payload disagree on the size of `{}`", member.path);

        let mut body = archive.take(size);
        visitor(member.clone(), &mut body)?;
        io::copy(&mut body, &mut io::sink())?;
        skip_padding(archive, size)?;
        for &name in names {
            visited[name] = true;
            if name != index {
                let kind = Kind::HardLink { target: member.path.clone() };
                visitor(Member { kind, size: 0, ..files[name].member.clone() }, &mut io::empty())?;
            }
        }
    }
    match files.iter().zip(visited).find(|(file, visited)| !visited && !file.is_ghost) {
        Some((file, _)) => bail!("the payload lacks `{}`", file.member.path),
        None => Ok(()),
    }
}

/// A symbolic link's target is stored as its contents.
fn stored_size(member: &Member) -> u64 {
    match &member.kind {
        Kind::Symlink { target } => target.len() as u64,
        _ => member.size,
    }
}

fn next_record(archive: &mut dyn Read) -> Result<Record> {
    match read(archive, 6)?.as_slice() {
        b"07070X" => {
            let index = number(&read(archive, 8)?)?;
            skip_padding(archive, 6 + 8)?;
            Ok(Record::Indexed(index as usize))
        }
        b"070701" | b"070702" => {
            let fields = read(archive, 13 * 8)?;
            let field = |index: usize| number(&fields[index * 8..][..8]);
            let (size, name_size) = (field(6)?, field(11)?);
            limits::within(name_size, limits::PATH, "bytes in one path")?;
            let mut name = read(archive, name_size)?;
            name.pop();
            skip_padding(archive, 6 + 13 * 8 + name_size)?;
            Ok(if name == b"TRAILER!!!" { Record::Trailer } else { Record::Named { name, size } })
        }
        _ => bail!("the payload is damaged, or is not a cpio archive"),
    }
}

fn number(digits: &[u8]) -> Result<u64> {
    let number = str::from_utf8(digits).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
    number.context("the payload is damaged")
}

/// Records and bodies are padded to a multiple of four bytes.
fn skip_padding(archive: &mut dyn Read, size: u64) -> Result<()> {
    read(archive, size.wrapping_neg() % 4).map(drop)
}

fn read(archive: &mut dyn Read, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count as usize);
    archive.take(count).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 == count, "the payload is truncated");
    Ok(bytes)
}
