//! A whole compressed archive: shared runs, then one of its own, between the codec's header and trailer.

use std::io::{self, Write};
use std::ops::Range;

use super::codec::{self, Checksum, Tally};
use super::compress::Stream;
use super::digests::Hashing;
use super::spool::Spool;
use crate::model::{Codec, Compression};

pub struct Payload<'a> {
    spool: &'a Spool,
    head: Vec<u8>,
    runs: Vec<Range<u64>>,
    tail: Vec<u8>,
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
            head: codec::header(codec),
            runs: streams.iter().flat_map(|stream| stream.runs.iter().cloned()).collect(),
            tail: [last.bytes, codec::trailer(codec, &tally, &checksum)].concat(),
            raw_size: tally.raw_size,
        })
    }

    pub fn size(&self) -> u64 {
        (self.head.len() + self.tail.len()) as u64
            + self.runs.iter().map(|run| run.end - run.start).sum::<u64>()
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.head)?;
        self.spool.copy(&self.runs, out)?;
        out.write_all(&self.tail)
    }

    pub fn sha256(&self) -> io::Result<String> {
        let mut sink = Hashing::new(io::sink());
        self.write_to(&mut sink)?;
        Ok(sink.finish().1)
    }
}
