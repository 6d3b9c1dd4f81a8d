//! A stretch of an archive, parted into the bytes that are its own and the bodies that other archives hold too.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::codec;
use super::codec::Tally;
use super::spool::Spool;
use crate::model::Compression;

pub struct Segments<'a> {
    compression: Compression,
    list: Vec<Segment<'a>>,
}

enum Segment<'a> {
    Own(Vec<u8>),
    Shared { entry: usize, body: &'a [u8] },
}

#[derive(Clone)]
pub struct SpooledRun {
    pub place: Range<u64>,
    pub tally: Tally,
}

/// Equal for the segments of all streams that one set of runs can serve.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Own { stream: usize, position: usize },
    Shared { entry: usize },
}

impl<'a> Segments<'a> {
    pub fn new(compression: Compression) -> Self {
        Self { compression, list: vec![] }
    }

    /// Where to append bytes of this archive alone.
    pub fn own(&mut self) -> &mut Vec<u8> {
        if !matches!(self.list.last(), Some(Segment::Own(_))) {
            self.list.push(Segment::Own(vec![]));
        }
        let Some(Segment::Own(bytes)) = self.list.last_mut() else { unreachable!("one was just added") };
        bytes
    }

    pub fn share(&mut self, entry: usize, body: &'a [u8]) {
        self.list.push(Segment::Shared { entry, body });
    }

    pub fn bytes(&self) -> impl Iterator<Item = &[u8]> {
        self.list.iter().map(|segment| match segment {
            Segment::Own(bytes) => bytes.as_slice(),
            Segment::Shared { body, .. } => body,
        })
    }

    fn keys(&self, stream: usize) -> impl Iterator<Item = (Compression, Identity)> {
        self.list.iter().enumerate().map(move |(position, segment)| match *segment {
            Segment::Own(_) => (self.compression, Identity::Own { stream, position }),
            Segment::Shared { entry, .. } => (self.compression, Identity::Shared { entry }),
        })
    }
}

/// Gives the runs of each stream. A shared body is compressed once for each compression that is in use.
pub fn encode(streams: &[Segments], spool: &Spool) -> io::Result<Vec<Vec<SpooledRun>>> {
    let streams = || streams.iter().enumerate();
    let distinct: BTreeMap<_, _> =
        streams().flat_map(|(index, stream)| stream.keys(index).zip(stream.bytes())).collect();
    let encode = |(key, raw): ((Compression, Identity), _)| {
        let runs = spool_runs(key.0, raw, spool)?;
        Ok((key, runs))
    };
    let runs: BTreeMap<_, _> =
        Vec::from_iter(distinct).into_par_iter().with_max_len(1).map(encode).collect::<io::Result<_>>()?;
    Ok(streams()
        .map(|(index, stream)| stream.keys(index).flat_map(|key| runs[&key].clone()).collect())
        .collect())
}

fn spool_runs(compression: Compression, raw: &[u8], spool: &Spool) -> io::Result<Vec<SpooledRun>> {
    let spool_run = |raw| {
        let run = codec::encode(compression, raw)?;
        Ok(SpooledRun { place: spool.put(&run.bytes)?, tally: run.tally })
    };
    raw.par_chunks(codec::run_size(compression.codec())).with_max_len(1).map(spool_run).collect()
}
