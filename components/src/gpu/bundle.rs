//! Clang offload bundles. Only their indexes are read here, and a compressed one is inflated no further.
//!
//! ```text
//! plain       magic, u64 count, then for each entry: u64 offset, u64 size, u64 length, ID
//! compressed  "CCOB", u16 version, u16 method, total size, inflated size, u64 hash, then a plain bundle
//! ```
//!
//! The two sizes have 32 bits in version 2 and 64 in version 3. Version 1 is version 2 without the total size.

use std::io;
use std::io::{BufRead, BufReader, Read, Seek};

use super::window::{Window, number};
use super::{GpuTarget, Targets, Unreadable};

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// A bundle has one entry for each target, and there are about sixty processors.
pub(super) const MAX_ENTRIES: u64 = 4096;
pub(super) const MAX_ID_BYTES: u64 = 1024;

pub(super) struct Bundle {
    /// Where it starts in the window that it was read from.
    pub offset: u64,
    length: u64,
    /// Those that hold anything.
    pub entries: Vec<BundleEntry>,
    pub compression: Option<Compression>,
}

pub(super) struct BundleEntry {
    pub id: String,
    /// `None` for the host, and for another vendor's GPU.
    pub target: Option<GpuTarget>,
    /// From the start of the plain bundle.
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Compression {
    method: u64,
    header_length: u64,
    pub inflated_size: u64,
    /// The first eight bytes of the plain bundle's MD5.
    pub hash: u64,
}

impl Bundle {
    pub fn targets(&self) -> Targets {
        self.entries.iter().filter_map(|entry| entry.target.clone()).collect()
    }
}

impl Compression {
    /// The plain bundle. `stream` is just past the header.
    fn decoder<'a>(self, stream: impl BufRead + 'a) -> Result<Box<dyn Read + 'a>, Unreadable> {
        Ok(match self.method {
            0 => Box::new(flate2::bufread::ZlibDecoder::new(stream)),
            1 => Box::new(zstd::Decoder::with_buffer(stream)?.single_frame()),
            method => return Err(Unreadable::Unsupported("compression method", method)),
        })
    }

    pub fn inflate<'a>(self, bundle: &Window<'a>) -> Result<Box<dyn Read + 'a>, Unreadable> {
        self.decoder(BufReader::with_capacity(128 << 10, bundle.after(self.header_length)?))
    }
}

/// Whether a file that begins with `head` is a bundle, plain or compressed.
pub fn is_bundle(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || head.starts_with(COMPRESSED_MAGIC)
}

/// The bundles in `section`. The linker lays one for each source file behind the other.
pub(super) fn read_all(section: Window) -> Result<Vec<Bundle>, Unreadable> {
    let (mut bundles, mut window) = (vec![], section.clone());
    while let Some(rest) = window.after_padding()? {
        let is_compressed = rest.head(4)? == COMPRESSED_MAGIC;
        let bundle = if is_compressed { compressed(&rest)? } else { index(BufReader::new(rest.clone()))? };
        window = rest.after(bundle.length)?;
        bundles.push(Bundle { offset: section.len() - rest.len(), ..bundle });
    }
    Ok(bundles)
}

/// The target in an ID such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`; `None` for the host or another vendor.
pub(super) fn target_of_id(id: &[u8]) -> Result<Option<GpuTarget>, Unreadable> {
    let id = String::from_utf8_lossy(id);
    let Some((head, name)) = id.split_once("-amd-amdhsa") else { return Ok(None) };
    // The triple's environment is empty, absent or "unknown", depending on the clang.
    let name = name.trim_start_matches("-unknown").trim_start_matches('-');
    let name = match head.rsplit_once("amdgpu").filter(|_| name.is_empty() || name.starts_with(':')) {
        Some((_, "")) => return Ok(None),
        Some((_, version)) => processor_of_triple(version) + name,
        None => name.to_owned(),
    };
    name.parse().map(Some).map_err(|_| Unreadable::Target(id.to_string()))
}

