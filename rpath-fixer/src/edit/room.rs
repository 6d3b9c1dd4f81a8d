//! Makes the string table longer, and room for one more dynamic entry. The run path stays the old one.
//!
//! Moving a table changes the program headers, the section headers and the dynamic table, which no single
//! write can do. So an edit in place first switches the file over to temporary copies of the latter two and
//! of the tables that slide, then changes the real ones at leisure, and switches back.

use std::ops::Range;

use object::elf;

use super::blocks::{Block, Blocks, load_of};
use super::content::Copied;
use super::layout::{Layout, has_room_for_run_path};
use super::moves::{Moves, Strings};
use super::script::{Effect, Script};
use super::tail::Tail;
use super::{Patch, Subject, encloses, length};
use crate::Error;
use crate::elf::{Record, Section, Symbol};

/// The tables that move have a symbol or two each, such as `_DYNAMIC`.
const MAX_MOVED_SYMBOLS: usize = 256;

impl Subject<'_> {
    /// The index of the section that is `.dynstr`.
    pub(super) fn string_section(&self) -> Option<usize> {
        let start = self.dynamic.string_table.start;
        let is_table = |section: &Section| {
            section.kind == elf::SHT_STRTAB && section.is_loaded() && section.offset == start
        };
        self.image.sections.iter().position(is_table)
    }

    /// `.dynstr`, by the larger of the sizes that its section and `DT_STRSZ` give.
    pub(super) fn whole_string_table(&self) -> Range<u64> {
        let table = &self.dynamic.string_table;
        let section_end = self.string_section().map_or(0, |index| self.image.sections[index].bytes().end);
        table.start..table.end.max(section_end)
    }
}

/// Adds `string` to the string table, and returns where in the file the table then starts.
pub fn append_to_strings(old: &Subject, string: &[u8], script: &mut Script) -> Result<u64, Error> {
    let (table, gain) = (old.whole_string_table(), string.len() as u64);
    let blocks = Blocks::of(old)?;
    let mut layout = Layout::of(old);
    if blocks.is_free(&(table.end..table.end + gain)) && has_room_for_run_path(&old.dynamic) {
        layout.resize_string_table(length(&table) + gain);
        script.write(Patch::new(table.end, string), Effect::Unseen);
        write_tables(old, &layout, Effect::Switch, script)?;
        return Ok(table.start);
    }
    let moves = Moves::choose(old, &blocks, gain)?;
    let mut string = string.to_vec();
    string.resize(moves.gain as usize, 0);
    layout.resize_string_table(length(&table) + moves.gain);
    let mut mover = Mover { old, string, moves };
    let start = mover.fill_tail(&mut layout, script)?;
    let slides = mover.switch_to_copies(layout.clone(), script)?;
    mover.settle(slides, layout, script)?;
    Ok(start)
}

/// Turns moves into writes.
struct Mover<'a> {
    old: &'a Subject<'a>,
    string: Vec<u8>,
    moves: Moves,
}

