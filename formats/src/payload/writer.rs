//! Compression on all cores, for archives that are streamed and so have no plan.

use std::collections::VecDeque;
use std::io;
use std::io::Write;
use std::thread::JoinHandle;

use super::codec;
use super::codec::{Checksum, Run, Tally};
use crate::model::Compression;

/// The output is one ordinary stream, with the same bytes for any number of jobs.
pub struct ParallelWriter<W> {
    out: W,
    compression: Compression,
    filling: Vec<u8>,
    /// Threads of its own, since the caller may be a pool's only worker. Each gives its buffer back.
    running: VecDeque<JoinHandle<(io::Result<Run>, Vec<u8>)>>,
    tally: Tally,
    checksum: Checksum,
}

impl<W: Write> ParallelWriter<W> {
    pub fn new(mut out: W, compression: Compression) -> io::Result<Self> {
        out.write_all(&codec::header(compression.codec()))?;
        let (tally, checksum) = (Tally::default(), Checksum::new(compression.codec()));
        Ok(Self { out, compression, filling: Vec::new(), running: VecDeque::new(), tally, checksum })
    }

    /// Ends the stream. Without this call it stays truncated.
    pub fn finish(mut self) -> io::Result<W> {
        self.start_run()?;
        while !self.running.is_empty() {
            self.write_oldest_run()?;
        }
        self.out.write_all(&codec::trailer(self.compression.codec(), &self.tally, &self.checksum))?;
        Ok(self.out)
    }

    fn start_run(&mut self) -> io::Result<()> {
        let (compression, mut raw) = (self.compression, std::mem::take(&mut self.filling));
        self.checksum.update(&raw);
        self.running.push_back(std::thread::spawn(move || {
            let run = codec::encode(compression, &raw);
            raw.clear();
            (run, raw)
        }));
        // One run more than there are cores keeps them busy while this thread writes and refills.
        if self.running.len() > rayon::current_num_threads() {
            self.write_oldest_run()?;
        }
        Ok(())
    }

    fn write_oldest_run(&mut self) -> io::Result<()> {
        let Some(oldest) = self.running.pop_front() else { return Ok(()) };
        let (run, buffer) = oldest.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let run = run?;
        self.filling = buffer;
        self.tally.add(&run.tally);
        self.out.write_all(&run.bytes)
    }
}

impl<W: Write> Write for ParallelWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let run_size = codec::run_size(self.compression.codec());
        if self.filling.len() == run_size {
            self.start_run()?;
        }
        let taken = bytes.len().min(run_size - self.filling.len());
        self.filling.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    /// Does not end a run early, which would make the bytes depend on the caller's flushes.
    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
