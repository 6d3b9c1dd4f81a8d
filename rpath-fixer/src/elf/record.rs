//! ELF's fixed-size records. Each lists its fields once, and that list serves to decode and to encode.

use std::ops::Range;

use object::elf::{self, DynamicTag, FileType, ProgramType, SectionType};

use crate::Machine;

/// One pass over a record's fields, in file order.
pub trait Fields {
    fn is_64_bit(&self) -> bool;
    fn integer(&mut self, value: &mut u64, width: usize);

    /// An address, offset or size: as wide as the file's class.
    fn word(&mut self, value: &mut u64) {
        self.integer(value, if self.is_64_bit() { 8 } else { 4 });
    }

    fn u32(&mut self, value: &mut u32) {
        let mut wide = u64::from(*value);
        self.integer(&mut wide, 4);
        *value = wide as u32;
    }

    fn u16(&mut self, value: &mut u16) {
        let mut wide = u64::from(*value);
        self.integer(&mut wide, 2);
        *value = wide as u16;
    }
}

pub trait Record: Default + Copy {
    /// The size in a 32-bit and in a 64-bit file.
    const SIZES: [u64; 2];

    fn fields(&mut self, fields: &mut impl Fields);

    fn size(machine: Machine) -> u64 {
        Self::SIZES[usize::from(machine.is_64_bit)]
    }

    /// `bytes` holds at least one whole record.
    fn decode(machine: Machine, bytes: &[u8]) -> Self {
        let mut record = Self::default();
        record.fields(&mut Decoder { machine, bytes });
        record
    }

    fn encode(machine: Machine, records: &[Self]) -> Vec<u8> {
        let mut encoder = Encoder { machine, bytes: Vec::new() };
        records.iter().copied().for_each(|mut record| record.fields(&mut encoder));
        encoder.bytes
    }
}

struct Decoder<'a> {
    machine: Machine,
    bytes: &'a [u8],
}

impl Fields for Decoder<'_> {
    fn is_64_bit(&self) -> bool {
        self.machine.is_64_bit
    }

    #[inline]
    fn integer(&mut self, value: &mut u64, width: usize) {
        let (field, rest) = self.bytes.split_at(width);
        let mut wide = [0; 8];
        *value = if self.machine.is_big_endian {
            wide[8 - width..].copy_from_slice(field);
            u64::from_be_bytes(wide)
        } else {
            wide[..width].copy_from_slice(field);
            u64::from_le_bytes(wide)
        };
        self.bytes = rest;
    }
}

struct Encoder {
    machine: Machine,
    bytes: Vec<u8>,
}

impl Fields for Encoder {
    fn is_64_bit(&self) -> bool {
        self.machine.is_64_bit
    }

    fn integer(&mut self, value: &mut u64, width: usize) {
        if self.machine.is_big_endian {
            self.bytes.extend(&value.to_be_bytes()[8 - width..]);
        } else {
            self.bytes.extend(&value.to_le_bytes()[..width]);
        }
    }
}

impl Record for u64 {
    const SIZES: [u64; 2] = [4, 8];

    fn fields(&mut self, fields: &mut impl Fields) {
        fields.word(self);
    }
}

impl Record for u32 {
    const SIZES: [u64; 2] = [4, 4];

    fn fields(&mut self, fields: &mut impl Fields) {
        fields.u32(self);
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Header {
    ident: [u64; 2],
    pub kind: FileType,
    pub machine: u16,
    version: u32,
    pub entry: u64,
    pub segments_offset: u64,
    pub sections_offset: u64,
    pub flags: u32,
    header_size: u16,
    pub segment_size: u16,
    pub segment_count: u16,
    pub section_size: u16,
    pub section_count: u16,
    pub section_names: u16,
}

impl Record for Header {
    const SIZES: [u64; 2] = [52, 64];

    fn fields(&mut self, fields: &mut impl Fields) {
        self.ident.iter_mut().for_each(|half| fields.integer(half, 8));
        fields.u16(&mut self.kind.0);
        fields.u16(&mut self.machine);
        fields.u32(&mut self.version);
        fields.word(&mut self.entry);
        fields.word(&mut self.segments_offset);
        fields.word(&mut self.sections_offset);
        fields.u32(&mut self.flags);
        fields.u16(&mut self.header_size);
        fields.u16(&mut self.segment_size);
        fields.u16(&mut self.segment_count);
        fields.u16(&mut self.section_size);
        fields.u16(&mut self.section_count);
        fields.u16(&mut self.section_names);
    }
}

/// A program header.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Segment {
    pub kind: ProgramType,
    pub flags: u32,
    pub offset: u64,
    pub address: u64,
    pub physical_address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub align: u64,
}

impl Segment {
    pub fn bytes(&self) -> Range<u64> {
        self.offset..self.offset.saturating_add(self.file_size)
    }

