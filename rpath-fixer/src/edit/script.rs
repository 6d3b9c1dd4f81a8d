//! An edit as a sequence of writes, after each of which the file works.
//!
//! A killed process finishes a write that lies within one page, and may cut any other short. So a write
//! is either of bytes that nothing refers to at the time, or a switch, which must fit a page.

use std::io;
use std::ops::Range;

use super::content::Content;
use super::{Edit, Patch, intersection};
use crate::ReadAt;
use crate::elf::Reader;

/// The smallest page of any system that Linux runs on.
pub const PAGE: u64 = 4096;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    /// Nothing refers to these bytes.
    Unseen,
    /// The file goes from one working state to the next.
    Switch,
}

#[derive(Debug)]
struct Write {
    content: Content,
    effect: Effect,
    /// Only for the time of the edit: a later write covers it, or it lies past the final size.
    is_scaffolding: bool,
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

    pub(super) fn extend_to(&mut self, size: u64) {
        self.final_size = self.final_size.max(size);
    }

    pub(super) fn write(&mut self, content: impl Into<Content>, effect: Effect) {
        let content = content.into();
        self.extend_to(content.range().end);
        self.writes.push(Write { content, effect, is_scaffolding: false });
    }

    pub(super) fn scaffold(&mut self, content: impl Into<Content>, effect: Effect) {
        self.writes.push(Write { content: content.into(), effect, is_scaffolding: true });
    }

    /// Writes the part of `new` that differs from `old`.
    pub(super) fn change(&mut self, offset: u64, old: &[u8], new: &[u8], effect: Effect) {
        let differs = |&index: &usize| old.get(index) != new.get(index);
        if let (Some(first), Some(last)) = ((0..new.len()).find(differs), (0..new.len()).rfind(differs)) {
            self.write(Patch::new(offset + first as u64, &new[first..=last]), effect);
        }
    }

    fn lasting(&self) -> impl Iterator<Item = &Content> {
        self.writes.iter().filter(|write| !write.is_scaffolding).map(|write| &write.content)
    }

    /// The bytes of the result that have been written.
    pub(super) fn written(&self) -> impl Iterator<Item = Range<u64>> {
        self.lasting().map(Content::range)
    }

    /// The writes for a copy of `old` that nobody sees until it is complete.
    pub fn patches_for_copy(&self, old: &dyn ReadAt) -> impl Iterator<Item = io::Result<Patch>> {
        self.lasting().flat_map(|content| content.patches(old, false))
    }

    /// The writes for an edit of `file` in place, which ends by cutting it to its final size. Each must be done
    /// before the next is asked for. `None` if a kill could tear one of the switches.
    pub fn patches_in_place(&self, file: &dyn ReadAt) -> Option<impl Iterator<Item = io::Result<Patch>>> {
        let fits_a_page = |range: Range<u64>| range.start / PAGE == (range.end - 1) / PAGE;
        let is_safe = |write: &Write| write.effect == Effect::Unseen || fits_a_page(write.content.range());
        let patches = self.writes.iter().flat_map(|write| write.content.patches(file, true));
        self.writes.iter().all(is_safe).then_some(patches)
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
        self.script.lasting().try_for_each(|content| content.apply(self.old.source, offset, buffer))
    }
}
