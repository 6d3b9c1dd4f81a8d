//! Plans the bytes that change when a file gets another run path. Code and data never move.
//!
//! 1. [`strings`] finds out whether the new run path fits where the old one is.
//! 2. If not, the string table moves to a new [`segment`] at the end of the file, and the text is appended to it.
//!    [`placement`] finds that segment an address and a program header, [`blocks`] says which tables may make way for
//!    the header, and [`layout`] points the other headers at whatever has moved.
//! 3. The dynamic table is pointed at the new run path, and the old one is wiped.
//! 4. [`check`] reads the result back.
//!
//! The outcome is a [`Script`]: writes in an order that leaves a working file after each.
//!
//! [`sections`] uses the same steps to add a section to a copy of a file.

mod blocks;
mod check;
mod layout;
mod placement;
mod script;
mod sections;
mod segment;
mod strings;

use std::ops::Range;

use object::elf;
use serde::Serialize;

use crate::elf::{Dynamic, Entry, Image, Section};
use crate::{ElfFacts, Error, ReadAt, RunPath, Tag};
use blocks::Block;
pub(crate) use script::Script;
use script::{Effect, Overlay};
pub use sections::{LoadedSection, SectionEdit, SectionEditor};
use segment::NewSegment;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Patch {
    pub offset: u64,
    pub bytes: Vec<u8>,
    /// Where the old file has these bytes, if they are of a table that moves. Tables can have megabytes, and a
    /// caller that holds many edits can read them from there again.
    pub copied_from: Option<u64>,
}

impl Patch {
    fn new(offset: u64, bytes: impl Into<Vec<u8>>) -> Self {
        Self { offset, bytes: bytes.into(), copied_from: None }
    }

    fn zeros(range: Range<u64>) -> Self {
        Self::new(range.start, vec![0; length(&range) as usize])
    }

    fn range(&self) -> Range<u64> {
        self.offset..self.offset + self.bytes.len() as u64
    }

    fn apply(&self, offset: u64, window: &mut [u8]) {
        let shared = intersection(&self.range(), &(offset..offset.saturating_add(window.len() as u64)));
        if !shared.is_empty() {
            let from = |start: u64| (shared.start - start) as usize..(shared.end - start) as usize;
            window[from(offset)].copy_from_slice(&self.bytes[from(self.offset)]);
        }
    }
}

/// The difference between a file and its edited form.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Edit {
    /// Where two overlap, the later one wins.
    pub patches: Vec<Patch>,
    /// Never less than the old size. Bytes past the old end that no patch covers are zero.
    pub final_size: u64,
}

impl Edit {
    /// The edit that gives `source` the run path `wanted`, or removes it. `None` if it is so already.
    /// The result has been read back and checked.
    pub fn plan(source: &(impl ReadAt + ?Sized), wanted: Option<&RunPath>) -> Result<Option<Self>, Error> {
        Ok(Script::plan(&source, wanted)?.map(|script| script.to_edit(&source)).transpose()?)
    }

    /// Lays the patches over `window`, which holds the old file's bytes from `offset` on, and zeros
    /// past its end.
    pub fn apply(&self, offset: u64, window: &mut [u8]) {
        self.patches.iter().for_each(|patch| patch.apply(offset, window));
    }
}

impl Script {
    pub fn plan(source: &dyn ReadAt, wanted: Option<&RunPath>) -> Result<Option<Self>, Error> {
        let Some(old) = Binary::needing(source, wanted)? else { return Ok(None) };
        let mut script = Self::new(old.image.reader.size);
        let spare = strings::spare_ranges(&old.image, &old.dynamic, wanted)?;
        let placed = wanted.map(|wanted| place(&old, wanted, &spare, &mut script)).transpose()?;
        switch_entries(&old, placed.as_ref(), &spare, &mut script)?;
        check::read_back(&old, &script, |new| new.has(wanted))?;
        Ok(Some(script))
    }
}

/// Whether `source` lacks the run path `wanted`. Cheaper than planning.
pub(crate) fn is_needed(source: &dyn ReadAt, wanted: Option<&RunPath>) -> Result<bool, Error> {
    Ok(Binary::needing(source, wanted)?.is_some())
}

/// A file that can be given a run path.
struct Binary<'a> {
    image: Image<'a>,
    dynamic: Dynamic,
    facts: ElfFacts,
}

impl<'a> Binary<'a> {
    fn read(source: &'a dyn ReadAt) -> Result<Self, Error> {
        Self::of(Image::read(source)?.ok_or(Error::NotElf)?)
    }

    fn of(image: Image<'a>) -> Result<Self, Error> {
        let facts = ElfFacts::of(&image)?;
        let dynamic = if facts.kind.takes_run_path() { Dynamic::read(&image)? } else { None };
        Ok(Self { dynamic: dynamic.ok_or(Error::TakesNoRunPath(facts.kind))?, image, facts })
    }

    fn needing(source: &'a dyn ReadAt, wanted: Option<&RunPath>) -> Result<Option<Self>, Error> {
        let binary = Self::read(source)?;
        if binary.has(wanted) {
            return Ok(None);
        }
        let mut entries = wanted.iter().flat_map(|wanted| &wanted.entries);
        match entries.find(|entry| entry.contains([':', '\0', char::REPLACEMENT_CHARACTER])) {
            Some(entry) => Err(Error::BadEntry(entry.clone())),
            None => Ok(Some(binary)),
        }
    }