impl Mover<'_> {
    /// Returns where the string table is to start.
    fn fill_tail(&mut self, layout: &mut Layout, script: &mut Script) -> Result<u64, Error> {
        let (table, dynamic) = (self.old.whole_string_table(), &self.old.dynamic);
        let append_string = |tail: &mut Tail, script: &mut Script| {
            script.write(Patch::new(tail.end, &*self.string), Effect::Unseen);
            tail.end += self.string.len() as u64;
        };
        if self.moves.strings == Strings::EndTheTail {
            append_string(&mut self.moves.tail, script);
        }
        let has_own_rule = |block: &Block| {
            encloses(&table, &block.bytes) || encloses(&dynamic.segment.bytes(), &block.bytes)
        };
        let mut leaving: Vec<_> =
            self.moves.leaving.iter().filter(|block| !has_own_rule(block)).cloned().collect();
        self.moves.tail.arrange(&self.old.image, &mut leaving);
        for block in &leaving {
            script.write(copy_to_tail(self.old, block, &mut self.moves.tail, layout)?, Effect::Unseen);
        }
        if self.moves.dynamic_table_moves {
            layout.place_dynamic_table(&mut self.moves.tail, dynamic.entries.len() + 1);
        }
        Ok(match self.moves.strings {
            Strings::EndTheTail => table.start,
            Strings::At(start) => start,
            // The string table comes last, so that the next edit can simply append to it.
            Strings::Leave => {
                let copy = copy_to_tail(self.old, &Block::new(table, 1, true), &mut self.moves.tail, layout)?;
                script.write(copy.clone(), Effect::Unseen);
                append_string(&mut self.moves.tail, script);
                copy.offset
            }
        })
    }

    /// Returns the way from each copy to the table's lasting place.
    fn switch_to_copies(&self, mut interim: Layout, script: &mut Script) -> Result<Vec<Copied>, Error> {
        let machine = self.old.image.machine();
        let (mut tail, mut slides) = (self.moves.tail.clone(), Vec::new());
        for (block, offset) in &self.moves.sliding {
            let copy = copy_to_tail(self.old, block, &mut tail, &mut interim)?;
            slides.push(Copied { offset: *offset, from: block.bytes.clone(), from_in_place: copy.offset });
            script.scaffold(copy, Effect::Unseen);
            if block.bytes == self.old.whole_string_table() {
                tail.end += self.string.len() as u64;
            }
        }
        interim.place_dynamic_table(&mut tail, self.old.dynamic.entries.len());
        if !machine.is_64_bit && tail.end.max(tail.address_of(tail.end)) > u32::MAX.into() {
            return Err(Error::NoRoom("its 32-bit addresses are used up"));
        }
        interim.add_segment(&tail, true);
        if !interim.sections.is_empty() {
            interim.header.sections_offset = tail.end;
        }
        let mut copies = interim.encode_dynamic_table();
        copies.bytes.extend(Section::encode(machine, &interim.sections));
        script.scaffold(copies, Effect::Unseen);
        interim.encode_headers().into_iter().for_each(|patch| script.scaffold(patch, Effect::Switch));
        Ok(slides)
    }

    /// Writes the real tables, and switches back to them.
    fn settle(self, slides: Vec<Copied>, mut layout: Layout, script: &mut Script) -> Result<(), Error> {
        for slide in slides {
            let load = load_of(&self.old.image, &slide.from).expect("only loaded blocks slide");
            layout.follow_move(&slide.from, slide.offset, load.address + (slide.offset - load.offset));
            match self.moves.smaller_hash.as_ref().filter(|hash| hash.replaces == slide.from) {
                Some(hash) => {
                    layout.resize_section(&hash.replaces, hash.bytes.len() as u64);
                    script.write(Patch::new(slide.offset, &*hash.bytes), Effect::Unseen);
                }
                None => script.write(slide, Effect::Unseen),
            }
        }
        if self.moves.keeps_tail(self.old) {
            layout.add_segment(&self.moves.tail, self.moves.dynamic_table_moves);
            script.extend_to(self.moves.tail.end);
        }
        if let Strings::At(start) = self.moves.strings {
            script.write(
                Patch::new(start + length(&self.old.whole_string_table()), self.string),
                Effect::Unseen,
            );
        }
        write_tables(self.old, &layout, Effect::Unseen, script)?;
        layout.encode_headers().into_iter().for_each(|patch| script.write(patch, Effect::Switch));
        // An edit in place has had a temporary header there, and must end with the same bytes as a copy.
        if let Some(room) = self.moves.tail.slot.bytes_taken().filter(|_| !self.moves.keeps_tail(self.old)) {
            script.write(Patch::zeros(room), Effect::Unseen);
        }
        move_symbols(self.old, &layout, script)
    }
}

fn copy_to_tail(old: &Subject, block: &Block, tail: &mut Tail, layout: &mut Layout) -> Result<Copied, Error> {
    let from = old.image.reader.table(block.bytes.start, length(&block.bytes), "a table")?;
    let offset = tail.reserve(block);
    layout.follow_move(&from, offset, tail.address_of(offset));
    Ok(Copied { offset, from_in_place: from.start, from })
}

/// Writes what has changed of the section headers and of the dynamic table.
fn write_tables(old: &Subject, layout: &Layout, effect: Effect, script: &mut Script) -> Result<(), Error> {
    let machine = old.image.machine();
    for (index, (before, now)) in old.image.sections.iter().zip(&layout.sections).enumerate() {
        if before != now {
            let offset = old.image.header.sections_offset + index as u64 * Section::size(machine);
            let [before, now] = [before, now].map(|section| Section::encode(machine, &[*section]));
            script.change(offset, &before, &now, effect);
        }
    }
    let table = layout.encode_dynamic_table();
    let before = if table.offset == old.dynamic.segment.offset {
        old.image.reader.bytes(table.offset, table.bytes.len() as u64, "the dynamic table")?
    } else {
        Vec::new()
    };
    script.change(table.offset, &before, &table.bytes, effect);
    Ok(())
}

/// Lets the debugger's symbols for moved sections, such as `__abi_tag`, follow them. All are local.
/// Linkers also give the first section the symbols for the file header before it, and those stay.
fn move_symbols(old: &Subject, layout: &Layout, script: &mut Script) -> Result<(), Error> {
    let (image, machine) = (&old.image, old.image.machine());
    let Some(table) = image.sections.iter().find(|section| section.kind == elf::SHT_SYMTAB) else {
        return Ok(());
    };
    let locals = u64::from(table.info).min(table.size / Symbol::size(machine));
    let mut left = MAX_MOVED_SYMBOLS;
    image.reader.scan(table.offset, locals, "the symbol table", |offset, mut symbol: Symbol| {
        let index = usize::from(symbol.section);
        if let Some((before, now)) = image.sections.get(index).zip(layout.sections.get(index))
            && before.address != now.address
            && symbol.value >= before.address
            && left > 0
        {
            left -= 1;
            symbol.value = symbol.value.wrapping_add(now.address).wrapping_sub(before.address);
            script.write(Patch::new(offset, Symbol::encode(machine, &[symbol])), Effect::Unseen);
        }
    })
}
