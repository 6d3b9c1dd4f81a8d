//! Reads a planned file: its source, with its patches laid over it.

use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};
use components::{Diagnostic, Place, Stamp};

use crate::model::{Body, Source};

/// Fills `window` with the bytes of `body` from `offset` on.
pub fn read(body: &Body, offset: u64, window: &mut [u8]) -> Result<()> {
    match &body.source {
        Source::File { path, stamp } => {
            let stored = stamp.size.saturating_sub(offset).min(window.len() as u64);
            let (stored, grown) = window.split_at_mut(stored as usize);
            read_unchanged(path, *stamp, offset, stored)?;
            grown.fill(0);
        }
        Source::Bytes(bytes) => {
            window.fill(0);
            overlay(0, bytes, offset, window);
        }
    }
    for patch in &body.patches {
        overlay(patch.offset, &patch.bytes, offset, window);
    }
    Ok(())
}

pub fn read_whole(body: &Body) -> Result<Vec<u8>> {
    let mut bytes = vec![0; body.size as usize];
    read(body, 0, &mut bytes)?;
    Ok(bytes)
}

fn read_unchanged(path: &Path, stamp: Stamp, offset: u64, window: &mut [u8]) -> Result<()> {
    let file = fs_err::File::open(path)?.into_file();
    let read = file.read_exact_at(window, offset);
    if Stamp::from(&file.metadata()?) != stamp {
        let changed = Diagnostic::error("file-changed", "the file changed while it was being packaged");
        return Err(changed
            .at(Place::file(path.display()))
            .help("let whatever writes it finish, and rerun")
            .into());
    }
    read.with_context(|| format!("cannot read {}", path.display()))
}

fn overlay(at: u64, bytes: &[u8], window_at: u64, window: &mut [u8]) {
    let start = at.max(window_at);
    let end = (at + bytes.len() as u64).min(window_at + window.len() as u64);
    if start < end {
        let within = |origin: u64| (start - origin) as usize..(end - origin) as usize;
        window[within(window_at)].copy_from_slice(&bytes[within(at)]);
    }
}
