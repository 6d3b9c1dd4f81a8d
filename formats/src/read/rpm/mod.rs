//! RPM: a lead, a signature header, the main header, and a compressed cpio archive.

mod cpio;
mod files;
mod headers;
mod metadata;

use anyhow::{Result, ensure};
use rpm::IndexTag;

pub use rpm::PackageMetadata as Headers;

use super::extent::Extent;
use super::stream::{Digesting, ReadAhead};
use super::{Layout, Package, Visitor, stream};
use crate::model::Format;
use crate::payload::Wanted;

pub fn open(file: Extent) -> Result<Package> {
    let (headers, payload) = headers::read(&file)?;
    let metadata = metadata::describe(&headers)?;
    let prefixes = headers.header.get_entry_data_as_string_array(IndexTag::RPMTAG_PREFIXES);
    let prefix = prefixes.ok().and_then(|prefixes| prefixes.first()?.parse().ok());
    let config_files = files::list(&headers)?.into_iter().filter(|file| file.is_config);
    let config_files = config_files.map(|file| file.member.path).collect();
    let package = Package::new(Format::Rpm, metadata, payload, Layout::Cpio(Box::new(headers)));
    Ok(Package { prefix, config_files, ..package })
}

pub fn visit(payload: &Extent, headers: &Headers, visitor: &mut Visitor) -> Result<()> {
    // rpm has recorded this digest since 4.14. Before that, the compression's own checksum stands alone.
    if let Ok(expected) = headers.header.get_entry_data_as_string(IndexTag::RPMTAG_PAYLOADSHA256) {
        let actual = hex::encode(Digesting::new(payload.reader()?, Wanted::SHA256).finish()?.sha256);
        ensure!(actual == expected, "the payload does not match its SHA-256: it is damaged or truncated");
    }
    let mut archive = ReadAhead::new(stream::decompress(payload.reader()?)?);
    cpio::visit(&mut archive, &files::list(headers)?, visitor)?;
    stream::read_to_checksum(archive)
}
