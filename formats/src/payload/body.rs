//! Reads a planned file: its source, with its patches laid over it.

use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};
use rocpack_core::{Diagnostic, Place, Stamp, codes};

use crate::model::{Body, PatchBytes, Source};

/// Fills `window` with the bytes of `body` from `offset` on.
pub fn read(body: &Body, offset: u64, window: &mut [u8]) -> Result<()> {
    read_source(&body.source, offset, window)?;
    for patch in &body.patches {
        match &patch.bytes {
            PatchBytes::New(bytes) => overlay(patch.offset, bytes, offset, window),
            PatchBytes::Moved(from) => {
                if let Some((skipped, part)) = covered(patch.offset, from.end - from.start, offset, window) {
                    read_source(&body.source, from.start + skipped, part)?;
                }
            }
        }
    }
    Ok(())
}

pub fn read_whole(body: &Body) -> Result<Vec<u8>> {
    let mut bytes = vec![0; body.size as usize];
    read(body, 0, &mut bytes)?;
    Ok(bytes)
}

fn read_source(source: &Source, offset: u64, window: &mut [u8]) -> Result<()> {
    match source {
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
    Ok(())
}

fn read_unchanged(path: &Path, stamp: Stamp, offset: u64, window: &mut [u8]) -> Result<()> {
    let file = fs_err::File::open(path)?.into_file();
    let read = file.read_exact_at(window, offset);
    if Stamp::from(&file.metadata()?) != stamp {
        let changed = Diagnostic::new(codes::FILE_CHANGED, "the file changed while it was being packaged");
        return Err(changed
            .at(Place::file(path.display()))
            .help("let whatever writes it finish, and rerun")
            .into());
    }
    read.with_context(|| format!("cannot read {}", path.display()))
}

fn overlay(at: u64, bytes: &[u8], window_at: u64, window: &mut [u8]) {
    if let Some((skipped, part)) = covered(at, bytes.len() as u64, window_at, window) {
        part.copy_from_slice(&bytes[skipped as usize..][..part.len()]);
    }
}

/// The part of `window` that `size` bytes at `at` cover, and how many of them lie before it.
fn covered(at: u64, size: u64, window_at: u64, window: &mut [u8]) -> Option<(u64, &mut [u8])> {
    let start = at.max(window_at);
    let end = (at + size).min(window_at + window.len() as u64);
    (start < end).then(|| (start - at, &mut window[(start - window_at) as usize..(end - window_at) as usize]))
}
