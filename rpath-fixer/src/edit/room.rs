//! Makes the string table longer, and room for one more dynamic entry. The run path stays the old one.
//!
//! The string table grows where it is if what follows it is smaller than itself and can move away;
//! otherwise the table moves. A move changes the program headers, the section headers and the dynamic
//! table, which no single write can do. So an edit in place first switches the file over to temporary
//! copies of the latter two, then changes the real ones at leisure, and switches back.

use std::ops::Range;

use object::elf;

use super::blocks::{Block, Blocks};
use super::layout::{Layout, has_room_for_run_path};
use super::script::{Effect, PAGE, Script};
use super::tail::{Slot, Tail};
use super::{Subject, encloses, length, overlap};
use crate::Error;
use crate::elf::{Record, Section, Symbol};

/// A string table up to this size moves rather than disturb its neighbours.
const SMALL_TABLE: u64 = 2 * PAGE;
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
    fn whole_string_table(&self) -> Range<u64> {
        let table = &self.dynamic.string_table;
        let section_end = self.string_section().map_or(0, |index| self.image.sections[index].bytes().end);
        table.start..table.end.max(section_end)
    }
}

/// Adds `string` to the string table, and returns its index.
pub fn append_string(old: &Subject, string: &[u8], script: &mut Script) -> Result<u64, Error> {
    let table = old.whole_string_table();
    let blocks = Blocks::of(old)?;
    let neighbours = blocks.in_the_way(table.end, string.len() as u64).filter(|neighbours| {
        let size: u64 = neighbours.iter().map(|block| length(&block.bytes)).sum();
        size == 0 || (length(&table) > SMALL_TABLE && size < length(&table))
    });
    let mut layout = Layout::of(old);
    layout.resize_string_table(length(&table) + string.len() as u64);

    if neighbours.as_ref().is_some_and(Vec::is_empty) && has_room_for_run_path(&old.dynamic) {
        script.write(table.end, string.to_vec(), Effect::Unseen);
        write_tables(old, &layout, Effect::Switch, script)?;
    } else {
        let mut moves = Moves::new(old, &blocks, layout, neighbours)?;
        let string_offset = moves.fill_tail(string)?;
        moves.write(string_offset.map(|offset| (offset, string)), script)?;
    }
    Ok(length(&table))
}

struct Moves<'a> {
    old: &'a Subject<'a>,
    layout: Layout<'a>,
    tail: Tail,
    /// What gives way to the program headers and to the string table.
    displaced: Vec<Block>,
    strings_stay: bool,
    dynamic_table_moves: bool,
}

impl<'a> Moves<'a> {
    /// `neighbours` are those that give way to the string table, or `None` if that is to move.
    fn new(
        old: &'a Subject,
        blocks: &Blocks,
        layout: Layout<'a>,
        neighbours: Option<Vec<Block>>,
    ) -> Result<Self, Error> {
        let holds =
            |blocks: &[Block], table: Range<u64>| blocks.iter().any(|block| overlap(&block.bytes, &table));
        let must_write = !has_room_for_run_path(&old.dynamic)
            || neighbours.as_ref().is_some_and(|blocks| holds(blocks, old.dynamic.segment.bytes()));
        let tail = Tail::new(old, blocks, must_write)?;
        let mut displaced = if let Slot::Grow(blocks) = &tail.slot { blocks.clone() } else { Vec::new() };
        let neighbours = neighbours.filter(|_| !holds(&displaced, old.whole_string_table()));
        let strings_stay = neighbours.is_some();
        displaced.extend(neighbours.into_iter().flatten());
        let dynamic_table_moves = must_write || holds(&displaced, old.dynamic.segment.bytes());
        Ok(Self { old, layout, tail, displaced, strings_stay, dynamic_table_moves })
    }

    /// Returns where `string` has yet to be written, if it is not in the tail.
    fn fill_tail(&mut self, string: &[u8]) -> Result<Option<u64>, Error> {
        let (table, dynamic) = (self.old.whole_string_table(), &self.old.dynamic);
        let ends_the_tail = matches!(self.tail.slot, Slot::Extend(_)) && table.end == self.tail.offset();
        if ends_the_tail {
            self.tail.bytes.extend(string);
        }
        for block in std::mem::take(&mut self.displaced) {
            if !encloses(&table, &block.bytes) && !encloses(&dynamic.segment.bytes(), &block.bytes) {
                self.copy_to_tail(&block)?;
            }
        }
        if self.dynamic_table_moves {
            let offset = self.tail.end().next_multiple_of(16);
            let capacity = dynamic.entries.len() + 1;
            let end = self.layout.place_dynamic_table(offset, self.tail.address_of(offset), capacity);
            self.tail.bytes.resize((end - self.tail.offset()) as usize, 0);
        }
        // The string table comes last, so that the next edit can simply append to it.
        if !ends_the_tail && !self.strings_stay {
            self.copy_to_tail(&Block::new(table.clone(), 1, true))?;
            self.tail.bytes.extend(string);
        }
        Ok(self.strings_stay.then_some(table.end))
    }

    fn copy_to_tail(&mut self, block: &Block) -> Result<(), Error> {
        let contents = self.old.image.reader.bytes(block.bytes.start, length(&block.bytes), "a table")?;
        let offset = self.tail.push(block, &contents);
        self.layout.follow_move(&block.bytes, offset, self.tail.address_of(offset));
        Ok(())
    }

    fn write(mut self, string: Option<(u64, &[u8])>, script: &mut Script) -> Result<(), Error> {
        let machine = self.old.image.machine();
        let mut interim = self.layout.clone();
        let offset = self.tail.end().next_multiple_of(16);
        let end =
            interim.place_dynamic_table(offset, self.tail.address_of(offset), self.old.dynamic.entries.len());
        if !machine.is_64_bit && end.max(self.tail.address_of(end)) > u32::MAX.into() {
            return Err(Error::NoRoom("its 32-bit addresses are used up"));
        }
        interim.add_segment(&self.tail, self.tail.segment(end, true));
        if !interim.sections.is_empty() {
            interim.header.sections_offset = end;
        }
        self.layout.add_segment(&self.tail, self.tail.segment(self.tail.end(), self.dynamic_table_moves));

        script.write(self.tail.offset(), std::mem::take(&mut self.tail.bytes), Effect::Unseen);
        let copies = [interim.encode_dynamic_table().bytes, Section::encode(machine, &interim.sections)];
        script.scaffold(offset, copies.concat(), Effect::Unseen);
        for patch in interim.encode_headers() {
            script.scaffold(patch.offset, patch.bytes, Effect::Switch);
        }
        if let Some((offset, string)) = string {
            script.write(offset, string.to_vec(), Effect::Unseen);
        }
        write_tables(self.old, &self.layout, Effect::Unseen, script)?;
        for patch in self.layout.encode_headers() {
            script.write(patch.offset, patch.bytes, Effect::Switch);
        }
        move_symbols(self.old, &self.layout, script)
    }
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
            && left > 0
        {
            left -= 1;
            symbol.value = symbol.value.wrapping_add(now.address).wrapping_sub(before.address);
            script.write(offset, Symbol::encode(machine, &[symbol]), Effect::Unseen);
        }
    })
}
