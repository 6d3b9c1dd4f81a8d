//! Reads the two headers. The `rpm` crate trusts their sizes and offsets, so these are checked first.

use anyhow::{Context, Result, ensure};

use super::super::extent::Extent;
use super::super::limits;
use super::Headers;

const LEAD: u64 = 96;
/// The size of a header's preamble, and of each entry of its index.
const RECORD: u64 = 16;
const TAGS: u64 = 0xffff;

/// The headers, and what follows them.
pub fn read(file: &Extent) -> Result<(Headers, Extent)> {
    let signature_end = LEAD + checked_size(&file.after(LEAD)?)?;
    let main_start = signature_end.next_multiple_of(8);
    let end = main_start + checked_size(&file.after(main_start)?)?;
    let headers = Headers::parse(&mut file.head(end)?.as_slice()).context("its header is damaged")?;
    let digests = headers.check_digests()?;
    let digests = [digests.header_sha1, digests.header_sha256, digests.header_sha3_256];
    ensure!(!digests.iter().any(|digest| digest.is_mismatch()), "its header does not match its checksum");
    Ok((headers, file.after(end)?))
}

/// The size of the header at the start of `rest`, if every value lies inside it.
fn checked_size(rest: &Extent) -> Result<u64> {
    let [_magic, _reserved, tags, store_size] = words(&rest.part(0, RECORD)?.head(RECORD)?);
    limits::within(tags, TAGS, "tags in its header")?;
    limits::within(store_size, limits::METADATA, "bytes in its header")?;
    let size = tags * RECORD + store_size;
    let bytes = rest.part(RECORD, size)?.head(size)?;
    let (index, store) = bytes.split_at_checked((tags * RECORD) as usize).context("the file is truncated")?;

    // Values do not overlap, so together they fit the store. That bounds the work of parsing them.
    let mut unclaimed = store.len();
    for [_tag, kind, offset, count] in index.chunks_exact(RECORD as usize).map(words) {
        limits::within(
            count,
            if kind == BINARY { store_size } else { limits::MEMBERS },
            "values in one tag",
        )?;
        let size = store.get(offset as usize..).and_then(|value| value_size(kind, count as usize, value));
        unclaimed = size.and_then(|size| unclaimed.checked_sub(size)).context("its header is damaged")?;
    }
    Ok(RECORD + size)
}

const BINARY: u64 = 7;

/// How much of `bytes` is taken by `count` values of the type `kind`, if they fit.
fn value_size(kind: u64, count: usize, bytes: &[u8]) -> Option<usize> {
    let width = match kind {
        0..=2 | BINARY => 1,
        3 => 2,
        4 => 4,
        5 => 8,
        _strings => {
            let mut ends = bytes.iter().enumerate().filter(|(_, byte)| **byte == 0);
            return ends.nth(count.saturating_sub(1)).map(|(last, _)| last + 1);
        }
    };
    Some(count * width).filter(|size| *size <= bytes.len())
}

fn words(record: &[u8]) -> [u64; 4] {
    let mut words = record.as_chunks().0.iter().map(|word| u32::from_be_bytes(*word).into());
    std::array::from_fn(|_| words.next().unwrap_or(0))
}
