//! An xz stream with one block of LZMA2 runs. Each run opens by resetting the dictionary.

use std::io;
use std::io::Read;

use liblzma::bufread::XzEncoder;
use liblzma::stream::{Filters, LzmaOptions, Stream};

const DICTIONARY_LOG: u8 = 23;
const DICTIONARY_SIZE: usize = 1 << DICTIONARY_LOG;
pub const RUN_SIZE: usize = 4 * DICTIONARY_SIZE;

/// The block's check is a CRC-32, which can be put together from the runs' own.
const STREAM_FLAGS: [u8; 2] = [0, 1];
/// Twelve bytes with its CRC; no sizes; one filter, LZMA2, whose one property is the dictionary size.
const BLOCK_HEADER: [u8; 8] = [2, 0, 0x21, 1, (DICTIONARY_LOG - 12) * 2, 0, 0, 0];
const END_OF_LZMA2: u8 = 0;

pub fn encode(level: u32, raw: &[u8]) -> io::Result<Vec<u8>> {
    let mut options = LzmaOptions::new_preset(level)?;
    options.dict_size(raw.len().clamp(4096, DICTIONARY_SIZE) as u32);
    let mut run = Vec::new();
    XzEncoder::new_stream(raw, Stream::new_raw_encoder(Filters::new().lzma2(&options))?)
        .read_to_end(&mut run)?;
    assert_eq!(run.pop(), Some(END_OF_LZMA2));
    Ok(run)
}

pub fn header() -> Vec<u8> {
    [&b"\xfd7zXZ\0"[..], &STREAM_FLAGS, &crc(&STREAM_FLAGS), &BLOCK_HEADER, &crc(&BLOCK_HEADER)].concat()
}

pub fn trailer(raw_crc: u32, raw_size: u64, size: u64) -> Vec<u8> {
    let unpadded = BLOCK_HEADER.len() as u64 + 4 + size + 1 + 4;
    let mut block_end = vec![END_OF_LZMA2];
    block_end.resize(1 + (unpadded.next_multiple_of(4) - unpadded) as usize, 0);
    block_end.extend(raw_crc.to_le_bytes());

    let mut index = [vec![0], varint(1), varint(unpadded), varint(raw_size)].concat();
    index.resize(index.len().next_multiple_of(4), 0);
    let footer = [&(index.len() as u32 / 4).to_le_bytes()[..], &STREAM_FLAGS].concat();
    [&block_end[..], &index, &crc(&index), &crc(&footer), &footer, b"YZ"].concat()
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
