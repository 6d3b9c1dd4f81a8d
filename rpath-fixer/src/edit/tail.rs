//! The loaded segment at the end of the file, which takes whatever has to move.
//!
//! It needs a program header. The choices, best first, are those of [`Slot`]. The table stays behind
//! the file header if it can: `strip`, old kernels and code that walks its own headers expect it there.

use object::elf;

use super::Subject;
use super::blocks::{Block, Blocks};
use super::script::PAGE;
use crate::elf::{Header, Image, Record, Segment};
use crate::{ElfKind, Error};

const LARGEST_PAGE: u64 = 64 << 10;
const MAX_ALIGN: u64 = 1 << 30;
/// No machine has addresses this high, and below it no sum overflows.
const MAX_ADDRESS: u64 = 1 << 60;
/// Padding that is worth a small gain.
const CHEAP_PADDING: u64 = 4 * PAGE;
const MAX_PADDING: u64 = 4 << 30;

#[derive(Debug, Clone, PartialEq)]
pub enum Slot {
    /// The file ends with its last segment, as after an earlier edit, and that one grows.
    Extend(usize),
    /// A program header that is unused, or that of a note, gives way.
    Replace(usize),
    /// The table grows by one, and these blocks make room.
    Grow(Vec<Block>),
    /// The table moves to the start of the new segment.
    Relocate,
}

pub struct Tail {
    pub slot: Slot,
    /// The segment without what this edit adds to it.
    segment: Segment,
    /// What this edit adds.
    pub bytes: Vec<u8>,
}

impl Tail {
    pub fn new(file: &Subject, blocks: &Blocks, holds_dynamic_table: bool) -> Result<Self, Error> {
        let image = &file.image;
        let space = Space::of(image)?;
        let is_program = file.facts.kind == ElfKind::Executable || file.facts.interpreter.is_some();
        let slot = choose_slot(image, blocks, holds_dynamic_table)
            .or_else(|| note_to_replace(image).filter(|_| is_program && space.padding() > LARGEST_PAGE))
            .unwrap_or(Slot::Relocate);
        let segment = match slot {
            Slot::Extend(index) => image.segments[index],
            Slot::Relocate => space.for_program_headers(image).new_segment(is_program)?,
            _ => space.new_segment(false)?,
        };
        let mut tail = Self { slot, segment, bytes: Vec::new() };
        if tail.slot == Slot::Relocate {
            tail.bytes.resize((image.segments.len() + 1) * Segment::size(image.machine()) as usize, 0);
        }
        Ok(tail)
    }

    /// Where in the file this edit's bytes start.
    pub fn start(&self) -> u64 {
        self.segment.bytes().end
    }

    pub fn end(&self) -> u64 {
        self.start() + self.bytes.len() as u64
    }

    pub fn address_of(&self, offset: u64) -> u64 {
        self.segment.address + (offset - self.segment.offset)
    }

    /// Adds the contents of `block`, aligned as they were, and returns their new offset.
    pub fn push(&mut self, block: &Block, contents: &[u8]) -> u64 {
        let offset = self.end().next_multiple_of(block.align) + block.bytes.start % block.align;
        self.bytes.resize((offset - self.start()) as usize, 0);
        self.bytes.extend_from_slice(contents);
        offset
    }

    /// The segment's program header, if it reaches to `end` in the file.
    pub fn segment(&self, end: u64, is_writable: bool) -> Segment {
        let size = end - self.segment.offset;
        let flags = self.segment.flags | if is_writable { elf::PF_W.0 } else { 0 };
        Segment { file_size: size, memory_size: size, flags, ..self.segment }
    }
}

fn choose_slot(image: &Image, blocks: &Blocks, must_be_writable: bool) -> Option<Slot> {
    let (last, load) = image.segments.iter().enumerate().rfind(|(_, segment)| segment.is_load())?;
    let ends_the_file = load.bytes().end == image.reader.size && load.memory_size == load.file_size;
    let is_writable = load.flags == elf::PF_R.0 | elf::PF_W.0;
    if ends_the_file && (is_writable || (load.flags == elf::PF_R.0 && !must_be_writable)) {
        return Some(Slot::Extend(last));
    }
    if let Some(unused) = image.segments.iter().position(|segment| segment.kind == elf::PT_NULL) {
        return Some(Slot::Replace(unused));
    }
    // The table and its count must change in one write, so it grows only next to the file header.
    let size = Segment::size(image.machine());
    let table = Some(image.header.segments_offset).filter(|&it| it == Header::size(image.machine()))?;
    blocks.in_the_way(table + image.segments.len() as u64 * size, size).map(Slot::Grow)
}

/// The loader runs a program without its `PT_NOTE`, and tools find the notes through their sections.
fn note_to_replace(image: &Image) -> Option<Slot> {
    image.segments.iter().rposition(|segment| segment.kind == elf::PT_NOTE).map(Slot::Replace)
}

/// Where the unused offsets and addresses begin.
#[derive(Clone, Copy)]
struct Space {
    offset: u64,
    address: u64,
    align: u64,
    /// The address of the file's first byte.
    base: u64,
}

impl Space {
    fn of(image: &Image) -> Result<Self, Error> {
        let (mut end, mut align) = (0, PAGE);
        for load in image.loads() {
            let load_end = load.address.saturating_add(load.memory_size.max(load.file_size));
            if load.address < end || load_end > MAX_ADDRESS || load.offset > MAX_ADDRESS {
                return Err(Error::Malformed("its segments overlap or are out of order"));
            }
            if load.align > MAX_ALIGN || load.align.count_ones() > 1 {
                return Err(Error::Malformed("a segment has an impossible alignment"));
            }
            (end, align) = (load_end, align.max(load.align));
        }
        let offset = image.reader.size.next_multiple_of(16);
        Ok(Self { offset, address: end.next_multiple_of(align), align, base: image.base() })
    }

    /// glibc takes a library's program headers from the first segment whose pages hold them, and in the
    /// last page of the data they would be zeroed as `.bss`.
    fn for_program_headers(self, image: &Image) -> Self {
        let loaded_end = image.loads().map(|load| load.bytes().end).max().unwrap_or(0);
        let offset = self.offset.max(loaded_end.next_multiple_of(self.align.min(LARGEST_PAGE)));
        Self { offset: offset.next_multiple_of(PAGE), ..self }
    }

    /// How much the file has to grow for a new segment's address to be the base plus its offset.
    fn padding(self) -> u64 {
        self.address.wrapping_sub(self.base).saturating_sub(self.offset)
    }

    /// Linux before 5.18 assumes of a program's headers, and `ldconfig` before 2.31 of the string table,
    /// that their address is the base plus their offset. That is kept wherever it is cheap or `required`.
    fn new_segment(self, required: bool) -> Result<Segment, Error> {
        let in_step = self.offset.saturating_add(self.padding());
        let address_gap = self.base.wrapping_add(in_step).wrapping_sub(self.address);
        let is_cheap = self.padding() <= CHEAP_PADDING && address_gap <= MAX_ALIGN;
        let (offset, address, align) = if is_cheap && self.base.is_multiple_of(self.align) {
            (in_step, self.address + address_gap, self.align)
        } else if !required {
            (self.offset, self.address + self.offset % self.align, self.align)
        } else if self.padding() <= MAX_PADDING && address_gap <= MAX_ADDRESS {
            let base_align = 1 << (self.base | self.align).trailing_zeros();
            (in_step, self.address + address_gap, base_align)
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
