//! An xz stream with one block for each run. A block has filters of its own, and states its sizes, which lets dpkg
//! decompress several at once.

use std::io;
use std::io::{Read, Write};

use liblzma::bufread::XzEncoder;
use liblzma::stream::{Filters, LzmaOptions, MatchFinder, Mode, Stream};

use super::{RunInfo, x86};
use crate::model::Compression;

/// Each block's check is a CRC-32.
const STREAM_FLAGS: [u8; 2] = [0, 1];
const CHECK_SIZE: u64 = 4;
const BLOCK_HAS_BOTH_SIZES: u8 = 0xc0;
/// A filter's id, and the size of its properties.
const X86_FILTER: [u8; 2] = [0x04, 0];
const LZMA2_FILTER: [u8; 2] = [0x21, 1];

/// rpm refuses a stream that takes more than 100 MiB to decompress.
fn dictionary_log(compression: Compression, raw_size: u64) -> u32 {
    let most = if compression == Compression::SMALL { 25 } else { 23 };
    raw_size.next_power_of_two().ilog2().clamp(12, most)
}

pub fn memory(compression: Compression, raw_size: u64) -> u64 {
    let per_byte = if compression == Compression::SMALL { 8 } else { 12 };
    (per_byte << dictionary_log(compression, raw_size)) + raw_size
}

/// Writes a block, but for its [end](block_end).
pub fn encode(compression: Compression, raw: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let (is_x86, dictionary_log) = (x86::filter_helps(raw), dictionary_log(compression, raw.len() as u64));
    let mut options = LzmaOptions::new_preset(compression.level())?;
    options.dict_size(1 << dictionary_log);
    if compression == Compression::SMALL {
        // Level 6 spends most of its time in a binary tree of matches. The filter makes up for much of what this loses.
        options.match_finder(MatchFinder::HashChain4).depth(5).mode(Mode::Normal).nice_len(32);
    }
    let mut filters = Filters::new();
    if is_x86 {
        filters.x86();
    }
    let mut data = Vec::new();
    XzEncoder::new_stream(raw, Stream::new_raw_encoder(filters.lzma2(&options))?).read_to_end(&mut data)?;

    let mut header = vec![0, BLOCK_HAS_BOTH_SIZES | u8::from(is_x86)];
    header.extend([data.len(), raw.len()].into_iter().flat_map(|size| varint(size as u64)));
    header.extend(is_x86.then_some(X86_FILTER).into_iter().flatten().chain(LZMA2_FILTER));
    header.push((dictionary_log as u8 - 12) * 2);
    header.resize(header.len().next_multiple_of(4), 0);
    header[0] = header.len() as u8 / 4;
    [&header[..], &crc(&header), &data].into_iter().try_for_each(|bytes| out.write_all(bytes))
}

pub fn block_end(run: &RunInfo) -> Vec<u8> {
    [&[0; 3][..(run.size.next_multiple_of(4) - run.size) as usize], &run.crc.to_le_bytes()].concat()
}

pub fn header() -> Vec<u8> {
    [&b"\xfd7zXZ\0"[..], &STREAM_FLAGS, &crc(&STREAM_FLAGS)].concat()
}

pub fn trailer(runs: &[RunInfo]) -> Vec<u8> {
    let mut index = [vec![0], varint(runs.len() as u64)].concat();
    index.extend(runs.iter().flat_map(|run| [run.size + CHECK_SIZE, run.raw_size]).flat_map(varint));
    index.resize(index.len().next_multiple_of(4), 0);
    let footer = [&(index.len() as u32 / 4).to_le_bytes()[..], &STREAM_FLAGS].concat();
    [&index[..], &crc(&index), &crc(&footer), &footer, b"YZ"].concat()
}

fn crc(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}
