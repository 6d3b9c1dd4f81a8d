//! Plans the bytes that change when a file gets another run path. Code and data never move.
//!
//! 1. [`strings`] finds out whether the new run path fits where the old one is.
//! 2. If not, or if the dynamic table is full, [`room`] makes room. It may move some of the loader's
//!    own tables ([`blocks`]). [`moves`] decides which: large ones slide aside ([`shuffle`]), and small ones go
//!    to a segment at the end of the file ([`tail`]). If those leave too little room, a [`hash`] table shrinks.
//! 3. The dynamic table is pointed at the new run path, and the old one is wiped.
//! 4. [`check`] reads the result back.
//!
//! The outcome is a [`Script`]: writes in an order that leaves a working file after each.

mod blocks;
mod check;
mod content;
mod hash;
mod layout;
mod moves;
mod room;
mod script;
mod shuffle;
mod strings;
mod tail;

use std::ops::Range;

use object::elf;
use serde::Serialize;

use crate::elf::{Dynamic, Entry, Image};
use crate::{ElfFacts, Error, ReadAt, RunPath, Tag};
pub(crate) use script::Script;
use script::{Effect, Overlay};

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
        let Some(old) = Subject::needing(source, wanted)? else { return Ok(None) };
        let mut script = Self::new(old.image.reader.size);
        let spare = strings::spare_ranges(&old.image, &old.dynamic, wanted)?;
        let placed = wanted.map(|wanted| place(&old, wanted, &spare, &mut script)).transpose()?;
        switch_entries(&old, placed.as_ref(), &spare, &mut script)?;
        check::read_back(&old, &script, wanted)?;
        Ok(Some(script))
    }
}

/// Whether `source` lacks the run path `wanted`. Cheaper than planning.
pub(crate) fn is_needed(source: &dyn ReadAt, wanted: Option<&RunPath>) -> Result<bool, Error> {
    Ok(Subject::needing(source, wanted)?.is_some())
}

/// A file that can be given a run path.
struct Subject<'a> {
    image: Image<'a>,
    dynamic: Dynamic,
    facts: ElfFacts,
}

impl<'a> Subject<'a> {
    fn read(source: &'a dyn ReadAt) -> Result<Self, Error> {
        let image = Image::read(source)?.ok_or(Error::NotElf)?;
        let facts = ElfFacts::of(&image)?;
        let dynamic = if facts.kind.takes_run_path() { Dynamic::read(&image)? } else { None };
        Ok(Self { dynamic: dynamic.ok_or(Error::TakesNoRunPath(facts.kind))?, image, facts })
    }

    fn needing(source: &'a dyn ReadAt, wanted: Option<&RunPath>) -> Result<Option<Self>, Error> {
        let subject = Self::read(source)?;
        if subject.has(wanted) {
            return Ok(None);
        }
        let mut entries = wanted.iter().flat_map(|wanted| &wanted.entries);
        match entries.find(|entry| entry.contains([':', '\0', char::REPLACEMENT_CHARACTER])) {
            Some(entry) => Err(Error::BadEntry(entry.clone())),
            None => Ok(Some(subject)),
        }
    }

    /// Whether `wanted` is the file's one and only run path.
    fn has(&self, wanted: Option<&RunPath>) -> bool {
        let stored = |run_path: &RunPath| (run_path.tag, run_path.to_string());
        self.facts.run_path.as_ref().map(stored) == wanted.map(stored)
            && self.dynamic.entries.iter().filter(|entry| entry.is_run_path()).count() <= 1
    }
}

/// A run path that stands in the string table.
struct Placed {
    entry: Entry,
    /// Its indexes in the table, the final NUL included.
    indexes: Range<u64>,
}

/// Gets the text of `wanted` into the string table, and makes sure that there is an entry for it.
fn place(
    old: &Subject,
    wanted: &RunPath,
    spare: &[Range<u64>],
    script: &mut Script,
) -> Result<Placed, Error> {
    let text = wanted.to_string();
    let size = text.len() as u64 + 1;
    let present = old.dynamic.run_path_entry().map(|(_, index)| index);
    let is_same_text = old.facts.run_path.as_ref().is_some_and(|run_path| run_path.to_string() == text);
    let index = match present.filter(|_| is_same_text) {
        Some(index) => index,
        None => write_text(old, &[text.as_bytes(), b"\0"].concat(), present, spare, script)?,
    };
    let tag = match wanted.tag {
        Tag::Runpath => elf::DT_RUNPATH,
        Tag::Rpath => elf::DT_RPATH,
    };
    Ok(Placed { entry: Entry { tag, value: index }, indexes: index..index + size })
}

/// Writes `text` over spare bytes of the string table, past its end, or both. Returns its index.
fn write_text(
    old: &Subject,
    text: &[u8],
    present: Option<u64>,
    spare: &[Range<u64>],
    script: &mut Script,
) -> Result<u64, Error> {
    let end = length(&old.whole_string_table());
    // The run path in force, or with none the table's final zeros.
    let own = spare.iter().find(|range| present.is_none_or(|index| index == range.start));
    let fits_or_can_grow = |range: &&Range<u64>| length(range) >= text.len() as u64 || range.end == end;
    let reused = own.filter(fits_or_can_grow).cloned().unwrap_or(end..end);
    let mut bytes = text.to_vec();
    bytes.resize(text.len().max(length(&reused) as usize), 0);
    let (within, beyond) = bytes.split_at(length(&reused) as usize);
    let table = match beyond {
        [] => old.dynamic.string_table.start,
        _ => room::append_to_strings(old, beyond, script)?,
    };
    if !within.is_empty() {
        let effect = if present.is_some() { Effect::Switch } else { Effect::Unseen };
        script.write(Patch::new(table + reused.start, within), effect);
    }
    Ok(reused.start)
}

/// Makes `placed` the only run path, then wipes the old ones, which often name a build folder.
fn switch_entries(
    old: &Subject,
    placed: Option<&Placed>,
    spare: &[Range<u64>],
    script: &mut Script,
) -> Result<(), Error> {
    let so_far = Overlay::new(old.image.reader, script);
    let dynamic = Subject::read(&so_far)?.dynamic;
    let entries = layout::with_run_path(&dynamic, placed.map(|placed| placed.entry));
    let encode = |entries| layout::encode_entries(old.image.machine(), &dynamic, entries, &dynamic.segment);
    script.change(dynamic.segment.offset, &encode(&dynamic.entries), &encode(&entries), Effect::Switch);

    for range in spare {
        let within =
            |table: &Dynamic| table.string_table.start + range.start..table.string_table.start + range.end;
        if !placed.is_some_and(|placed| overlap(&placed.indexes, range)) {
            script.write(Patch::zeros(within(&dynamic)), Effect::Unseen);
        }
        // If the table has moved, its old copy is still there, except where something has taken its place.
        if within(&old.dynamic) != within(&dynamic) {
            for stale in script.untouched(within(&old.dynamic)) {
                script.write(Patch::zeros(stale), Effect::Unseen);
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
