//! A whole compressed archive: shared runs, then one of its own, between the codec's header and trailer.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::io::{BufWriter, Write};
use std::sync::{Arc, Mutex};

use rocpack_core::Fingerprint;
use rustix::fs::FallocateFlags;

use super::codec;
use super::codec::{Checksum, Framing};
use super::digests::Hashing;
use super::request::Stream;
use super::runs::Run;
use super::store::{COPY_BUFFER, Stored};
use crate::model::{Codec, Compression};

/// The bytes around something.
#[derive(Default)]
pub struct Frame {
    pub head: Vec<u8>,
    pub tail: Vec<u8>,
}

pub struct Payload {
    pub(super) parts: Vec<Stored>,
    pub raw_size: u64,
    pub(super) sha256: SharedDigest,
}

type SharedDigest = Arc<Mutex<Option<String>>>;

/// Lets equal payloads be digested once: a TGZ's and an STGZ's, or those of several distributions' RPMs.
#[derive(Default)]
pub struct PayloadDigests(Mutex<HashMap<Fingerprint, SharedDigest>>);

impl PayloadDigests {
    pub fn share(&self, payload: Payload) -> Payload {
        let key = Fingerprint::of(&payload.parts);
        let sha256 = self.0.lock().expect("nothing panics under this lock").entry(key).or_default().clone();
        Payload { sha256, ..payload }
    }
}

impl Payload {
    /// Joins `streams`, and ends the archive with the bytes `ending`.
    pub fn new(compression: Compression, streams: &[&Stream], ending: &[u8]) -> io::Result<Self> {
        let codec = compression.codec();
        let mut checksum = match streams {
            [only] => only.checksum.clone(),
            [_, ..] if codec == Codec::Zstd => {
                return Err(io::Error::other("zstd's checksums cannot be joined"));
            }
            _ => Checksum::new(codec),
        };
        checksum.update(ending);
        let last = Run::in_memory(compression, ending)?;
        let runs = || streams.iter().flat_map(|stream| &stream.runs).chain([&last]);

        let longest_run = runs().map(|run| run.info.raw_size).max().unwrap_or(0);
        let mut parts = vec![Stored::Memory(codec::header(codec, longest_run))];
        let mut framing = Framing::new(codec);
        for run in runs() {
            parts.extend([run.data.clone(), Stored::Memory(framing.after_run(&run.info))]);
        }
        parts.push(Stored::Memory(framing.trailer(&checksum)));
        Ok(Self {
            parts,
            raw_size: runs().map(|run| run.info.raw_size).sum(),
            sha256: SharedDigest::default(),
        })
    }

    pub fn size(&self) -> u64 {
        self.parts.iter().map(Stored::size).sum()
    }

    pub fn sha256(&self) -> io::Result<String> {
        let mut known = self.sha256.lock().expect("nothing panics under this lock");
        let sha256 = known.take().map_or_else(|| self.sha256_within(&Frame::default()), Ok)?;
        Ok(known.insert(sha256).clone())
    }

    /// Writes the payload within a format's frame, and gives the SHA-256 of it all, which another core works out.
    pub fn save(&self, outer: &Frame, mut file: File) -> io::Result<String> {
        // Only a hint. With the blocks reserved, ext4 writes faster, and does not wait for the disk on a rename.
        let size = self.size() + (outer.head.len() + outer.tail.len()) as u64;
        let _ = rustix::fs::fallocate(&file, FallocateFlags::empty(), 0, size);
        let digest = || if size == self.size() { self.sha256() } else { self.sha256_within(outer) };
        let (saved, sha256) = rayon::join(|| self.write_within(outer, &mut file), digest);
        saved.and(sha256)
    }

    fn sha256_within(&self, outer: &Frame) -> io::Result<String> {
        let mut sink = BufWriter::with_capacity(COPY_BUFFER, Hashing::new(io::sink()));
        self.write_within(outer, &mut sink)?;
        Ok(sink.into_inner()?.finish().1)
    }

    fn write_within(&self, outer: &Frame, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&outer.head)?;
        self.parts.iter().try_for_each(|part| part.copy_to(out))?;
        out.write_all(&outer.tail)
    }
}
