//! Shares the chunks of all packages among the workers, and gathers what they make.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::{Itertools, izip};
use rayon::prelude::*;
use rocpack_core::Fingerprint;
use rocpack_core::event::Observer;

use super::archive::Dialect;
use super::codec::Checksum;
use super::digests::Wanted;
use super::in_order::InOrder;
use super::layout::Layout;
use super::request::{Compressed, Request, Stream, StreamKind};
use super::store::Store;
use super::task::{Done, Task};
use super::{file_digests, workers};
use crate::model::Contents;

/// Those streams of a request that are made from one reading of its files. By default, that is all of them.
pub struct Pass<'a> {
    pub contents: &'a Contents,
    pub streams: Vec<&'a StreamKind>,
    /// The first pass of a request digests the files.
    pub digests: Option<Wanted>,
    layout: Layout,
    /// The key of the request.
    request: usize,
}

/// Answers each request under its own key.
pub fn compress(
    requests: &BTreeMap<usize, Request>,
    store: &Store,
    max_memory: Option<u64>,
    observer: &dyn Observer,
) -> Result<BTreeMap<usize, Compressed>> {
    let passes = requests.iter().flat_map(|(&key, request)| Pass::all_of(key, request)).collect_vec();
    let (tasks, checksums): (Vec<_>, Vec<_>) = passes.iter().map(Pass::tasks).unzip();
    let counts = tasks.iter().map(Vec::len).collect_vec();
    let mut done =
        workers::run(tasks.into_iter().flatten().collect(), store, max_memory, observer)?.into_iter();
    let done = counts.into_iter().map(|count| done.by_ref().take(count).collect_vec()).collect_vec();
    let gathered: Vec<_> = (&passes, done, checksums)
        .into_par_iter()
        .map(|(pass, done, checksums)| pass.gather(done, checksums.finish(), store))
        .collect::<Result<_>>()?;

    let mut answers = BTreeMap::<_, Compressed>::new();
    for (pass, mut compressed) in passes.iter().zip(gathered) {
        match answers.get_mut(&pass.request) {
            Some(first) => first.streams.append(&mut compressed.streams),
            None => drop(answers.insert(pass.request, compressed)),
        }
    }
    Ok(answers)
}

impl<'a> Pass<'a> {
    fn all_of(key: usize, Request { contents, streams }: &'a Request) -> Vec<Self> {
        let has_deb = streams.iter().any(|stream| stream.dialect == Dialect::Deb);
        let mut digests = Some(if has_deb { Wanted::ALL } else { Wanted::ALL_BUT_MD5 });
        let mut passes = Vec::<Self>::new();
        for stream in streams {
            let layout = Layout::of(stream.compression);
            // A long-range chunk is too large to hold twice, as a second archive would need.
            match passes.iter_mut().find(|pass| pass.layout == layout && layout != Layout::LONG_RANGE) {
                Some(pass) => pass.streams.push(stream),
                None => passes.push(Self {
                    contents,
                    streams: vec![stream],
                    digests: digests.take(),
                    layout,
                    request: key,
                }),
            }
        }
        passes
    }

    fn tasks(&self) -> (Vec<Task<'_>>, InOrder<Vec<Checksum>>) {
        let checksums = self.streams.iter().map(|stream| Checksum::new(stream.compression.codec()));
        let mut checksums = InOrder::new(checksums.collect());
        let task = |(number, blocks)| Task {
            pass: self,
            blocks,
            is_first: number == 0,
            checksums: checksums.next_turn(),
        };
        (self.layout.chunks(&self.contents.entries).into_iter().enumerate().map(task).collect(), checksums)
    }

    fn gather(&self, done: Vec<Done>, checksums: Vec<Checksum>, store: &Store) -> Result<Compressed> {
        let entries = self.contents.entries.as_slice();
        let mut runs = vec![vec![]; self.streams.len()];
        let (mut known, mut blocks) = (vec![None; entries.len()], vec![vec![]; entries.len()]);
        for chunk in done {
            runs.iter_mut().zip(chunk.runs).for_each(|(all, more)| all.extend(more));
            chunk.digests.into_iter().for_each(|(entry, digests)| known[entry] = Some(digests));
            chunk.fingerprints.into_iter().for_each(|(entry, block)| blocks[entry].push(block));
        }
        let digests_of = |entry: usize| match self.digests {
            Some(wanted) if self.layout.is_sliced(&entries[entry]) => {
                file_digests::of_sliced_file((entries, entry), &blocks[entry], known[entry], wanted, store)
            }
            _ => Ok(known[entry].unwrap_or_default()),
        };
        let stream =
            |(kind, runs, checksum): (&&StreamKind, _, _)| Stream { kind: (*kind).clone(), runs, checksum };
        Ok(Compressed {
            streams: izip!(&self.streams, runs, checksums).map(stream).collect(),
            digests: (0..entries.len()).into_par_iter().map(digests_of).collect::<Result<_>>()?,
            fingerprint: Fingerprint::of(&blocks.concat()),
        })
    }
}
