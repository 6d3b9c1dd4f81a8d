//! What one write puts into a file: new bytes, or a table that moves, which is named and not held.

use std::io;
use std::ops::Range;

use super::{Patch, intersection, length};
use crate::ReadAt;

/// A table is copied in pieces, so that memory does not follow its size.
const PIECE: u64 = 1 << 20;

/// A table at its new `offset`.
#[derive(Debug, Clone)]
pub struct Copied {
    pub offset: u64,
    /// Its bytes in the old file.
    pub from: Range<u64>,
    /// Where an edit in place finds it by then, as its old bytes may have been overwritten.
    pub from_in_place: u64,
}

#[derive(Debug)]
pub enum Content {
    New(Patch),
    Copied(Copied),
}

impl From<Patch> for Content {
    fn from(patch: Patch) -> Self {
        Self::New(patch)
    }
}

impl From<Copied> for Content {
    fn from(table: Copied) -> Self {
        Self::Copied(table)
    }
}

impl Content {
    pub fn range(&self) -> Range<u64> {
        match self {
            Self::New(patch) => patch.range(),
            Self::Copied(table) => table.offset..table.offset + length(&table.from),
        }
    }

    /// Each is read from `source` only when it is asked for.
    pub fn patches(&self, source: &dyn ReadAt, is_in_place: bool) -> impl Iterator<Item = io::Result<Patch>> {
        let range = self.range();
        let step = if matches!(self, Self::New(_)) { usize::MAX } else { PIECE as usize };
        range.clone().step_by(step).map(move |offset| match self {
            Self::New(patch) => Ok(patch.clone()),
            Self::Copied(table) => {
                let start = if is_in_place { table.from_in_place } else { table.from.start };
                let mut bytes = vec![0; (range.end - offset).min(PIECE) as usize];
                source.read_into(start + (offset - range.start), &mut bytes)?;
                Ok(Patch { offset, bytes, copied_from: Some(table.from.start + (offset - range.start)) })
            }
        })
    }

    /// Lays it over `window`, which holds the bytes from `offset` on.
    pub fn apply(&self, old: &dyn ReadAt, offset: u64, window: &mut [u8]) -> io::Result<()> {
        let shared = intersection(&self.range(), &(offset..offset + window.len() as u64));
        match self {
            Self::Copied(table) if !shared.is_empty() => {
                let part = &mut window[(shared.start - offset) as usize..(shared.end - offset) as usize];
                old.read_into(table.from.start + (shared.start - table.offset), part)?;
            }
            Self::Copied(_) => {}
            Self::New(patch) => patch.apply(offset, window),
        }
        Ok(())
    }
}
