//! Makes the string table longer, and room for one more dynamic entry. The run path stays the old one.
//!
//! Moving a table changes the program headers, the section headers and the dynamic table, which no single
//! write can do. So an edit in place first switches the file over to temporary copies of the latter two and
//! of the tables that slide, then changes the real ones at leisure, and switches back.

use std::ops::Range;

use object::elf;

use super::blocks::{Block, Blocks, load_of};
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

/// Adds `string` to the string table, and returns its index.
pub fn append_string(old: &Subject, string: &[u8], script: &mut Script) -> Result<u64, Error> {
    let (table, gain) = (old.whole_string_table(), string.len() as u64);
    let blocks = Blocks::of(old)?;
    let mut layout = Layout::of(old);
    layout.resize_string_table(length(&table) + gain);

    if blocks.is_free(&(table.end..table.end + gain)) && has_room_for_run_path(&old.dynamic) {
        script.write(Patch::new(table.end, string), Effect::Unseen);
        write_tables(old, &layout, Effect::Switch, script)?;
    } else {
        let mut mover = Mover { old, string, moves: Moves::choose(old, &blocks, gain)? };
        mover.fill_tail(&mut layout, script)?;
        mover.switch_to_copies(layout.clone(), script)?;
        mover.settle(layout, script)?;
    }
    Ok(length(&table))
}

/// Turns moves into writes.
struct Mover<'a> {
    old: &'a Subject<'a>,
    string: &'a [u8],
    moves: Moves,
}

impl Mover<'_> {
    fn fill_tail(&mut self, layout: &mut Layout, script: &mut Script) -> Result<(), Error> {
        let (table, dynamic) = (self.old.whole_string_table(), &self.old.dynamic);
        let append_string = |tail: &mut Tail, script: &mut Script| {
            script.write(Patch::new(tail.end, self.string), Effect::Unseen);
            tail.end += self.string.len() as u64;
        };
        if self.moves.strings == Strings::EndTheTail {
            append_string(&mut self.moves.tail, script);
        }
        for block in &self.moves.leaving {
            if !encloses(&table, &block.bytes) && !encloses(&dynamic.segment.bytes(), &block.bytes) {
                script.write(copy_to_tail(self.old, block, &mut self.moves.tail, layout)?, Effect::Unseen);
            }
        }
        if self.moves.dynamic_table_moves {
            layout.place_dynamic_table(&mut self.moves.tail, dynamic.entries.len() + 1);
        }
        // The string table comes last, so that the next edit can simply append to it.
        if self.moves.strings == Strings::Leave {
            let block = Block::new(table, 1, true);
            script.write(copy_to_tail(self.old, &block, &mut self.moves.tail, layout)?, Effect::Unseen);
            append_string(&mut self.moves.tail, script);
        }
        Ok(())
    }

    fn switch_to_copies(&self, mut interim: Layout, script: &mut Script) -> Result<(), Error> {
        let machine = self.old.image.machine();
        let mut tail = self.moves.tail.clone();
        for (block, _) in &self.moves.sliding {
            script.scaffold(copy_to_tail(self.old, block, &mut tail, &mut interim)?, Effect::Unseen);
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
        Ok(())
    }

    /// Writes the real tables, and switches back to them.
    fn settle(self, mut layout: Layout, script: &mut Script) -> Result<(), Error> {
        for (block, offset) in &self.moves.sliding {
            let load = load_of(&self.old.image, &block.bytes).expect("only loaded blocks slide");
            layout.follow_move(&block.bytes, *offset, load.address + (offset - load.offset));
            script.write(copy(self.old, block, *offset)?, Effect::Unseen);
        }
        if let Strings::At(start) = self.moves.strings {
            script.write(
                Patch::new(start + length(&self.old.whole_string_table()), self.string),
                Effect::Unseen,
            );
        }
        layout.add_segment(&self.moves.tail, self.moves.dynamic_table_moves);
        write_tables(self.old, &layout, Effect::Unseen, script)?;
        layout.encode_headers().into_iter().for_each(|patch| script.write(patch, Effect::Switch));
        move_symbols(self.old, &layout, script)
    }
}

fn copy(old: &Subject, block: &Block, offset: u64) -> Result<Patch, Error> {
    let bytes = old.image.reader.bytes(block.bytes.start, length(&block.bytes), "a table")?;
    Ok(Patch { offset, bytes, copied_from: Some(block.bytes.start) })
}

fn copy_to_tail(old: &Subject, block: &Block, tail: &mut Tail, layout: &mut Layout) -> Result<Patch, Error> {
    let offset = tail.reserve(block);
    layout.follow_move(&block.bytes, offset, tail.address_of(offset));
    copy(old, block, offset)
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
