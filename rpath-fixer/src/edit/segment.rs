//! Adds a loaded segment to the end of a file, and moves the loader's tables into it.
//!
//! Moving a table changes the program headers, the section headers and the dynamic table, which no single
//! write can do. So an edit in place first switches the file over to temporary copies of the latter two,
//! then changes the real ones, and switches back.

use object::elf;

use super::blocks::{Block, Blocks};
use super::layout::Layout;
use super::placement::{HeaderSlot, Placement};
use super::script::{Content, Effect, Script};
use super::{Binary, Patch, encloses, length, overlap};
use crate::Error;
use crate::elf::{Record, Section, Symbol};

/// The tables that move have a symbol or two each, such as `_DYNAMIC`.
const MAX_MOVED_SYMBOLS: usize = 256;

/// Begin it, fill it, and finish it. Until then the script writes only past the end of the file.
pub struct NewSegment<'a> {
    old: &'a Binary<'a>,
    script: &'a mut Script,
    placement: Placement,
    /// The headers as they will be.
    pub layout: Layout<'a>,
    holds_dynamic_table: bool,
}

impl<'a> NewSegment<'a> {
    /// Finds a program header for the segment, and moves the tables whose place that header takes, except for
    /// `moved_by_caller`. With `grows_dynamic_table`, the dynamic table moves too, and gets one spare entry.
    pub fn begin(
        old: &'a Binary,
        moved_by_caller: &[&Block],
        grows_dynamic_table: bool,
        script: &'a mut Script,
    ) -> Result<Self, Error> {
        if old.image.has_appended_data()? {
            return Err(Error::AppendedData);
        }
        let mut placement = Placement::new(old, &Blocks::of(old)?, grows_dynamic_table)?;
        let mut displaced =
            if let HeaderSlot::Grow(blocks) = &placement.slot { blocks.clone() } else { Vec::new() };
        let dynamic = old.dynamic.segment.bytes();
        let holds_dynamic_table =
            grows_dynamic_table || displaced.iter().any(|block| overlap(&block.bytes, &dynamic));
        for bytes in moved_by_caller.iter().map(|table| &table.bytes).chain([&dynamic]) {
            displaced.retain(|block| !encloses(bytes, &block.bytes));
        }
        placement.arrange(&old.image, &mut displaced);

        let mut segment = Self { old, script, placement, layout: Layout::of(old), holds_dynamic_table };
        for block in &displaced {
            segment.copy(block)?;
        }
        if holds_dynamic_table {
            segment.layout.place_dynamic_table(&mut segment.placement, old.dynamic.entries.len() + 1);
        }
        Ok(segment)
    }

    /// Makes `table` the last thing in the segment, where it can grow.
    pub fn move_to_end(&mut self, table: &Block) -> Result<(), Error> {
        let is_there =
            matches!(self.placement.slot, HeaderSlot::Extend(_)) && table.bytes.end == self.placement.end;
        if is_there { Ok(()) } else { self.copy(table) }
    }

    /// Returns the address of `bytes`.
    pub fn append(&mut self, bytes: &[u8]) -> u64 {
        let offset = self.placement.end;
        self.script.write(Patch::new(offset, bytes), Effect::Unreferenced);
        self.placement.end += bytes.len() as u64;
        self.placement.address_of(offset)
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.switch_to_temporary_tables()?;
        self.layout.add_segment(&self.placement, self.holds_dynamic_table);
        self.write_section_headers();
        self.script.write(self.layout.encode_dynamic_table(), Effect::Unreferenced);
        for patch in self.layout.encode_headers() {
            self.script.write(patch, Effect::Switch);
        }
        self.move_symbols()
    }

    fn copy(&mut self, block: &Block) -> Result<(), Error> {
        let from = self.old.image.reader.table(block.bytes.start, length(&block.bytes), "a table")?;
        let offset = self.placement.reserve(block);
        self.layout.follow_move(&from, offset, self.placement.address_of(offset));
        self.script.write(Content::Copied { offset, from }, Effect::Unreferenced);
        Ok(())
    }

    fn switch_to_temporary_tables(&mut self) -> Result<(), Error> {
        let machine = self.old.image.machine();
        let (mut placement, mut temporary) = (self.placement.clone(), self.layout.clone());
        temporary.place_dynamic_table(&mut placement, self.old.dynamic.entries.len());
        if !machine.is_64_bit && placement.end.max(placement.address_of(placement.end)) > u32::MAX.into() {
            return Err(Error::NoRoom("its 32-bit addresses are used up"));
        }
        temporary.add_segment(&placement, true);
        if !temporary.sections.is_empty() {
            temporary.header.sections_offset = placement.end;
        }
        let mut copies = temporary.encode_dynamic_table();
        copies.bytes.extend(Section::encode(machine, &temporary.sections));
        self.script.write_temporary(copies, Effect::Unreferenced);
        for patch in temporary.encode_headers() {
            self.script.write_temporary(patch, Effect::Switch);
        }
        Ok(())
    }

    fn write_section_headers(&mut self) {
        let (image, machine) = (&self.old.image, self.old.image.machine());
        for (index, (before, now)) in image.sections.iter().zip(&self.layout.sections).enumerate() {
            if before != now {
                let offset = image.header.sections_offset + index as u64 * Section::size(machine);
                self.script
                    .write(Patch::new(offset, Section::encode(machine, &[*now])), Effect::Unreferenced);
            }
        }
    }

    /// Lets the debugger's symbols for moved sections, such as `__abi_tag`, follow them. All are local.
    /// Linkers also give the first section the symbols for the file header before it, and those stay.
    fn move_symbols(&mut self) -> Result<(), Error> {
        let (image, machine) = (&self.old.image, self.old.image.machine());
        let Some(table) = image.sections.iter().find(|section| section.kind == elf::SHT_SYMTAB) else {
            return Ok(());
        };
        let locals = u64::from(table.info).min(table.size / Symbol::size(machine));
        let mut left = MAX_MOVED_SYMBOLS;
        image.reader.scan(table.offset, locals, "the symbol table", |offset, mut symbol: Symbol| {
            let index = usize::from(symbol.section);
            if let Some((before, now)) = image.sections.get(index).zip(self.layout.sections.get(index))
                && before.address != now.address
                && symbol.value >= before.address
                && left > 0
            {
                left -= 1;
                symbol.value = symbol.value.wrapping_add(now.address).wrapping_sub(before.address);
                self.script
                    .write(Patch::new(offset, Symbol::encode(machine, &[symbol])), Effect::Unreferenced);
            }
        })
    }
}
