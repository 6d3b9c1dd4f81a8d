//! An edit as a sequence of writes, after each of which the file works.
//!
//! A killed process finishes a write that lies within one page, and may cut any other short. So a write
//! is either of bytes that nothing refers to at the time, or a switch, which must fit a page.

use std::io;
use std::ops::Range;

use super::{Edit, Patch, intersection, length};
use crate::ReadAt;
use crate::elf::{PAGE, Reader};

/// A table is copied in pieces, so that memory does not follow its size.
const PIECE: u64 = 1 << 20;

#[derive(Debug)]
pub enum Content {
    New(Patch),
    /// The bytes `from` of the old file. They are read only when needed, so the copy must precede any write to them.
    Copied {
        offset: u64,
        from: Range<u64>,
    },
}

impl From<Patch> for Content {
    fn from(patch: Patch) -> Self {
        Self::New(patch)
    }
}

impl Content {
    fn range(&self) -> Range<u64> {
        match self {
            Self::New(patch) => patch.range(),
            Self::Copied { offset, from } => *offset..offset + length(from),
        }
    }

    fn patches(&self, old: &dyn ReadAt) -> impl Iterator<Item = io::Result<Patch>> {
        let range = self.range();
        let step = if matches!(self, Self::New(_)) { usize::MAX } else { PIECE as usize };
        range.clone().step_by(step).map(move |offset| match self {
            Self::New(patch) => Ok(patch.clone()),
            Self::Copied { from, .. } => {
                let start = from.start + (offset - range.start);
                let mut bytes = vec![0; (range.end - offset).min(PIECE) as usize];
                old.read_into(start, &mut bytes)?;
                Ok(Patch { offset, bytes, copied_from: Some(start) })
            }
        })
    }

    /// Lays it over `window`, which holds the bytes from `start` on.
    fn apply(&self, old: &dyn ReadAt, start: u64, window: &mut [u8]) -> io::Result<()> {
        let shared = intersection(&self.range(), &(start..start + window.len() as u64));
        match self {
            Self::Copied { offset, from } if !shared.is_empty() => {
                let part = &mut window[(shared.start - start) as usize..(shared.end - start) as usize];
                old.read_into(from.start + (shared.start - offset), part)?;
            }
            Self::Copied { .. } => {}
            Self::New(patch) => patch.apply(start, window),
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    /// Nothing refers to these bytes.
    Unreferenced,
    /// The file goes from one working state to the next.
    Switch,
}

#[derive(Debug)]
struct Write {
    content: Content,
    effect: Effect,
    /// Only for the time of the edit: a later write covers it, or it lies past the final size.
    is_temporary: bool,
}

#[derive(Debug)]
pub struct Script {
    writes: Vec<Write>,
    pub final_size: u64,
}

impl Script {
    pub(super) fn new(size: u64) -> Self {
        Self { writes: Vec::new(), final_size: size }
    }

    pub(super) fn write(&mut self, content: impl Into<Content>, effect: Effect) {
        let content = content.into();
        self.final_size = self.final_size.max(content.range().end);
        self.writes.push(Write { content, effect, is_temporary: false });
    }

    pub(super) fn write_temporary(&mut self, content: impl Into<Content>, effect: Effect) {
        self.writes.push(Write { content: content.into(), effect, is_temporary: true });
    }

    /// Writes the part of `new` that differs from `old`.
    pub(super) fn change(&mut self, offset: u64, old: &[u8], new: &[u8], effect: Effect) {
        let differs = |&index: &usize| old.get(index) != new.get(index);
        if let (Some(first), Some(last)) = ((0..new.len()).find(differs), (0..new.len()).rfind(differs)) {
            self.write(Patch::new(offset + first as u64, &new[first..=last]), effect);
        }
    }

    fn permanent(&self) -> impl Iterator<Item = &Content> {
        self.writes.iter().filter(|write| !write.is_temporary).map(|write| &write.content)
    }

    /// The bytes of the result that have been written.
    pub(super) fn written(&self) -> impl Iterator<Item = Range<u64>> {
        self.permanent().map(Content::range)
    }

    /// The writes for a copy of `old` that nobody sees until it is complete.
    pub fn patches_for_copy(&self, old: &dyn ReadAt) -> impl Iterator<Item = io::Result<Patch>> {
        self.permanent().flat_map(|content| content.patches(old))
    }

    /// The writes for an edit of `file` in place, which ends by cutting it to its final size. Each must be done
    /// before the next is asked for. `None` if a kill could tear one of the switches.
    pub fn patches_in_place(&self, file: &dyn ReadAt) -> Option<impl Iterator<Item = io::Result<Patch>>> {
        let fits_a_page = |range: Range<u64>| range.start / PAGE == (range.end - 1) / PAGE;
        let is_safe =
            |write: &Write| write.effect == Effect::Unreferenced || fits_a_page(write.content.range());
        let patches = self.writes.iter().flat_map(|write| write.content.patches(file));
        // With a page of zeros at its end, what a kill leaves there is not mistaken for appended data.
        let end = self.writes.iter().map(|write| write.content.range().end).max();
        let last_page =
            end.filter(|&end| end > self.final_size).map(|end| Patch::zeros(end + PAGE - 1..end + PAGE));
        self.writes.iter().all(is_safe).then_some(last_page.into_iter().map(Ok).chain(patches))
    }

    /// The parts of `range` that keep their old bytes.
    pub(super) fn untouched(&self, range: Range<u64>) -> Vec<Range<u64>> {
        self.written().fold(vec![range], |parts, written| {
            let around = |part: Range<u64>| {
                [0..written.start, written.end..u64::MAX].map(|side| intersection(&part, &side))
            };
            parts.into_iter().flat_map(around).filter(|part| !part.is_empty()).collect()
        })
    }

    pub(super) fn to_edit(&self, old: &dyn ReadAt) -> io::Result<Edit> {
        Ok(Edit {
            patches: self.patches_for_copy(old).collect::<io::Result<_>>()?,
            final_size: self.final_size,
        })
    }
}

/// A file as it will be once a script has run.
pub struct Overlay<'a> {
    old: Reader<'a>,
    script: &'a Script,
}

impl<'a> Overlay<'a> {
    pub fn new(old: Reader<'a>, script: &'a Script) -> Self {
        Self { old, script }
    }
}

impl ReadAt for Overlay<'_> {
    fn size(&self) -> io::Result<u64> {
        Ok(self.script.final_size)
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let old_bytes = self.old.size.saturating_sub(offset).min(buffer.len() as u64);
        let (old, new) = buffer.split_at_mut(old_bytes as usize);
        if !old.is_empty() {
            self.old.source.read_into(offset, old)?;
        }
        new.fill(0);
        self.script.permanent().try_for_each(|content| content.apply(self.old.source, offset, buffer))
    }
}
