//! Reads an edit's result back before anything is written, and compares it with the old file.

use std::ops::Range;

use object::elf;

use super::script::{Overlay, Script};
use super::{Binary, blocks, intersection, length};
use crate::elf::{Entry, Image, PAGE, Segment};
use crate::{ElfFacts, Error};

const CHUNK: u64 = 64 << 10;

pub fn read_back(old: &Binary, script: &Script, is_as_wanted: impl Fn(&Binary) -> bool) -> Result<(), Error> {
    let result = Overlay::new(old.image.reader, script);
    let new = Binary::read(&result).map_err(|error| match error {
        Error::Io(_) | Error::TooLarge { .. } => error,
        _ => Error::FailedCheck("the headers"),
    })?;
    let without_run_path = |facts: &ElfFacts| ElfFacts { run_path: None, ..facts.clone() };
    ensure(is_as_wanted(&new), "the run path")?;
    ensure(
        without_run_path(&old.facts) == without_run_path(&new.facts),
        "the names of libraries or versions",
    )?;
    ensure(fixed_entries(old).eq(fixed_entries(&new)), "the dynamic table")?;
    ensure(keeps_segments(&old.image, &new.image), "the loaded segments")?;
    ensure(keeps_own_header(&old.image, &new.image), "the program headers")?;
    let comparison = Comparison { old, new: &new, script };
    comparison.sections()?;
    comparison.symbol_names()
}

pub fn ensure(holds: bool, what: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::FailedCheck(what)) }
}

/// The dynamic entries that no edit changes. Without sections, the only table that moves is the string table.
fn fixed_entries<'a>(file: &'a Binary) -> impl Iterator<Item = &'a Entry> {
    file.dynamic.entries.iter().filter(|entry| {
        let follows_a_move = matches!(entry.tag, elf::DT_STRTAB | elf::DT_STRSZ | elf::DT_MIPS_RLD_MAP_REL)
            || (!file.image.sections.is_empty()
                && blocks::TABLE_TAGS.iter().any(|&(tag, _)| tag == entry.tag));
        !(follows_a_move || entry.is_run_path() || super::layout::is_hint(entry))
    })
}

/// Old segments keep their order, place and flags. A new one is aligned, and has pages of its own.
fn keeps_segments(old: &Image, new: &Image) -> bool {
    let mut new_loads = new.loads();
    let place = |load: &Segment| (load.offset, load.address, load.flags, load.align);
    let mut end = 0;
    let are_kept = old.loads().all(|before| {
        end = before.address.saturating_add(before.memory_size).max(end);
        new_loads.next().is_some_and(|now| place(now) == place(before) && now.file_size >= before.file_size)
    });
    are_kept
        && new_loads.all(|added| {
            let is_aligned = added.address.wrapping_sub(added.offset).is_multiple_of(added.align.max(PAGE));
            is_aligned && added.address / PAGE >= end.div_ceil(PAGE)
        })
}

/// `PT_PHDR` stays true to the program headers, and where a program's old kernel would look for them.
pub fn keeps_own_header(old: &Image, new: &Image) -> bool {
    let is_true = |image: &Image| {
        let [_, table, _] = image.header_tables();
        let own = image.segment(elf::PT_PHDR);
        own.is_some_and(|own| image.bytes_at(own.address, own.file_size).is_ok_and(|bytes| bytes == table))
    };
    let suits_old_kernels = |image: &Image| {
        let expected = image.base().wrapping_add(image.header.segments_offset);
        image
            .segment(elf::PT_INTERP)
            .and(image.segment(elf::PT_PHDR))
            .is_some_and(|own| own.address == expected)
    };
    is_true(new) >= is_true(old) && suits_old_kernels(new) >= suits_old_kernels(old)
}

struct Comparison<'a> {
    old: &'a Binary<'a>,
    new: &'a Binary<'a>,
    script: &'a Script,
}

impl Comparison<'_> {
    /// Every section has its old contents, and only the loader's tables have a new place.
    fn sections(&self) -> Result<(), Error> {
        let (old, new) = (&self.old.image, &self.new.image);
        ensure(old.sections.len() == new.sections.len(), "the section headers")?;
        let strings = self.old.string_section();
        for (index, (before, now)) in old.sections.iter().zip(&new.sections).enumerate() {
            if before != now {
                let is_loaded_there =
                    new.bytes_at(now.address, now.size).is_ok_and(|bytes| bytes.start == now.offset);
                ensure(is_loaded_there && blocks::is_movable(old, before)?, "the place of a section")?;
            }
            if Some(index) != strings && !matches!(before.kind, elf::SHT_DYNAMIC | elf::SHT_SYMTAB) {
                ensure(self.changes(&before.bytes(), now.offset)?.is_empty(), "the contents of a section")?;
            }
        }
        Ok(())
    }

    /// No symbol's name starts at a changed byte or runs into one.
    fn symbol_names(&self) -> Result<(), Error> {
        let (image, dynamic) = (&self.old.image, &self.old.dynamic);
        let changes = self.changes(&dynamic.string_table, self.new.dynamic.string_table.start)?;
        let Some(&first) = changes.first() else { return Ok(()) };
        let mut strings = dynamic.strings(image);
        ensure(first > 0, "the empty name")?;
        // A run path that differs from its successor only further on begins at its own index.
        let run_paths = dynamic.entries.iter().filter(|entry| entry.is_run_path()).map(|entry| entry.value);
        let start = run_paths.filter(|&index| index > 0 && index <= first).max().unwrap_or(first);
        ensure(strings.bytes(start - 1)?.is_empty(), "the name before the run path")?;

        let mut suspects = Vec::new();
        let touched = start..=changes[changes.len() - 1];
        dynamic.scan_symbols(image, |symbol| {
            suspects.extend(Some(u64::from(symbol.name)).filter(|name| touched.contains(name)));
        })?;
        suspects.sort_unstable();
        let mut new_strings = self.new.dynamic.strings(&self.new.image);
        for name in suspects {
            ensure(strings.bytes(name)? == new_strings.bytes(name)?, "the name of a symbol")?;
        }
        Ok(())
    }

    /// The positions, in order, at which the bytes `before` of the old file differ from those at `offset`
    /// in the new one. Of bytes that have not moved, only those under a patch are read.
    fn changes(&self, before: &Range<u64>, offset: u64) -> Result<Vec<u64>, Error> {
        let parts: Vec<Range<u64>> = if offset == before.start {
            self.script.written().map(|written| intersection(&written, before)).collect()
        } else {
            vec![before.clone()]
        };
        let mut changes = Vec::new();
        for part in parts {
            for start in part.clone().step_by(CHUNK as usize) {
                let (position, size) = (start - before.start, length(&(start..part.end)).min(CHUNK));
                let old = self.old.image.reader.bytes(start, size, "a section")?;
                let new = self.new.image.reader.bytes(offset + position, size, "a section")?;
                if old != new {
                    let pairs = (position..).zip(old.iter().zip(&new));
                    changes.extend(pairs.filter(|(_, (old, new))| old != new).map(|(position, _)| position));
                }
            }
        }
        changes.sort_unstable();
        Ok(changes)
    }
}
