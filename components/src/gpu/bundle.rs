//! Clang offload bundles. Only their indexes are read, and a compressed one is inflated no further.
//!
//! ```text
//! plain       magic, u64 count, then for each entry: u64 offset, u64 size, u64 length, ID
//! compressed  "CCOB", u16 version, u16 method, total size, inflated size, u64 hash, then a plain bundle
//! ```
//!
//! The two sizes have 32 bits in version 2 and 64 in version 3. Version 1 is version 2 without the total size.

use std::io;
use std::io::{BufReader, Read, Seek};

use super::window::{Window, number};
use super::{GpuTarget, Targets, Unreadable};

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// A bundle has one entry for each target, and there are about sixty processors.
pub(super) const MAX_ENTRIES: u64 = 4096;
pub(super) const MAX_ID_BYTES: u64 = 1024;

struct Bundle {
    targets: Targets,
    length: u64,
}

/// Whether a file that begins with `head` is a bundle, plain or compressed.
pub fn is_bundle(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || head.starts_with(COMPRESSED_MAGIC)
}

/// The targets of each bundle in `window`. The linker lays one for each source file behind the other.
pub(super) fn read_all(mut window: Window) -> Result<Vec<Targets>, Unreadable> {
    let mut bundles = vec![];
    while let Some(rest) = window.after_padding()? {
        let is_compressed = rest.head(4)? == COMPRESSED_MAGIC;
        let bundle = if is_compressed { compressed(&rest)? } else { index(BufReader::new(rest.clone()))? };
        window = rest.after(bundle.length)?;
        bundles.push(bundle.targets);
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
    let mut bundle = Bundle { targets: Targets::new(), length: MAGIC.len() as u64 + 8 };
    let mut code_end = 0;
    for _ in 0..limited(number(&mut reader, 8)?, MAX_ENTRIES, "entries")? {
        let (offset, size) = (number(&mut reader, 8)?, number(&mut reader, 8)?);
        let mut id = vec![0; limited(number(&mut reader, 8)?, MAX_ID_BYTES, "bytes in an ID")? as usize];
        reader.read_exact(&mut id)?;
        bundle.length += 24 + id.len() as u64;
        code_end = offset.saturating_add(size).max(code_end);
        if size > 0 {
            bundle.targets.extend(target_of_id(&id)?);
        }
    }
    Ok(Bundle { length: bundle.length.max(code_end), ..bundle })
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
    let _hash = number(&mut stream, 8)?;

    let mut plain: Box<dyn Read> = match method {
        0 => Box::new(flate2::bufread::ZlibDecoder::new(&mut stream)),
        1 => Box::new(zstd::Decoder::with_buffer(&mut stream)?.single_frame()),
        _ => return Err(Unreadable::Unsupported("compression method", method)),
    };
    let Bundle { targets, length: needed } = index(&mut plain)?;
    if total.is_none() {
        // Only the end of the stream tells where the next bundle begins.
        io::copy(&mut plain.by_ref().take(inflated), &mut io::sink())?;
    }
    drop(plain);
    let length = total.unwrap_or(stream.stream_position()?);
    if needed > inflated || length == 0 {
        return Err(Unreadable::Truncated);
    }
    Ok(Bundle { targets, length })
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
