//! A gzip member (RFC 1952) of raw deflate runs. A sync flush ends each on a byte boundary.

use std::io;

use flate2::{Compress, Compression, FlushCompress};

pub const RUN_SIZE: usize = 2 << 20;

/// Deflate; no flags, name or time; made on Unix.
pub const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3];
const EMPTY_FINAL_BLOCK: [u8; 2] = [3, 0];

pub fn encode(level: u32, raw: &[u8]) -> io::Result<Vec<u8>> {
    let mut deflate = Compress::new(Compression::new(level), false);
    let mut run = Vec::new();
    // The flush is complete only once a call leaves room in the output.
    while run.len() == run.capacity() || deflate.total_in() < raw.len() as u64 {
        run.reserve(raw.len() / 2 + 1024);
        deflate.compress_vec(&raw[deflate.total_in() as usize..], &mut run, FlushCompress::Sync)?;
    }
    Ok(run)
}

pub fn trailer(crc: u32, raw_size: u64) -> Vec<u8> {
    [&EMPTY_FINAL_BLOCK[..], &crc.to_le_bytes(), &raw_size.to_le_bytes()[..4]].concat()
}
