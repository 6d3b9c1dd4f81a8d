//! One worker's job: read a piece once, digest it, and compress it for each stream.

use std::io;
use std::ops::Range;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::archive::{self, Member};
use super::body;
use super::codec::{self, Checksum, Tally};
use super::compress::Request;
use super::cut::Piece;
use super::digests::{Digests, SliceTurn};
use super::relay::Leg;
use super::spool::Spool;
use crate::model::Compression;

pub struct Task<'a> {
    pub request: &'a Request<'a>,
    pub piece: Piece,
    pub is_first: bool,
    /// One checksum for each stream.
    pub checksums: Leg<Vec<Checksum>>,
    /// For a slice.
    pub digests: Option<SliceTurn>,
}

pub struct Done {
    /// For each stream.
    pub runs: Vec<Vec<SpooledRun>>,
    /// Of a batch's entries.
    pub digests: Vec<(usize, Digests)>,
    pub fingerprint: blake3::Hash,
}

#[derive(Clone)]
pub struct SpooledRun {
    pub place: Range<u64>,
    pub tally: Tally,
}

/// What a piece adds to one stream: bytes of the stream's own around, perhaps, the slice that all share.
#[derive(Default)]
struct Addition {
    before: Vec<u8>,
    has_slice: bool,
    after: Vec<u8>,
}

impl Task<'_> {
    pub fn size(&self) -> u64 {
        self.windows().iter().map(|(_, bytes)| bytes.end - bytes.start).sum()
    }

    pub fn run(self, buffer: &mut Vec<u8>, spool: &Spool) -> Result<Done> {
        let size = self.size() as usize;
        buffer.resize(size.max(buffer.len()), 0);
        let (additions, digests) = {
            let bodies = self.read(&mut buffer[..size])?;
            (self.additions(&bodies), self.batch_digests(&bodies))
        };
        let raw = &buffer[..size];
        self.checksums.run(|checksums| {
            for (checksum, addition) in checksums.iter_mut().zip(&additions) {
                let slice = if addition.has_slice { raw } else { &[] };
                [&addition.before, slice, &addition.after]
                    .into_iter()
                    .for_each(|bytes| checksum.update(bytes));
            }
        });
        // The first half of a join stays on this worker, so no stolen job ever waits at a relay.
        let (fingerprint, runs) = rayon::join(
            || {
                self.digests.into_iter().for_each(|turn| turn.take(raw));
                blake3::hash(raw)
            },
            || encode_for_streams(self.request, &additions, raw, spool),
        );
        Ok(Done {
            runs: runs.context("cannot store compressed data in the output folder")?,
            digests,
            fingerprint,
        })
    }

    /// The entries of this piece, and which bytes of each.
    fn windows(&self) -> Vec<(usize, Range<u64>)> {
        let entries = &self.request.contents.entries;
        match &self.piece {
            Piece::Batch(batch) => {
                batch.iter().map(|&entry| (entry, 0..entries[entry].body_size())).collect()
            }
            Piece::Slice { entry, bytes } => vec![(*entry, bytes.clone())],
        }
    }

    fn member(&self, entry: usize) -> Member<'_> {
        archive::member(&self.request.contents.entries, entry, 0, self.request.contents.mtime)
    }

    fn read<'b>(&self, mut buffer: &'b mut [u8]) -> Result<Vec<(usize, &'b [u8])>> {
        let mut bodies = Vec::new();
        for (entry, bytes) in self.windows() {
            let window =
                buffer.split_off_mut(..(bytes.end - bytes.start) as usize).expect("it fits the piece");
            if let Some(body) = self.request.contents.entries[entry].body() {
                body::read(body, bytes.start, window)?;
            }
            bodies.push((entry, &*window));
        }
        Ok(bodies)
    }

    fn batch_digests(&self, bodies: &[(usize, &[u8])]) -> Vec<(usize, Digests)> {
        let wanted = self.request.wanted_digests();
        match self.piece {
            Piece::Batch(_) => bodies.iter().map(|&(entry, body)| (entry, wanted.digest(body))).collect(),
            Piece::Slice { .. } => vec![],
        }
    }

    fn additions(&self, bodies: &[(usize, &[u8])]) -> Vec<Addition> {
        let addition_to = |dialect: &archive::Dialect| {
            let mut addition = Addition::default();
            if self.is_first {
                dialect.begin(self.request.contents.mtime, &mut addition.before);
            }
            match &self.piece {
                Piece::Batch(_) => {
                    for &(entry, body) in bodies {
                        dialect.append(self.member(entry), body, &mut addition.before);
                    }
                }
                Piece::Slice { entry, bytes } => {
                    let member = self.member(*entry);
                    addition.has_slice = dialect.holds(member.entry);
                    if addition.has_slice && bytes.start == 0 {
                        dialect.before_body(member, &mut addition.before);
                    }
                    if addition.has_slice && bytes.end == member.entry.body_size() {
                        dialect.after_body(member, &mut addition.after);
                    }
                }
            }
            addition
        };
        self.request.streams.iter().map(|stream| addition_to(&stream.dialect)).collect()
    }
}

/// Compresses the slice once for each compression, however many streams use that.
fn encode_for_streams(
    request: &Request,
    additions: &[Addition],
    slice: &[u8],
    spool: &Spool,
) -> io::Result<Vec<Vec<SpooledRun>>> {
    let streams: Vec<_> = request.streams.iter().map(|stream| stream.compression).zip(additions).collect();
    let mut compressions: Vec<_> =
        streams.iter().filter(|(_, added)| added.has_slice).map(|(c, _)| *c).collect();
    compressions.sort();
    compressions.dedup();
    let shared: Vec<_> =
        compressions.par_iter().map(|&c| encode(c, slice, spool)).collect::<io::Result<_>>()?;
    let runs_of = |&(compression, addition): &(Compression, &Addition)| {
        let mut runs = encode(compression, &addition.before, spool)?;
        if let (true, Ok(position)) = (addition.has_slice, compressions.binary_search(&compression)) {
            runs.extend_from_slice(&shared[position]);
        }
        runs.extend(encode(compression, &addition.after, spool)?);
        Ok(runs)
    };
    streams.par_iter().map(runs_of).collect()
}

fn encode(compression: Compression, raw: &[u8], spool: &Spool) -> io::Result<Vec<SpooledRun>> {
    let spool_run = |raw| {
        let run = codec::encode(compression, raw)?;
        Ok(SpooledRun { place: spool.put(&run.bytes)?, tally: run.tally })
    };
    raw.par_chunks(codec::run_size(compression.codec())).with_max_len(1).map(spool_run).collect()
}
