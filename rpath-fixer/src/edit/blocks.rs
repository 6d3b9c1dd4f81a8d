//! What lies where in a file, and whether it may move.
//!
//! Only what the loader finds through a program header or a dynamic entry may move, because those can be
//! pointed at the new place. Things that overlap, such as notes under one `PT_NOTE`, move as one block.

use std::ops::Range;

use object::elf::{self, DynamicTag, SectionType};

use super::{Binary, encloses, overlap};
use crate::Error;
use crate::elf::{Image, Section, Segment};

/// No table needs more alignment than this.
const MAX_ALIGN: u64 = 64;
/// In a file without section headers, a longer gap between two known things may be anything.
const MAX_PADDING: u64 = 7;

const MOVABLE_SECTIONS: [SectionType; 12] = [
    elf::SHT_NOTE,
    elf::SHT_DYNAMIC,
    elf::SHT_DYNSYM,
    elf::SHT_STRTAB,
    elf::SHT_HASH,
    elf::SHT_GNU_HASH,
    elf::SHT_GNU_VERSYM,
    elf::SHT_GNU_VERNEED,
    elf::SHT_GNU_VERDEF,
    elf::SHT_REL,
    elf::SHT_RELA,
    elf::SHT_RELR,
];

/// The entries that give the address of a movable table, with the one that gives its size.
pub const TABLE_TAGS: [(DynamicTag, Option<DynamicTag>); 11] = [
    (elf::DT_STRTAB, Some(elf::DT_STRSZ)),
    (elf::DT_REL, Some(elf::DT_RELSZ)),
    (elf::DT_RELA, Some(elf::DT_RELASZ)),
    (elf::DT_RELR, Some(elf::DT_RELRSZ)),
    (elf::DT_JMPREL, Some(elf::DT_PLTRELSZ)),
    (elf::DT_SYMTAB, None),
    (elf::DT_HASH, None),
    (elf::DT_GNU_HASH, None),
    (elf::DT_VERSYM, None),
    (elf::DT_VERNEED, None),
    (elf::DT_VERDEF, None),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    pub bytes: Range<u64>,
    pub align: u64,
    is_movable: bool,
}

impl Block {
    pub fn new(bytes: Range<u64>, align: u64, is_movable: bool) -> Self {
        Self { bytes, align: align.clamp(1, MAX_ALIGN).next_power_of_two(), is_movable }
    }

    /// The first offset from `lowest` on at which it is aligned as it is now.
    pub fn place_from(&self, lowest: u64) -> u64 {
        lowest + self.bytes.start.wrapping_sub(lowest) % self.align
    }
}

/// All blocks of a file, in order.
pub struct Blocks<'a> {
    image: &'a Image<'a>,
    blocks: Vec<Block>,
}

impl<'a> Blocks<'a> {
    pub fn of(file: &'a Binary) -> Result<Self, Error> {
        let image = &file.image;
        let mut parts = image.header_tables().map(|bytes| Block::new(bytes, 1, false)).to_vec();
        parts.extend(image.segments.iter().filter_map(segment_block));
        for section in &image.sections {
            parts.push(Block::new(claimed_bytes(image, section), section.align, is_movable(image, section)?));
        }
        if image.sections.is_empty() {
            parts = merge(parts);
            parts.extend(unknown_gaps(&parts, image.reader.size));
        } else {
            // One dynamic entry may span several sections, as `DT_RELA` does on some machines.
            parts.extend(TABLE_TAGS.iter().filter_map(|&(address, size)| {
                let bytes = image.bytes_at(file.dynamic.value(address)?, file.dynamic.value(size?)?).ok()?;
                Some(Block::new(bytes, if address == elf::DT_STRTAB { 1 } else { 8 }, true))
            }));
        }
        Ok(Self { image, blocks: merge(parts) })
    }

    /// What has to move for the table before `wanted` to grow into it. `None` if it cannot grow.
    pub fn in_the_way(&self, wanted: &Range<u64>) -> Option<Vec<Block>> {
        self.image.loads().find(|load| encloses(&load.bytes(), &(wanted.start - 1..wanted.end)))?;
        let blocks = self.blocks.iter().filter(|block| overlap(&block.bytes, wanted)).cloned();
        blocks.map(|block| (block.is_movable && block.bytes.start >= wanted.start).then_some(block)).collect()
    }
}

/// The gaps between the `known` blocks of a file without section headers. Only a short one before a table is
/// padding: before anything else it may be a few bytes of `.rodata`.
fn unknown_gaps(known: &[Block], file_size: u64) -> Vec<Block> {
    let end = Block::new(file_size..file_size, 1, false);
    let gaps = known.iter().zip(known.iter().skip(1).chain([&end])).filter_map(|(block, next)| {
        let is_padding = next.is_movable && next.bytes.start - block.bytes.end <= MAX_PADDING;
        (!is_padding).then(|| Block::new(block.bytes.end..next.bytes.start, 1, false))
    });
    gaps.collect()
}

pub fn is_movable_segment(segment: &Segment) -> bool {
    matches!(segment.kind, elf::PT_INTERP | elf::PT_NOTE | elf::PT_GNU_PROPERTY | elf::PT_DYNAMIC)
}

fn segment_block(segment: &Segment) -> Option<Block> {
    let only_encloses =
        matches!(segment.kind, elf::PT_NULL | elf::PT_LOAD | elf::PT_PHDR | elf::PT_GNU_RELRO);
    (!only_encloses).then(|| Block::new(segment.bytes(), segment.align, is_movable_segment(segment)))
}

/// The bytes of the file that `section` stands for. patchelf can leave the header of `.bss` or `.relro_padding` among
/// the tables, and strip then relies on it.
fn claimed_bytes(image: &Image, section: &Section) -> Range<u64> {
    let is_placeholder = section.kind == elf::SHT_NOBITS && section.is_loaded();
    let loaded = is_placeholder.then(|| image.bytes_at(section.address, section.size).ok());
    loaded.flatten().unwrap_or(section.bytes())
}

pub fn is_movable(image: &Image, section: &Section) -> Result<bool, Error> {
    if section.kind == elf::SHT_NOTE && is_named(image, section, b".note.hwasan.globals")? {
        // This note holds distances from itself to the data.
        return Ok(false);
    }
    let is_interpreter =
        image.segment(elf::PT_INTERP).is_some_and(|segment| segment.bytes() == section.bytes());
    Ok(section.is_loaded() && (is_interpreter || MOVABLE_SECTIONS.contains(&section.kind)))
}

fn is_named(image: &Image, section: &Section, name: &[u8]) -> Result<bool, Error> {
    let Some(mut names) = image.section_names() else { return Ok(false) };
    Ok(names.bytes(section.name.into())? == name)
}

fn merge(mut parts: Vec<Block>) -> Vec<Block> {
    parts.retain(|part| !part.bytes.is_empty());
    parts.sort_by_key(|part| part.bytes.start);
    parts.dedup_by(|part, block| {
        let overlaps = part.bytes.start < block.bytes.end;
        if overlaps {
            block.bytes.end = block.bytes.end.max(part.bytes.end);
            block.align = block.align.max(part.align);
            block.is_movable &= part.is_movable;
        }
        overlaps
    });
    parts
}
