//! The two kinds of cpio that rpm reads.

use rocpack_core::TreePath;

use super::{Member, pad};
use crate::model::EntryKind;

const ALIGNMENT: u64 = 4;

/// `sorted_names` selects the large-file kind.
pub fn before_body(member: Member, sorted_names: Option<&[TreePath]>, out: &mut Vec<u8>) {
    let Member { entry, inode, mtime } = member;
    // rpm expects a hard-linked file's body under the name that sorts last.
    let mut names: Vec<_> = entry.names().collect();
    names.sort();
    // Readers need the number only to join hard links. It shifts with each added file, which would defeat the cache.
    let inode = if names.len() > 1 { inode } else { 0 };
    for (position, name) in names.iter().enumerate() {
        if let Some(sorted_names) = sorted_names {
            let index = sorted_names.binary_search(name).expect("the list has every name of the package");
            out.extend(format!("07070X{index:08x}\0\0").bytes());
        } else {
            let size = if position + 1 == names.len() { entry.stat_size() } else { 0 };
            let fields = [inode, entry.rpm_mode(), 0, 0, names.len() as u32, mtime as u32, size as u32];
            newc_header(fields, &format!("./{name}"), out);
        }
    }
    if let EntryKind::Symlink { target } = &entry.kind {
        out.extend(target.bytes());
    }
}

pub fn after_body(member: Member, out: &mut Vec<u8>) {
    pad(member.entry.stat_size(), ALIGNMENT, out);
}

pub fn end(out: &mut Vec<u8>) {
    newc_header([0, 0, 0, 0, 1, 0, 0], "TRAILER!!!", out);
}

/// `fields` are the inode, mode, owner, group, number of links, time and size.
fn newc_header(fields: [u32; 7], name: &str, out: &mut Vec<u8>) {
    let start = out.len();
    let (devices, no_checksum) = ([0; 4], 0);
    out.extend(b"070701");
    for field in fields.into_iter().chain(devices).chain([name.len() as u32 + 1, no_checksum]) {
        let mut digits = [0; 8];
        hex::encode_to_slice(field.to_be_bytes(), &mut digits).expect("four bytes make eight digits");
        out.extend(digits);
    }
    out.extend(name.bytes().chain([0]));
    pad((out.len() - start) as u64, ALIGNMENT, out);
}
