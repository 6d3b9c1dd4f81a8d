//! Tar archives: alone, in a DEB or behind an STGZ's script.

use std::cell::Cell;
use std::io;
use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use tar::{Entry, EntryType, Header};

use super::extent::Extent;
use super::member::member_path;
use super::stream::ReadAhead;
use super::{
    EXTENSIONS, Kind, Layout, Member, NAME_A_PACKAGE, Owner, Package, Visitor, bad_archive, limits, stream,
};
use crate::model::{Format, Metadata};

pub fn open(file: Extent) -> Result<Package> {
    let mut block = Vec::new();
    stream::decompress(file.reader()?)?.take(512).read_to_end(&mut block)?;
    ensure!(begins_archive(&block), bad_archive("this is not a package or a tarball", NAME_A_PACKAGE));
    let file_name = file.path().file_name().unwrap_or_default().to_string_lossy();
    let name = EXTENSIONS.iter().find_map(|extension| file_name.strip_suffix(extension));
    let metadata = Metadata { name: name.unwrap_or(&file_name).to_owned(), ..Metadata::default() };
    Ok(Package::new(Format::Tgz, metadata, file, Layout::Tar))
}

/// The oldest tars have no magic number, so the test is the header's checksum. An empty archive is zeros.
fn begins_archive(block: &[u8]) -> bool {
    if block.len() != 512 {
        return false;
    }
    let header = Header::from_byte_slice(block);
    let mut summed = header.clone();
    summed.set_cksum();
    block.iter().all(|byte| *byte == 0) || header.cksum().ok() == summed.cksum().ok()
}

pub fn visit(payload: &Extent, visitor: &mut Visitor) -> Result<()> {
    let meter = Meter::default();
    let source = ReadAhead::new(stream::decompress(payload.reader()?)?);
    let mut archive = tar::Archive::new(Metered { source, meter: &meter });
    let mut entries = archive.entries()?;
    while let Some(mut entry) = meter.between_bodies(|| entries.next().transpose())? {
        match describe(&mut entry)? {
            Some(member) => visitor(member, &mut entry)?,
            None => meter.charge_header(entry.size().max(512))?,
        }
    }
    stream::read_to_checksum(archive.into_inner())
}

/// `None` for a record that describes the archive, such as the one in which git names its commit.
fn describe(entry: &mut Entry<impl Read>) -> Result<Option<Member>> {
    let entry_type = entry.header().entry_type();
    if entry_type.is_pax_global_extensions() || entry_type.as_byte() == b'V' {
        return Ok(None);
    }
    let path = member_path(&entry.path_bytes())?;
    let mut extensions = entry.pax_extensions()?.into_iter().flatten().flatten();
    if extensions.any(|extension| extension.key_bytes().starts_with(b"GNU.sparse.")) {
        let cause = format!("`{path}` is stored as a PAX sparse file, which is not supported");
        bail!(bad_archive(cause, "make the tarball with `tar --format=gnu`, or without --sparse"));
    }
    let link = entry.link_name_bytes().unwrap_or_default();
    let kind = match entry_type {
        EntryType::Directory => Kind::Directory,
        EntryType::Regular if entry.path_bytes().ends_with(b"/") => Kind::Directory,
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => Kind::File,
        EntryType::Link => Kind::HardLink { target: member_path(&link)? },
        EntryType::Symlink => {
            let target = str::from_utf8(&link).with_context(|| format!("the target of the link `{path}`"))?;
            Kind::Symlink { target: target.to_owned() }
        }
        EntryType::Char | EntryType::Block | EntryType::Fifo => Kind::Special,
        other => bail!("`{path}` has the unknown tar type {:?}", char::from(other.as_byte())),
    };
    ensure!(kind == Kind::File || entry.size() == 0, "`{path}` has contents, and is not a file");
    let header = entry.header();
    let owner = Owner {
        user: owner_name(header.username_bytes(), header.uid().unwrap_or(0)),
        group: owner_name(header.groupname_bytes(), header.gid().unwrap_or(0)),
    };
    let (mode, mtime) = (header.mode()? & 0o7777, header.mtime().unwrap_or(0));
    Ok(Some(Member { path, kind, mode, owner, size: entry.size(), mtime }))
}

/// Only the number 0 is root: `tar --numeric-owner` would not go by the name.
fn owner_name(name: Option<&[u8]>, id: u64) -> String {
    match (name.unwrap_or_default(), id) {
        (b"", 0) => "root".to_owned(),
        (b"" | b"root", 1..) => id.to_string(),
        (name, _) => String::from_utf8_lossy(name).into_owned(),
    }
}

/// Watches the bytes between two bodies. The `tar` crate holds a long name in memory whatever its size,
/// and takes the end of the file for the end of the archive.
#[derive(Default)]
struct Meter {
    /// Read since the last body ended; `None` inside a body.
    header: Cell<Option<u64>>,
    /// Of all headers, which no member's size accounts for.
    total: Cell<u64>,
    at_end: Cell<bool>,
}

impl Meter {
    fn between_bodies<T>(&self, read: impl FnOnce() -> io::Result<T>) -> Result<T> {
        self.header.set(Some(0));
        let outcome = read();
        let bytes = self.header.take().unwrap_or(0);
        limits::within(bytes, limits::HEADER, "bytes in one member's header")?;
        self.charge_header(bytes)?;
        ensure!(!self.at_end.get(), "the archive is truncated");
        Ok(outcome?)
    }

    fn charge_header(&self, bytes: u64) -> Result<()> {
        self.total.set(self.total.get().saturating_add(bytes));
        Ok(limits::within(self.total.get(), limits::MEMBERS * 2048, "bytes of headers")?)
    }
}

struct Metered<'a, R> {
    source: R,
    meter: &'a Meter,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Meter { header, at_end, .. } = self.meter;
        if header.get().is_some_and(|bytes| bytes > limits::HEADER) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.source.read(buffer)?;
        header.set(header.get().map(|bytes| bytes + count as u64));
        at_end.set(count == 0 && !buffer.is_empty());
        Ok(count)
    }
}
