//! Where a new segment lies in the file and in memory.
//!
//! It needs a program header. The choices, best first, are those of [`HeaderSlot`]. The table stays behind
//! the file header if it can: `strip`, old kernels and code that walks its own headers expect it there.

use object::elf;

use super::blocks::{Block, Blocks, is_movable_segment};
use super::{Binary, length};
use crate::elf::{Header, Image, PAGE, Record, Segment};
use crate::{ElfKind, Error};

const LARGEST_PAGE: u64 = 64 << 10;
const MAX_ALIGN: u64 = 1 << 30;
/// No machine has addresses this high, and below it no sum overflows.
const MAX_ADDRESS: u64 = 1 << 60;
/// Padding that is worth a small gain.
const CHEAP_PADDING: u64 = 4 * PAGE;
/// Unused bytes at the start of a segment, where it needs any.
const LEADING_GAP: u64 = 16;
const MAX_CLEARANCE: u64 = 16 << 20;
const MAX_PADDING: u64 = 4 << 30;

#[derive(Debug, Clone, PartialEq)]
pub enum HeaderSlot {
    /// The file ends with its last segment, as after an earlier edit, and that one grows.
    Extend(usize),
    /// A program header that is unused, or that of a note, is replaced.
    Replace(usize),
    /// The table grows, and these tables behind it have to move.
    Grow(Vec<Block>),
    /// The table moves to the start of the new segment.
    Relocate,
}

#[derive(Clone)]
pub struct Placement {
    pub slot: HeaderSlot,
    /// The segment without what this edit adds to it.
    segment: Segment,
    /// Where in the file it ends so far.
    pub end: u64,
}

impl Placement {
    pub fn new(file: &Binary, blocks: &Blocks, holds_dynamic_table: bool) -> Result<Self, Error> {
        let image = &file.image;
        let space = FreeSpace::of(image, clearance(file)?)?;
        let is_program = file.facts.kind == ElfKind::Executable || file.facts.interpreter.is_some();
        // Stripping puts moved program headers where old kernels do not look for them.
        let can_be_stripped = !image.sections.is_empty() && has_table_in_front(image);
        let must_not_relocate = is_program && (can_be_stripped || space.padding() > CHEAP_PADDING);
        // Where a segment has been split, its second half lacks a header too, and only a larger table has two.
        let needs_only_one = image.segments.len() == usize::from(image.header.segment_count);
        let slot = existing_slot(image, holds_dynamic_table)
            .filter(|_| needs_only_one)
            .or_else(|| growth_in_place(image, blocks))
            .or_else(|| note_to_replace(image).filter(|_| must_not_relocate && needs_only_one))
            .unwrap_or(HeaderSlot::Relocate);
        let segment = match slot {
            HeaderSlot::Extend(index) => image.segments[index],
            HeaderSlot::Relocate => space.for_program_headers(image).new_segment(is_program)?,
            _ => space.new_segment(false)?,
        };
        let mut placement = Self { slot, segment, end: segment.bytes().end };
        if placement.slot == HeaderSlot::Relocate {
            let count = image.segments.len() + 1 + usize::from(image.segment(elf::PT_PHDR).is_none());
            placement.end += count as u64 * Segment::size(image.machine());
        }
        Ok(placement)
    }

    /// Puts `tables` in the order in which a new segment is to hold them.
    ///
    /// llvm-strip 15 and older give a segment the alignment of an earlier program header with the same offset. So
    /// a table with such a header does not come first, or if it must, then after a gap. `objcopy --only-keep-debug`
    /// warns of a gap unless notes follow it.
    pub fn arrange(&mut self, image: &Image, tables: &mut [Block]) {
        let earlier = &image.segments[..image.segments.iter().rposition(Segment::is_load).unwrap_or(0)];
        let earlier_header = |table: &Block| {
            earlier.iter().find(|segment| is_movable_segment(segment) && segment.offset == table.bytes.start)
        };
        tables.sort_by_key(|table| earlier_header(table).map(|segment| segment.kind != elf::PT_NOTE));
        if self.end == self.segment.offset
            && tables.first().is_none_or(|first| earlier_header(first).is_some())
        {
            self.end += LEADING_GAP;
        }
    }

    pub fn address_of(&self, offset: u64) -> u64 {
        self.segment.address + (offset - self.segment.offset)
    }

    /// Sets room aside for `block`, aligned as it was, and returns its offset.
    pub fn reserve(&mut self, block: &Block) -> u64 {
        let offset = block.place_from(self.end);
        self.end = offset + length(&block.bytes);
        offset
    }

    /// The segment's program header.
    pub fn segment(&self, is_writable: bool) -> Segment {
        let size = self.end - self.segment.offset;
        let flags = self.segment.flags | if is_writable { elf::PF_W.0 } else { 0 };
        Segment { file_size: size, memory_size: size, flags, ..self.segment }
    }
}

fn existing_slot(image: &Image, must_be_writable: bool) -> Option<HeaderSlot> {
    let (last, load) = image.segments.iter().enumerate().rfind(|(_, segment)| segment.is_load())?;
    let ends_the_file = load.bytes().end == image.reader.size && load.memory_size == load.file_size;
    let is_writable = load.flags == elf::PF_R.0 | elf::PF_W.0;
    let is_highest = image
        .loads()
        .all(|other| other == load || other.address.saturating_add(other.memory_size) <= load.address);
    if ends_the_file && is_highest && (is_writable || (load.flags == elf::PF_R.0 && !must_be_writable)) {
        return Some(HeaderSlot::Extend(last));
    }
    image.segments.iter().position(|segment| segment.kind == elf::PT_NULL).map(HeaderSlot::Replace)
}

