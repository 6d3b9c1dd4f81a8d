//! GNU tar headers. dpkg refuses PAX records, and the `tar` crate's builder would drop a leading `./`.

use tar::{EntryType, Header};

use super::{Dialect, Member, pad};
use crate::model::EntryKind;

const BLOCK: u64 = 512;
const NAME_FIELD: usize = 100;

struct Record<'a> {
    kind: EntryType,
    name: &'a str,
    link: &'a str,
    mode: u32,
    size: u64,
    mtime: u64,
}

impl Record<'_> {
    fn write(&self, out: &mut Vec<u8>) {
        for (kind, text) in [(EntryType::GNULongLink, self.link), (EntryType::GNULongName, self.name)] {
            if text.len() > NAME_FIELD {
                let size = text.len() as u64 + 1;
                Record { kind, name: "././@LongLink", link: "", mode: 0o644, size, mtime: 0 }.write(out);
                out.extend(text.bytes().chain([0]));
                pad(size, BLOCK, out);
            }
        }
        let mut header = Header::new_gnu();
        let fields = header.as_gnu_mut().expect("it was made as a GNU header");
        fill(&mut fields.name, self.name);
        fill(&mut fields.linkname, self.link);
        fill(&mut fields.uname, "root");
        fill(&mut fields.gname, "root");
        header.set_entry_type(self.kind);
        header.set_mode(self.mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_size(self.size);
        header.set_mtime(self.mtime);
        header.set_cksum();
        out.extend_from_slice(header.as_bytes());
    }
}

fn fill(field: &mut [u8], text: &str) {
    let length = text.len().min(field.len());
    field[..length].copy_from_slice(&text.as_bytes()[..length]);
}

pub fn root_folder(mtime: u64, out: &mut Vec<u8>) {
    Record { kind: EntryType::Directory, name: "./", link: "", mode: 0o755, size: 0, mtime }.write(out);
}

pub fn before_body(Member { entry, mtime, .. }: Member, dialect: &Dialect, out: &mut Vec<u8>) {
    let name = dialect.tar_name(&entry.path);
    let (kind, name, link) = match &entry.kind {
        EntryKind::Directory { .. } => (EntryType::Directory, name + "/", ""),
        EntryKind::Symlink { target } => (EntryType::Symlink, name, target.as_str()),
        EntryKind::File { .. } => (EntryType::Regular, name, ""),
    };
    Record { kind, name: &name, link, mode: dialect.tar_mode(entry), size: entry.body_size(), mtime }
        .write(out);
}

pub fn after_body(Member { entry, mtime, .. }: Member, dialect: &Dialect, out: &mut Vec<u8>) {
    pad(entry.body_size(), BLOCK, out);
    for other in entry.names().skip(1) {
        let (name, link) = (&dialect.tar_name(other), &dialect.tar_name(&entry.path));
        Record { kind: EntryType::Link, name, link, mode: dialect.tar_mode(entry), size: 0, mtime }
            .write(out);
    }
}

pub fn end(out: &mut Vec<u8>) {
    out.extend([0; 2 * BLOCK as usize]);
}