    /// Whether `wanted` is the file's one and only run path.
    fn has(&self, wanted: Option<&RunPath>) -> bool {
        let stored = |run_path: &RunPath| (run_path.tag, run_path.to_string());
        self.facts.run_path.as_ref().map(stored) == wanted.map(stored)
            && self.dynamic.entries.iter().filter(|entry| entry.is_run_path()).count() <= 1
    }

    /// The index of the section that is `.dynstr`.
    fn string_section(&self) -> Option<usize> {
        let start = self.dynamic.string_table.start;
        let is_table = |section: &Section| {
            section.kind == elf::SHT_STRTAB && section.is_loaded() && section.offset == start
        };
        self.image.sections.iter().position(is_table)
    }

    /// `.dynstr`, by the larger of the sizes that its section and `DT_STRSZ` give.
    fn whole_string_table(&self) -> Range<u64> {
        let table = &self.dynamic.string_table;
        let section_end = self.string_section().map_or(0, |index| self.image.sections[index].bytes().end);
        table.start..table.end.max(section_end)
    }
}

/// A run path that stands in the string table.
struct Placed {
    entry: Entry,
    /// Its indexes in the table, the final NUL included.
    indexes: Range<u64>,
}

/// Gets the text of `wanted` into the string table, and makes sure that there is an entry for it.
fn place(old: &Binary, wanted: &RunPath, spare: &[Range<u64>], script: &mut Script) -> Result<Placed, Error> {
    let mut text = format!("{wanted}\0").into_bytes();
    let size = text.len() as u64;
    let present = old.dynamic.run_path_entry().map(|(_, index)| index);
    let is_same_text = old.facts.run_path.as_ref().map(RunPath::to_string) == Some(wanted.to_string());
    let room = spare.iter().find(|range| Some(range.start) == present && length(range) >= size);
    let index = if let Some(index) = present.filter(|_| is_same_text) {
        index
    } else if let Some(room) = room {
        text.resize(length(room) as usize, 0);
        script.write(Patch::new(old.dynamic.string_table.start + room.start, text), Effect::Switch);
        room.start
    } else {
        append_string(old, &text, script)?
    };
    let tag = match wanted.tag {
        Tag::Runpath => elf::DT_RUNPATH,
        Tag::Rpath => elf::DT_RPATH,
    };
    Ok(Placed { entry: Entry { tag, value: index }, indexes: index..index + size })
}

/// Adds `string` to the end of the string table, and returns its index.
fn append_string(old: &Binary, string: &[u8], script: &mut Script) -> Result<u64, Error> {
    let table = Block::new(old.whole_string_table(), 1, true);
    let index = length(&table.bytes);
    // patchelf aborts on a program that is not PIE if `.dynstr` is its last section, so `.interp` follows it there.
    let interpreter = old.image.segment(elf::PT_INTERP).filter(|_| old.image.header.kind == elf::ET_EXEC);
    let interpreter = interpreter.map(|segment| Block::new(segment.bytes(), 1, true));

    let moving: Vec<_> = interpreter.iter().chain([&table]).collect();
    let mut segment = NewSegment::begin(old, &moving, !layout::has_room_for_run_path(&old.dynamic), script)?;
    segment.move_to_end(&table)?;
    segment.append(string);
    segment.layout.resize_string_table(index + string.len() as u64);
    interpreter.iter().try_for_each(|interpreter| segment.move_to_end(interpreter))?;
    segment.finish()?;
    Ok(index)
}

/// Makes `placed` the only run path, then wipes the old ones, which often name a build folder.
fn switch_entries(
    old: &Binary,
    placed: Option<&Placed>,
    spare: &[Range<u64>],
    script: &mut Script,
) -> Result<(), Error> {
    let so_far = Overlay::new(old.image.reader, script);
    let dynamic = Binary::read(&so_far)?.dynamic;
    let entries = layout::with_run_path(&dynamic, placed.map(|placed| placed.entry));
    let encode = |entries| layout::encode_entries(old.image.machine(), &dynamic, entries, &dynamic.segment);
    script.change(dynamic.segment.offset, &encode(&dynamic.entries), &encode(&entries), Effect::Switch);

    for range in spare {
        let within =
            |table: &Dynamic| table.string_table.start + range.start..table.string_table.start + range.end;
        if !placed.is_some_and(|placed| overlap(&placed.indexes, range)) {
            script.write(Patch::zeros(within(&dynamic)), Effect::Unreferenced);
        }
        // If the table has moved, its old copy is still there, except where something has taken its place.
        if within(&old.dynamic) != within(&dynamic) {
            for stale in script.untouched(within(&old.dynamic)) {
                script.write(Patch::zeros(stale), Effect::Unreferenced);
            }
        }
    }
    Ok(())
}

fn length(range: &Range<u64>) -> u64 {
    range.end - range.start
}

fn intersection(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    a.start.max(b.start)..a.end.min(b.end)
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    !intersection(a, b).is_empty()
}

fn encloses(outer: &Range<u64>, inner: &Range<u64>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
