//! A whole compressed archive: shared runs, then one of its own, between the codec's header and trailer.

use std::fs::File;
use std::io;
use std::io::Write;
use std::ops::Range;

use super::codec;
use super::codec::{Checksum, Tally};
use super::compress::Stream;
use super::digests::Hashing;
use super::spool::Spool;
use crate::model::{Codec, Compression};

/// The bytes around something.
#[derive(Default)]
pub struct Frame {
    pub head: Vec<u8>,
    pub tail: Vec<u8>,
}

pub struct Payload<'a> {
    spool: &'a Spool,
    runs: Vec<Range<u64>>,
    frame: Frame,
    pub raw_size: u64,
}

impl<'a> Payload<'a> {
    /// Joins `streams`, and ends the archive with the bytes `ending`.
    pub fn new(
        spool: &'a Spool,
        compression: Compression,
        streams: &[&Stream],
        ending: &[u8],
    ) -> io::Result<Self> {
        let codec = compression.codec();
        let mut checksum = match streams {
            [only] => only.checksum.clone(),
            [_, ..] if codec == Codec::Zstd => {
                return Err(io::Error::other("zstd's checksums cannot be joined"));
            }
            _ => Checksum::new(codec),
        };
        checksum.update(ending);
        let mut tally = Tally::default();
        streams.iter().for_each(|stream| tally.add(&stream.tally));
        let last = codec::encode(compression, ending)?;
        tally.add(&last.tally);
        Ok(Self {
            spool,
            runs: streams.iter().flat_map(|stream| stream.runs.iter().cloned()).collect(),
            frame: Frame {
                head: codec::header(codec),
                tail: [last.bytes, codec::trailer(codec, &tally, &checksum)].concat(),
            },
            raw_size: tally.raw_size,
        })
    }

    pub fn size(&self) -> u64 {
        (self.frame.head.len() + self.frame.tail.len()) as u64
            + self.runs.iter().map(|run| run.end - run.start).sum::<u64>()
    }

    pub fn sha256(&self) -> io::Result<String> {
        self.sha256_within(&Frame::default())
    }

    /// Writes the payload within a format's frame, and gives the SHA-256 of it all, which another core works out.
    pub fn save(&self, outer: &Frame, mut file: File) -> io::Result<String> {
        let (saved, sha256) =
            rayon::join(|| self.write_within(outer, &mut file), || self.sha256_within(outer));
        saved.and(sha256)
    }

    fn sha256_within(&self, outer: &Frame) -> io::Result<String> {
        let mut sink = Hashing::new(io::sink());
        self.write_within(outer, &mut sink)?;
        Ok(sink.finish().1)
    }

    fn write_within(&self, outer: &Frame, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&outer.head)?;
        out.write_all(&self.frame.head)?;
        self.spool.copy(&self.runs, out)?;
        out.write_all(&self.frame.tail)?;
        out.write_all(&outer.tail)
    }
}
