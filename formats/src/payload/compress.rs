//! Shares the pieces of all packages among the workers, and gathers what they make.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Barrier, Mutex};

use anyhow::Result;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::interrupt;

use super::archive::Dialect;
use super::codec::{Checksum, Tally};
use super::cut::{Piece, cut};
use super::digests::{Digester, Digests, Wanted};
use super::relay::Relay;
use super::spool::Spool;
use super::task::{Done, Task};
use crate::model::{Compression, Contents};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamKind {
    pub dialect: Dialect,
    pub compression: Compression,
}

/// What is wanted of one package's files. With no streams, they are only fingerprinted.
pub struct Request<'a> {
    pub(super) contents: &'a Contents,
    pub(super) streams: Vec<StreamKind>,
}

pub struct Compressed {
    /// In the order of the request.
    pub streams: Vec<Stream>,
    /// One for each entry.
    pub digests: Vec<Digests>,
    /// Of the bodies of all entries.
    pub fingerprint: blake3::Hash,
}

/// The runs of an archive that still lacks its end.
pub struct Stream {
    pub(super) runs: Vec<Range<u64>>,
    pub(super) tally: Tally,
    pub(super) checksum: Checksum,
}

impl<'a> Request<'a> {
    pub fn new(contents: &'a Contents) -> Self {
        Self { contents, streams: vec![] }
    }

    /// Asks for a stream, unless somebody has already, and gives its position.
    pub fn add(&mut self, kind: StreamKind) -> usize {
        self.streams.iter().position(|known| *known == kind).unwrap_or_else(|| {
            self.streams.push(kind);
            self.streams.len() - 1
        })
    }

    pub(super) fn wanted_digests(&self) -> Wanted {
        let any = |wants: fn(&Dialect) -> bool| self.streams.iter().any(|stream| wants(&stream.dialect));
        Wanted {
            md5: any(|dialect| *dialect == Dialect::Deb),
            sha256: any(|dialect| matches!(dialect, Dialect::Rpm | Dialect::LargeRpm { .. })),
        }
    }
}

/// Answers each request under its own key.
pub fn compress(
    requests: &BTreeMap<usize, Request>,
    spool: &Spool,
    observer: &dyn Observer,
) -> Result<BTreeMap<usize, Compressed>> {
    let mut tasks = Vec::new();
    let gatherers: Vec<_> = requests.values().map(|request| Gatherer::new(request, &mut tasks)).collect();
    let total = requests.values().map(|request| request.contents.size()).sum();
    let mut done = work(tasks, spool, &Progress::new(total, observer))?.into_values();
    Ok(requests.keys().zip(gatherers).map(|(&key, gatherer)| (key, gatherer.gather(&mut done))).collect())
}

/// Each worker takes the next task in order, so one that waits at a relay waits for a running task.
/// That also bounds memory: a worker holds one piece. When the queue is empty, it helps the others.
fn work(tasks: Vec<Task>, spool: &Spool, progress: &Progress) -> Result<BTreeMap<usize, Done>> {
    let queue = Mutex::new(tasks.into_iter().enumerate());
    let queue = || queue.lock().expect("nothing panics under this lock");
    let next = || queue().next();
    // A thread that helped before it began would begin amid that job, and could wait there for the job's own task.
    let all_have_begun = Barrier::new(rayon::current_num_threads());
    let workers = rayon::broadcast(|_| {
        all_have_begun.wait();
        let (mut buffer, mut all_done) = (Vec::new(), Vec::new());
        while let Some((number, task)) = next() {
            let size = task.size();
            let done = interrupt::check().and_then(|()| task.run(&mut buffer, spool));
            all_done.push((number, done.inspect_err(|_| queue().by_ref().for_each(drop))?));
            progress.advance(size);
        }
        Ok(all_done)
    });
    Ok(workers.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Holds the far end of a request's relays while its tasks run.
struct Gatherer {
    entries: usize,
    tasks: usize,
    checksums: Relay<Vec<Checksum>>,
    large_files: BTreeMap<usize, Relay<Digester>>,
}

impl Gatherer {
    fn new<'a>(request: &'a Request, tasks: &mut Vec<Task<'a>>) -> Self {
        let pieces = cut(&request.contents.entries);
        let checksums = request.streams.iter().map(|stream| Checksum::new(stream.compression.codec()));
        let mut this = Self {
            entries: request.contents.entries.len(),
            tasks: pieces.len(),
            checksums: Relay::new(checksums.collect()),
            large_files: BTreeMap::new(),
        };
        for (number, piece) in pieces.into_iter().enumerate() {
            let digests = match piece {
                Piece::Batch(_) => None,
                Piece::Slice { entry, .. } => {
                    let file = this.large_files.entry(entry);
                    Some(
                        file.or_insert_with(|| Relay::new(Digester::new(request.wanted_digests()))).add_leg(),
                    )
                }
            };
            tasks.push(Task {
                request,
                piece,
                is_first: number == 0,
                checksums: this.checksums.add_leg(),
                digests,
            });
        }
        this
    }

    fn gather(self, done: &mut impl Iterator<Item = Done>) -> Compressed {
        let empty_stream = |checksum| Stream { runs: vec![], tally: Tally::default(), checksum };
        let mut streams: Vec<_> = self.checksums.finish().into_iter().map(empty_stream).collect();
        let mut digests = vec![Digests::default(); self.entries];
        let mut fingerprint = blake3::Hasher::new();
        for piece in done.take(self.tasks) {
            fingerprint.update(&piece.fingerprint.to_le_bytes());
            piece.digests.into_iter().for_each(|(entry, of_entry)| digests[entry] = of_entry);
            for (stream, runs) in streams.iter_mut().zip(piece.runs) {
                for run in runs {
                    stream.runs.push(run.place);
                    stream.tally.add(&run.tally);
                }
            }
        }
        self.large_files.into_iter().for_each(|(entry, relay)| digests[entry] = relay.finish().finish());
        Compressed { streams, digests, fingerprint: fingerprint.finalize() }
    }
}