    pub fn is_load(&self) -> bool {
        self.kind == elf::PT_LOAD
    }
}

impl Record for Segment {
    const SIZES: [u64; 2] = [32, 56];

    fn fields(&mut self, fields: &mut impl Fields) {
        fields.u32(&mut self.kind.0);
        if fields.is_64_bit() {
            fields.u32(&mut self.flags);
        }
        fields.word(&mut self.offset);
        fields.word(&mut self.address);
        fields.word(&mut self.physical_address);
        fields.word(&mut self.file_size);
        fields.word(&mut self.memory_size);
        if !fields.is_64_bit() {
            fields.u32(&mut self.flags);
        }
        fields.word(&mut self.align);
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Section {
    pub name: u32,
    pub kind: SectionType,
    pub flags: u64,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub align: u64,
    pub entry_size: u64,
}

impl Section {
    /// Empty for a section that takes no room in the file.
    pub fn bytes(&self) -> Range<u64> {
        let size = if matches!(self.kind, elf::SHT_NOBITS | elf::SHT_NULL) { 0 } else { self.size };
        self.offset..self.offset.saturating_add(size)
    }

    pub fn is_loaded(&self) -> bool {
        self.flags & elf::SHF_ALLOC.0 != 0
    }
}

impl Record for Section {
    const SIZES: [u64; 2] = [40, 64];

    fn fields(&mut self, fields: &mut impl Fields) {
        fields.u32(&mut self.name);
        fields.u32(&mut self.kind.0);
        fields.word(&mut self.flags);
        fields.word(&mut self.address);
        fields.word(&mut self.offset);
        fields.word(&mut self.size);
        fields.u32(&mut self.link);
        fields.u32(&mut self.info);
        fields.word(&mut self.align);
        fields.word(&mut self.entry_size);
    }
}

/// An entry of the dynamic table. The default is `DT_NULL`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Entry {
    pub tag: DynamicTag,
    pub value: u64,
}

impl Entry {
    pub fn is_run_path(&self) -> bool {
        matches!(self.tag, elf::DT_RPATH | elf::DT_RUNPATH)
    }
}

impl Record for Entry {
    const SIZES: [u64; 2] = [8, 16];

    fn fields(&mut self, fields: &mut impl Fields) {
        let mut tag = self.tag.0.cast_unsigned();
        fields.word(&mut tag);
        self.tag.0 = tag.cast_signed();
        fields.word(&mut self.value);
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Symbol {
    pub name: u32,
    info: u64,
    other: u64,
    pub section: u16,
    pub value: u64,
    pub size: u64,
}

impl Symbol {
    pub fn binding(&self) -> elf::SymbolBind {
        elf::SymbolBind((self.info >> 4) as u8)
    }
}

impl Record for Symbol {
    const SIZES: [u64; 2] = [16, 24];

    fn fields(&mut self, fields: &mut impl Fields) {
        fields.u32(&mut self.name);
        if !fields.is_64_bit() {
            fields.word(&mut self.value);
            fields.word(&mut self.size);
        }
        fields.integer(&mut self.info, 1);
        fields.integer(&mut self.other, 1);
        fields.u16(&mut self.section);
        if fields.is_64_bit() {
            fields.word(&mut self.value);
            fields.word(&mut self.size);
        }
    }
}

/// A relocation with an addend (`Elf_Rela`).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Relocation {
    pub address: u64,
    pub info: u64,
    pub addend: u64,
}

impl Record for Relocation {
    const SIZES: [u64; 2] = [12, 24];

    fn fields(&mut self, fields: &mut impl Fields) {
        fields.word(&mut self.address);
        fields.word(&mut self.info);
        fields.word(&mut self.addend);
    }
}
