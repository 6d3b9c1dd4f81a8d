//! A view of a file without the contents of one section.
//!
//! The section's segment is split in two. The first half ends in the file where the section starts, and in memory
//! where it ends, as a data segment does with `.bss`. That is a shape that loaders and strip tools know.

use std::io;
use std::ops::Range;

use object::elf;

use super::{LoadedSection, refusal};
use crate::edit::script::{Effect, Script};
use crate::edit::{Patch, encloses, length, overlap};
use crate::elf::{Image, PAGE, Reader, Record, Section, Segment};
use crate::{Error, ReadAt};

pub struct Hole<'a> {
    image: &'a Image<'a>,
    /// The section's bytes in the old file.
    section: Range<u64>,
    /// How many of them go, from its start on: a multiple of every alignment, so that later segments stay aligned.
    removed: u64,
}

impl<'a> Hole<'a> {
    pub fn new(image: &'a Image, section: Option<&LoadedSection>) -> Result<Self, Error> {
        let section = section.map_or(0..0, |it| it.offset..it.offset + length(&it.addresses));
        let align = image.loads().map(|load| load.align).fold(PAGE, u64::max);
        let removed = length(&section) / align * align;

        let count =
            |parts: &mut dyn Iterator<Item = Range<u64>>| parts.filter(|it| overlap(it, &section)).count();
        let is_on_its_own = image.loads().any(|load| encloses(&load.bytes(), &section))
            && count(&mut image.segments.iter().map(Segment::bytes)) == 1
            && count(&mut image.sections.iter().map(Section::bytes).chain(image.header_tables())) == 1;
        if removed > 0 && !is_on_its_own {
            return Err(refusal("the section to drop shares its bytes with another part of the file"));
        }
        Ok(Self { image, section, removed })
    }

    /// The file's headers as they are without the section, and a script that stores the section headers. It is left
    /// to the caller to store the program headers, of which there may now be one more than the file has room for.
    pub fn apply(&self) -> Result<(Image<'_>, Script), Error> {
        let old = self.image;
        let reader = Reader { source: self, size: self.size()?, machine: old.machine() };
        let mut new = Image {
            reader,
            header: old.header,
            segments: old.segments.clone(),
            sections: old.sections.clone(),
        };
        let mut script = Script::new(reader.size);
        if self.removed > 0 {
            new.header.segments_offset = self.new_offset(old.header.segments_offset);
            new.header.sections_offset = self.new_offset(old.header.sections_offset);
            new.segments = old.segments.iter().flat_map(|segment| self.new_segments(*segment)).collect();
            for section in &mut new.sections {
                if section.bytes() == self.section {
                    section.kind = elf::SHT_NOBITS;
                }
                section.offset = self.new_offset(section.offset);
            }
            let table = Section::encode(old.machine(), &new.sections);
            script.write(Patch::new(new.header.sections_offset, table), Effect::Unreferenced);
            script.write(
                Patch::zeros(self.section.start..self.section.end - self.removed),
                Effect::Unreferenced,
            );
        }
        Ok((new, script))
    }

    fn new_offset(&self, old: u64) -> u64 {
        if old >= self.section.end { old - self.removed } else { old.min(self.section.start) }
    }

    fn new_segments(&self, old: Segment) -> Vec<Segment> {
        if !overlap(&old.bytes(), &self.section) {
            return vec![Segment { offset: self.new_offset(old.offset), ..old }];
        }
        let end = self.section.end - old.offset;
        let first = Segment { file_size: self.section.start - old.offset, memory_size: end, ..old };
        let second = Segment {
            offset: self.new_offset(self.section.end),
            address: old.address.wrapping_add(end),
            physical_address: old.physical_address.wrapping_add(end),
            file_size: old.file_size - end,
            memory_size: old.memory_size.saturating_sub(end),
            ..old
        };
        if second.memory_size == 0 { vec![first] } else { vec![first, second] }
    }
}

impl ReadAt for Hole<'_> {
    fn size(&self) -> io::Result<u64> {
        Ok(self.image.reader.size - self.removed)
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let size_before = self.section.start.saturating_sub(offset).min(buffer.len() as u64);
        let (before, after) = buffer.split_at_mut(size_before as usize);
        self.image.reader.source.read_into(offset, before)?;
        self.image.reader.source.read_into(offset + size_before + self.removed, after)
    }
}
