//! Cuts a package's entries into pieces of work, in the order that its archives hold them.

use std::ops::Range;

use crate::model::{Entry, EntryKind};

/// No codec compresses a file of this size together with its neighbours.
const LARGE_FILE: u64 = 4 << 20;
const SLICE_SIZE: u64 = 32 << 20;
const BATCH_SIZE: u64 = 16 << 20;
/// Roughly what an entry adds to an archive beside its body.
const ENTRY_OVERHEAD: u64 = 1024;

#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    /// Whole entries, by index.
    Batch(Vec<usize>),
    /// Part of one large file.
    Slice { entry: usize, bytes: Range<u64> },
}

/// Folders come first, since a file's hard links follow it wherever they lie. Symbolic links come last, so that
/// a library's link appears only once the library has. The first piece is always a batch, even if an empty one.
pub fn cut(entries: &[Entry]) -> Vec<Piece> {
    let (mut folders, mut small, mut large, mut links) = (vec![], vec![], vec![], vec![]);
    for (index, entry) in entries.iter().enumerate() {
        match entry.kind {
            EntryKind::Directory { .. } => folders.push(index),
            EntryKind::Symlink { .. } => links.push(index),
            _ if entry.body_size() >= LARGE_FILE => large.push(index),
            _ => small.push(index),
        }
    }
    let mut pieces = batches(entries, [folders, small].concat());
    pieces.extend(large.into_iter().flat_map(|entry| slices(entry, entries[entry].body_size())));
    if !links.is_empty() {
        pieces.extend(batches(entries, links));
    }
    pieces
}

fn batches(entries: &[Entry], indexes: Vec<usize>) -> Vec<Piece> {
    let (mut pieces, mut batch, mut size) = (vec![], vec![], 0);
    for index in indexes {
        if size >= BATCH_SIZE {
            pieces.push(Piece::Batch(std::mem::take(&mut batch)));
            size = 0;
        }
        batch.push(index);
        size += entries[index].body_size() + ENTRY_OVERHEAD;
    }
    pieces.push(Piece::Batch(batch));
    pieces
}

/// Equal slices, since a short last one would compress badly.
fn slices(entry: usize, size: u64) -> impl Iterator<Item = Piece> {
    let length = size.div_ceil(size.div_ceil(SLICE_SIZE));
    (0..size)
        .step_by(length as usize)
        .map(move |start| Piece::Slice { entry, bytes: start..size.min(start + length) })
}
