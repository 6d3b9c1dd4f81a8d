//! From packed bytes to decompressed ones.

use std::io;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::sync::mpsc;
use std::sync::mpsc::Receiver;

use anyhow::{Result, bail};
use liblzma::stream::{CONCATENATED, Stream};

use super::{bad_archive, limits};
use crate::payload::{Digester, Digests, Wanted};

const CHUNK: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 16;

/// Decompresses by the first bytes. Joined streams count as one, as they do for gzip, xz and zstd themselves.
pub fn decompress(packed: impl Read + Send + 'static) -> Result<Box<dyn Read + Send>> {
    let mut packed = BufReader::with_capacity(CHUNK, packed);
    Ok(match packed.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(packed)?;
            decoder.window_log_max(limits::WINDOW_LOG)?;
            Box::new(decoder)
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            // The limit is on all of the decoder's memory, which is a little more than its window.
            let stream = Stream::new_stream_decoder((1 << limits::WINDOW_LOG) + (1 << 20), CONCATENATED)?;
            Box::new(liblzma::bufread::XzDecoder::new_stream(packed, stream))
        }
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
            bail!(bad_archive("bzip2 compression is not supported", "compress it with gzip, xz or zstd"))
        }
        _ => Box::new(packed),
    })
}

/// Reads what follows an archive's last member, so that the checksums at the stream's end are tested.
pub fn read_to_checksum(stream: impl Read) -> Result<()> {
    let padding = io::copy(&mut stream.take(limits::HEADER + 1), &mut io::sink())?;
    Ok(limits::within(padding, limits::HEADER, "bytes after its last member")?)
}

/// Runs a reader on a thread of its own, so that decompressing overlaps with whatever uses the bytes.
pub struct ReadAhead {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl ReadAhead {
    pub fn new(mut source: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        std::thread::spawn(move || {
            loop {
                let mut chunk = Vec::with_capacity(CHUNK);
                let outcome = source.by_ref().take(CHUNK as u64).read_to_end(&mut chunk);
                let is_last = !matches!(outcome, Ok(CHUNK));
                let outcome = outcome.map(|_| chunk).map_err(|error| {
                    io::Error::other(format!("the compressed data is damaged or truncated ({error})"))
                });
                if sender.send(outcome).is_err() || is_last {
                    break;
                }
            }
        });
        Self { chunks, current: Cursor::default() }
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.fill_buf()?.is_empty()
            && let Ok(chunk) = self.chunks.recv()
        {
            self.current = Cursor::new(chunk?);
        }
        self.current.read(buffer)
    }
}

/// Digests what passes through it.
pub struct Digesting<R> {
    source: R,
    digester: Digester,
}

impl<R: Read> Digesting<R> {
    pub fn new(source: R, wanted: Wanted) -> Self {
        Self { source, digester: Digester::new(wanted) }
    }

    /// The digests of the whole source, including what has not been read yet.
    pub fn finish(mut self) -> io::Result<Digests> {
        io::copy(&mut self, &mut io::sink())?;
        Ok(self.digester.finish())
    }
}

impl<R: Read> Read for Digesting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.digester.update(&buffer[..count]);
        Ok(count)
    }
}