/// Since LLVM 23 the triple can name the processor: `amdgpu11.70` is gfx1170, and `amdgpu11.7` is gfx11-7-generic.
fn processor_of_triple(version: &str) -> String {
    match version.split_once('.') {
        Some((major, rest)) if rest.len() == 2 => format!("gfx{major}{rest}"),
        _ => format!("gfx{}-generic", version.replace('.', "-")),
    }
}

fn index(mut reader: impl Read) -> Result<Bundle, Unreadable> {
    let mut magic = [0; MAGIC.len()];
    reader.read_exact(&mut magic)?;
    if magic != MAGIC {
        return Err(Unreadable::NoBundle);
    }
    let (mut entries, mut index_end, mut code_end) = (Vec::new(), MAGIC.len() as u64 + 8, 0);
    for _ in 0..limited(number(&mut reader, 8)?, MAX_ENTRIES, "entries")? {
        let (offset, size) = (number(&mut reader, 8)?, number(&mut reader, 8)?);
        let mut id = vec![0; limited(number(&mut reader, 8)?, MAX_ID_BYTES, "bytes in an ID")? as usize];
        reader.read_exact(&mut id)?;
        index_end += 24 + id.len() as u64;
        code_end = offset.saturating_add(size).max(code_end);
        if size > 0 {
            let target = target_of_id(&id)?;
            entries.push(BundleEntry { id: String::from_utf8_lossy(&id).into(), target, offset, size });
        }
    }
    if entries.iter().any(|entry| entry.offset < index_end) {
        return Err(Unreadable::Damaged("an entry of a bundle overlaps its index"));
    }
    Ok(Bundle { offset: 0, length: index_end.max(code_end), entries, compression: None })
}

fn compressed(window: &Window) -> Result<Bundle, Unreadable> {
    let mut stream = BufReader::new(window.clone());
    stream.seek_relative(COMPRESSED_MAGIC.len() as i64)?;
    let (version, method) = (number(&mut stream, 2)?, number(&mut stream, 2)?);
    let (total, inflated) = match version {
        1 => (None, number(&mut stream, 4)?),
        2 => (Some(number(&mut stream, 4)?), number(&mut stream, 4)?),
        3 => (Some(number(&mut stream, 8)?), number(&mut stream, 8)?),
        _ => return Err(Unreadable::Unsupported("compressed bundle version", version)),
    };
    let hash = number(&mut stream, 8)?;
    let compression =
        Compression { method, header_length: stream.stream_position()?, inflated_size: inflated, hash };

    let mut plain = compression.decoder(&mut stream)?;
    let bundle = index(&mut plain)?;
    if total.is_none() {
        // Only the end of the stream tells where the next bundle begins.
        io::copy(&mut plain.by_ref().take(inflated), &mut io::sink())?;
    }
    drop(plain);
    let length = total.unwrap_or(stream.stream_position()?);
    if bundle.length > inflated || length == 0 {
        return Err(Unreadable::Truncated);
    }
    Ok(Bundle { length, compression: Some(compression), ..bundle })
}

pub(super) fn limited(count: u64, limit: u64, what: &'static str) -> Result<u64, Unreadable> {
    if count <= limit { Ok(count) } else { Err(Unreadable::TooMany { limit, what }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_processor_follows_the_triple_or_is_part_of_it() {
        for (id, expected) in [
            ("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+", "gfx90a:xnack+"),
            ("hip-amdgpu11.70-amd-amdhsa--gfx1170", "gfx1170"),
            ("hip-amdgpu11.70-amd-amdhsa-", "gfx1170"),
            ("amdgpu9.0a-amd-amdhsa-unknown-:xnack-", "gfx90a:xnack-"),
            ("amdgpu12.5-amd-amdhsa", "gfx12-5-generic"),
            ("amdgpu13-amd-amdhsa", "gfx13-generic"),
        ] {
            assert_eq!(target_of_id(id.as_bytes()).unwrap().unwrap().to_string(), expected);
        }
    }
}
