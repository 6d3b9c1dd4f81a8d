//! A nameless file that holds runs until they are framed, so that memory does not grow with the payload.

use std::fs::File;
use std::io;
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

/// Small enough to stay in the processor's cache between the read, the digest and the write.
const COPY_BUFFER: u64 = 256 << 10;

pub struct Spool {
    file: File,
    end: AtomicU64,
}

impl Spool {
    pub fn new_in(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile_in(folder)?, end: AtomicU64::new(0) })
    }

    pub(super) fn put(&self, bytes: &[u8]) -> io::Result<Range<u64>> {
        let start = self.end.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.file.write_all_at(bytes, start)?;
        Ok(start..start + bytes.len() as u64)
    }

    pub(super) fn copy(&self, ranges: &[Range<u64>], out: &mut dyn Write) -> io::Result<()> {
        let mut buffer = vec![0; COPY_BUFFER as usize];
        for range in ranges {
            for start in range.clone().step_by(buffer.len()) {
                let bytes = &mut buffer[..COPY_BUFFER.min(range.end - start) as usize];
                self.file.read_exact_at(bytes, start)?;
                out.write_all(bytes)?;
            }
        }
        Ok(())
    }
}