fn growth_in_place(image: &Image, blocks: &Blocks) -> Option<HeaderSlot> {
    let [_, table, _] = has_table_in_front(image).then(|| image.header_tables())?;
    let end_with = |more| table.start + (image.segments.len() as u64 + more) * Segment::size(image.machine());
    // patchelf adds up to two more headers, and overwrites what lies behind the table if an earlier section has left
    // for the end of the file. It takes no file without sections.
    let most = if image.sections.is_empty() { 1 } else { 3 };
    (1..=most).rev().find_map(|more| blocks.in_the_way(&(table.end..end_with(more)))).map(HeaderSlot::Grow)
}

/// Only next to the file header can the table and its count change in one write.
fn has_table_in_front(image: &Image) -> bool {
    image.header.segments_offset == Header::size(image.machine())
}

/// A program runs without a `PT_NOTE`, and tools find the notes through their sections. The best one
/// to lose is one that only repeats `PT_GNU_PROPERTY`, and without sections it is the only one.
fn note_to_replace(image: &Image) -> Option<HeaderSlot> {
    let properties = image.segment(elf::PT_GNU_PROPERTY).map(Segment::bytes);
    let is_repeat = |note: &Segment| Some(note.bytes()) == properties;
    let is_dispensable = |segment: &Segment| {
        segment.kind == elf::PT_NOTE && (is_repeat(segment) || !image.sections.is_empty())
    };
    let notes = image.segments.iter().enumerate().filter(|(_, segment)| is_dispensable(segment));
    notes.max_by_key(|(_, note)| is_repeat(note)).map(|(index, _)| HeaderSlot::Replace(index))
}

/// The addresses to leave unused below a new segment. eu-elflint takes a relocation to be as long as its
/// symbol, and would report one that reached a read-only segment that way.
fn clearance(file: &Binary) -> Result<u64, Error> {
    let mut largest = 0;
    file.dynamic.scan_symbols(&file.image, |symbol| largest = largest.max(symbol.size))?;
    Ok(largest.min(MAX_CLEARANCE) + 1)
}

/// Where the unused offsets and addresses begin.
#[derive(Clone, Copy)]
struct FreeSpace {
    offset: u64,
    address: u64,
    align: u64,
    /// The address of the file's first byte.
    base: u64,
}

impl FreeSpace {
    fn of(image: &Image, clearance: u64) -> Result<Self, Error> {
        let (mut end, mut align) = (0, PAGE);
        for load in image.loads() {
            let load_end = load.address.saturating_add(load.memory_size.max(load.file_size));
            if load_end > MAX_ADDRESS || load.offset > MAX_ADDRESS {
                return Err(Error::Malformed("a segment has an impossible address"));
            }
            if load.align > MAX_ALIGN || load.align.count_ones() > 1 {
                return Err(Error::Malformed("a segment has an impossible alignment"));
            }
            (end, align) = (load_end.max(end), align.max(load.align));
        }
        let offset = image.reader.size.next_multiple_of(16);
        Ok(Self { offset, address: (end + clearance).next_multiple_of(align), align, base: image.base() })
    }

    /// GNU strip puts a segment that starts with the program headers right behind the one before it, and
    /// lowers its address to match. So it starts at that very place in a page, with a page to spare below.
    fn for_program_headers(self, image: &Image) -> Self {
        let page = self.align.min(LARGEST_PAGE);
        let place = image.loads().last().map_or(0, |last| last.bytes().end).next_multiple_of(8) % page;
        let offset = self.offset + place.wrapping_sub(self.offset) % page;
        Self { offset, address: self.address + self.align + place, ..self }
    }

    /// How much the file has to grow for a new segment's address to be the base plus its offset.
    fn padding(self) -> u64 {
        self.address.wrapping_sub(self.base).saturating_sub(self.offset)
    }

    /// Linux before 5.18 assumes of a program's headers, and `ldconfig` before 2.31 of the string table,
    /// that their address is the base plus their offset. That is kept wherever it is cheap or `required`.
    fn new_segment(self, required: bool) -> Result<Segment, Error> {
        let matching_offset = self.offset.saturating_add(self.padding());
        let address_gap = self.base.wrapping_add(matching_offset).wrapping_sub(self.address);
        let is_cheap = self.padding() <= CHEAP_PADDING && address_gap <= MAX_ALIGN;
        let (offset, address, align) = if is_cheap && self.base.is_multiple_of(self.align) {
            (matching_offset, self.address + address_gap, self.align)
        } else if !required {
            (self.offset, self.address - self.address % self.align + self.offset % self.align, self.align)
        } else if self.padding() <= MAX_PADDING && address_gap <= MAX_ADDRESS {
            let base_align = 1 << (self.base | self.align).trailing_zeros();
            (matching_offset, self.address + address_gap, base_align)
        } else {
            return Err(Error::NoRoom("the program headers cannot grow, and .bss is too large to skip"));
        };
        let flags = elf::PF_R.0;
        Ok(Segment {
            kind: elf::PT_LOAD,
            flags,
            offset,
            address,
            physical_address: address,
            align,
            ..Segment::default()
        })
    }
}
