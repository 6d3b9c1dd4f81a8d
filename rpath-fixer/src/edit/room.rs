//! Makes the string table longer, and room for one more dynamic entry. The run path stays the old one.
//!
//! Moving a table changes the program headers, the section headers and the dynamic table, which no single
//! write can do. So an edit in place first switches the file over to temporary copies of the latter two and
//! of the tables that slide, then changes the real ones at leisure, and switches back.

use std::ops::Range;

use object::elf;

use super::blocks::{Block, Blocks, load_of};
use super::layout::{Layout, has_room_for_run_path};
use super::script::{Effect, PAGE, Script};
use super::shuffle::{Demands, Move, shuffle};
use super::tail::{Slot, Tail};
use super::{Patch, Subject, encloses, length, overlap};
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
    let mut layout = Layout::of(old);
    layout.resize_string_table(length(&table) + string.len() as u64);

    let neighbours = blocks.in_the_way(table.end, string.len() as u64);
    if neighbours.as_ref().is_some_and(Vec::is_empty) && has_room_for_run_path(&old.dynamic) {
        script.write(Patch::new(table.end, string), Effect::Unseen);
        write_tables(old, &layout, Effect::Switch, script)?;
    } else {
        let mut moves = Moves::new(old, string, &blocks, neighbours)?;
        moves.fill_tail(&mut layout, script)?;
        moves.switch_to_copies(layout.clone(), script)?;
        moves.settle(layout, script)?;
    }
    Ok(length(&table))
}

#[derive(Clone, Copy, PartialEq)]
enum Strings {
    /// The table ends the file, and grows there.
    EndTheTail,
    Leave,
    /// It stays among its neighbours, and starts here.
    At(u64),
}

struct Moves<'a> {
    old: &'a Subject<'a>,
    string: &'a [u8],
    tail: Tail,
    leaving: Vec<Block>,
    /// Each with its new offset.
    sliding: Vec<(Block, u64)>,
    strings: Strings,
    dynamic_table_moves: bool,
}

impl<'a> Moves<'a> {
    /// `neighbours` are what is in the way of `string`, if all of that can move.
    fn new(
        old: &'a Subject,
        string: &'a [u8],
        blocks: &Blocks,
        neighbours: Option<Vec<Block>>,
    ) -> Result<Self, Error> {
        let (table, dynamic) = (old.whole_string_table(), old.dynamic.segment.bytes());
        let may_stay = blocks.movable().any(|(block, _)| block.bytes == table)
            && (length(&table) > SMALL_TABLE || neighbours.as_ref().is_some_and(Vec::is_empty));
        let blocks_strings =
            may_stay && neighbours.iter().flatten().any(|block| overlap(&block.bytes, &dynamic));
        let must_write = blocks_strings || !has_room_for_run_path(&old.dynamic);
        let tail = Tail::new(old, blocks, must_write)?;
        let is_extended = matches!(tail.slot, Slot::Extend(_));
        let header = if let Slot::Grow(header) = &tail.slot { Some(header.clone()) } else { None };
        let blocks_header = blocks.movable().any(|(block, _)| {
            overlap(&block.bytes, &dynamic)
                && header.as_ref().is_some_and(|header| overlap(&block.bytes, header))
        });
        let mut strings = match (is_extended && table.end == tail.end, may_stay) {
            (true, _) => Strings::EndTheTail,
            (false, true) => Strings::At(table.start),
            (false, false) => Strings::Leave,
        };
        let must_leave = [(blocks_strings || blocks_header, &dynamic), (strings == Strings::Leave, &table)];
        let demands = Demands {
            header,
            strings: matches!(strings, Strings::At(_)).then(|| (table.clone(), string.len() as u64)),
            leaving: must_leave
                .into_iter()
                .filter(|&(must, _)| must)
                .map(|(_, table)| table.clone())
                .collect(),
            anchored: dynamic,
            one_must_leave: !(is_extended || must_write || strings == Strings::Leave),
        };

        let (mut leaving, mut sliding) = (Vec::new(), Vec::new());
        for Move { block, slides_to } in shuffle(blocks, &demands) {
            if block.bytes == table {
                strings = slides_to.map_or(Strings::Leave, Strings::At);
            }
            match slides_to {
                Some(offset) => sliding.push((block, offset)),
                None => leaving.push(block),
            }
        }
        let dynamic_table_moves = must_write || blocks_header;
        Ok(Self { old, string, tail, leaving, sliding, strings, dynamic_table_moves })
    }

    fn fill_tail(&mut self, layout: &mut Layout, script: &mut Script) -> Result<(), Error> {
        let (table, dynamic) = (self.old.whole_string_table(), &self.old.dynamic);
        let append_string = |tail: &mut Tail, script: &mut Script| {
            script.write(Patch::new(tail.end, self.string), Effect::Unseen);
            tail.end += self.string.len() as u64;
        };
        if self.strings == Strings::EndTheTail {
            append_string(&mut self.tail, script);
        }
        for block in &self.leaving {
            if !encloses(&table, &block.bytes) && !encloses(&dynamic.segment.bytes(), &block.bytes) {
                script.write(copy_to_tail(self.old, block, &mut self.tail, layout)?, Effect::Unseen);
            }
        }
        if self.dynamic_table_moves {
            layout.place_dynamic_table(&mut self.tail, dynamic.entries.len() + 1);
        }
        // The string table comes last, so that the next edit can simply append to it.
        if self.strings == Strings::Leave {
            let block = Block::new(table, 1, true);
            script.write(copy_to_tail(self.old, &block, &mut self.tail, layout)?, Effect::Unseen);
            append_string(&mut self.tail, script);
        }
        Ok(())
    }

    fn switch_to_copies(&self, mut interim: Layout, script: &mut Script) -> Result<(), Error> {
        let machine = self.old.image.machine();
        let mut tail = self.tail.clone();
        for (block, _) in &self.sliding {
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
        for (block, offset) in &self.sliding {
            let load = load_of(&self.old.image, &block.bytes).expect("only loaded blocks slide");
            layout.follow_move(&block.bytes, *offset, load.address + (offset - load.offset));
            script.write(copy(self.old, block, *offset)?, Effect::Unseen);
        }
        if let Strings::At(start) = self.strings {
            script.write(
                Patch::new(start + length(&self.old.whole_string_table()), self.string),
                Effect::Unseen,
            );
        }
        layout.add_segment(&self.tail, self.dynamic_table_moves);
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
            script.write(Patch::new(offset, Symbol::encode(machine, &[symbol])), Effect::Unseen);
        }
    })
}
