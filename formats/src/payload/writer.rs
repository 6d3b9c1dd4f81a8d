//! Compression on all cores, for archives that are streamed and so have no plan.

use std::collections::VecDeque;
use std::io;
use std::io::Write;
use std::thread::JoinHandle;

use super::codec;
use super::codec::{Checksum, Framing, RunInfo};
use crate::model::{Codec, Compression};

type Encoded = io::Result<(Vec<u8>, RunInfo)>;

/// The output is one ordinary stream, with the same bytes for any number of jobs.
pub struct ParallelWriter<W> {
    out: W,
    compression: Compression,
    filling: Vec<u8>,
    /// Threads of its own, since the caller may be a pool's only worker. Each gives its buffer back.
    running: VecDeque<JoinHandle<(Encoded, Vec<u8>)>>,
    framing: Framing,
    checksum: Checksum,
}

impl<W: Write> ParallelWriter<W> {
    pub fn new(mut out: W, compression: Compression) -> io::Result<Self> {
        let codec = compression.codec();
        out.write_all(&codec::header(codec, run_size(codec) as u64))?;
        let (framing, checksum) = (Framing::new(codec), Checksum::new(codec));
        Ok(Self { out, compression, filling: Vec::new(), running: VecDeque::new(), framing, checksum })
    }

    /// Ends the stream. Without this call it stays truncated.
    pub fn finish(mut self) -> io::Result<W> {
        self.start_run()?;
        while !self.running.is_empty() {
            self.write_oldest_run()?;
        }
        self.out.write_all(&self.framing.trailer(&self.checksum))?;
        Ok(self.out)
    }

    fn start_run(&mut self) -> io::Result<()> {
        let (compression, mut raw) = (self.compression, std::mem::take(&mut self.filling));
        self.checksum.update(&raw);
        self.running.push_back(std::thread::spawn(move || {
            let run = codec::encode_to_vec(compression, &raw);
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
        let (bytes, info) = run?;
        self.filling = buffer;
        self.out.write_all(&bytes)?;
        self.out.write_all(&self.framing.after_run(&info))
    }
}

/// A longer run would compress a little better, but keep other cores waiting.
fn run_size(codec: Codec) -> usize {
    match codec {
        Codec::Gzip => 2 << 20,
        Codec::Zstd | Codec::Xz => 32 << 20,
    }
}

impl<W: Write> Write for ParallelWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let run_size = run_size(self.compression.codec());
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
