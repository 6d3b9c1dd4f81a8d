//! One worker's job: read a piece once, digest it, and compress it for each stream.

use std::ops::Range;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_128;

use super::archive::Member;
use super::codec::Checksum;
use super::compress::{Request, StreamKind};
use super::cut::Piece;
use super::digests::{Digester, Digests};
use super::relay::Leg;
use super::segments::{Segments, SpooledRun};
use super::spool::Spool;
use super::{archive, body, codec, segments};

pub struct Task<'a> {
    pub request: &'a Request<'a>,
    pub piece: Piece,
    pub is_first: bool,
    /// One checksum for each stream.
    pub checksums: Leg<Vec<Checksum>>,
    /// For a slice.
    pub digests: Option<Leg<Digester>>,
}

pub struct Done {
    /// For each stream.
    pub runs: Vec<Vec<SpooledRun>>,
    /// Of a batch's entries.
    pub digests: Vec<(usize, Digests)>,
    /// Tells a rerun whether the piece has changed.
    pub fingerprint: u128,
}

/// All of an entry's body, or a slice of it.
struct Window<'a> {
    entry: usize,
    range: Range<u64>,
    bytes: &'a [u8],
}

impl Task<'_> {
    pub fn size(&self) -> u64 {
        self.ranges().iter().map(|(_, range)| range.end - range.start).sum()
    }

    pub fn run(self, buffer: &mut Vec<u8>, spool: &Spool) -> Result<Done> {
        let size = self.size() as usize;
        buffer.resize(size.max(buffer.len()), 0);
        let windows = self.read(&mut buffer[..size])?;
        let streams: Vec<_> =
            self.request.streams.iter().map(|stream| self.archive(stream, &windows)).collect();
        self.checksums.run(|checksums| {
            for (checksum, segments) in checksums.iter_mut().zip(&streams) {
                segments.bytes().for_each(|bytes| checksum.update(bytes));
            }
        });
        let digest_slice = |digester: &mut Digester| digester.update(windows[0].bytes);
        let digest = || match self.digests {
            Some(leg) => (vec![], leg.run_if_due(digest_slice)),
            None => {
                let wanted = self.request.wanted_digests();
                (windows.iter().map(|window| (window.entry, wanted.digest(window.bytes))).collect(), None)
            }
        };
        // A slice whose turn has not come is compressed first. Only this worker waits, and never a stolen job.
        let ((digests, late), runs) = rayon::join(digest, || segments::encode(&streams, spool));
        if let Some(leg) = late {
            leg.run(digest_slice);
        }
        let runs = runs.context("cannot store compressed data in the output folder")?;
        Ok(Done { runs, digests, fingerprint: xxh3_128(&buffer[..size]) })
    }

    /// The entries of this piece, and which bytes of each.
    fn ranges(&self) -> Vec<(usize, Range<u64>)> {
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

    fn read<'b>(&self, mut buffer: &'b mut [u8]) -> Result<Vec<Window<'b>>> {
        let mut windows = Vec::new();
        for (entry, range) in self.ranges() {
            let bytes =
                buffer.split_off_mut(..(range.end - range.start) as usize).expect("it fits the piece");
            if let Some(body) = self.member(entry).entry.body() {
                body::read(body, range.start, bytes)?;
            }
            windows.push(Window { entry, range, bytes });
        }
        Ok(windows)
    }

    /// What this piece adds to one stream.
    fn archive<'b>(
        &self,
        StreamKind { dialect, compression }: &StreamKind,
        windows: &[Window<'b>],
    ) -> Segments<'b> {
        let mut segments = Segments::new(*compression);
        if self.is_first {
            dialect.begin(self.request.contents.mtime, segments.own());
        }
        for window in windows.iter().filter(|window| dialect.holds(self.member(window.entry).entry)) {
            let member = self.member(window.entry);
            if window.range.start == 0 {
                dialect.before_body(member, segments.own());
            }
            if window.bytes.len() >= codec::smallest_shared_body(compression.codec()) {
                segments.share(window.entry, window.bytes);
            } else {
                segments.own().extend_from_slice(window.bytes);
            }
            if window.range.end == member.entry.body_size() {
                dialect.after_body(member, segments.own());
            }
        }
        segments
    }
}
