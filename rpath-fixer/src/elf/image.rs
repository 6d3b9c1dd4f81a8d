//! A file's three headers: its own, those of its segments, and those of its sections.

use std::ops::Range;

use object::elf::{self, ProgramType};

use super::{Header, PAGE, Reader, Record, Section, Segment, Strings};
use crate::{Error, Machine, ReadAt};

const MAX_SECTIONS: u64 = 1 << 20;
/// Linux starts no program whose program headers are larger.
const MAX_SEGMENT_TABLE: u64 = 64 << 10;
const MAX_PATH: u64 = 4096;

pub struct Image<'a> {
    pub reader: Reader<'a>,
    pub header: Header,
    pub segments: Vec<Segment>,
    pub sections: Vec<Section>,
}

impl<'a> Image<'a> {
    /// `None` if `source` is not an ELF file. Of GPU code, only the file header is read.
    pub fn read(source: &'a dyn ReadAt) -> Result<Option<Self>, Error> {
        let Some((reader, header)) = read_header(source)? else { return Ok(None) };
        let mut image = Self { reader, header, segments: Vec::new(), sections: Vec::new() };
        if !reader.machine.is_gpu() {
            image.segments = read_segments(reader, &header)?;
            image.sections = read_sections(reader, &header)?;
            image.check_extents()?;
        }
        Ok(Some(image))
    }

    fn check_extents(&self) -> Result<(), Error> {
        for section in self.sections.iter().filter(|section| !section.bytes().is_empty()) {
            self.reader.range(section.offset, section.size, "a section")?;
        }
        if !self.is_debug_file() {
            for segment in
                self.segments.iter().filter(|segment| segment.kind != elf::PT_NULL && segment.file_size > 0)
            {
                self.reader.range(segment.offset, segment.file_size, "a segment")?;
            }
        }
        Ok(())
    }

    /// A split debug file keeps the headers of its program, and of the loaded contents only the notes.
    pub fn is_debug_file(&self) -> bool {
        let loaded =
            || self.sections.iter().filter(|section| section.is_loaded() && section.kind != elf::SHT_NOTE);
        self.header.kind != elf::ET_REL
            && loaded().next().is_some()
            && loaded().all(|section| section.kind == elf::SHT_NOBITS)
    }

    /// Where the file header, the program headers and the section headers lie.
    pub fn header_tables(&self) -> [Range<u64>; 3] {
        let (header, machine) = (&self.header, self.machine());
        let tables = [
            (0, Header::size(machine)),
            (header.segments_offset, u64::from(header.segment_count) * Segment::size(machine)),
            (header.sections_offset, self.sections.len() as u64 * Section::size(machine)),
        ];
        tables.map(|(offset, size)| offset..offset + size)
    }

    /// Whether the file ends with data that no header describes, as a self-extracting archive does. A program finds
    /// such data from the end of its file, so only the last page is read, and zeros there are taken for padding.
    pub fn has_appended_data(&self) -> Result<bool, Error> {
        let segments =
            self.segments.iter().filter(|segment| segment.kind != elf::PT_NULL).map(Segment::bytes);
        let parts =
            self.header_tables().into_iter().chain(segments).chain(self.sections.iter().map(Section::bytes));
        let end = parts.filter(|part| !part.is_empty()).map(|part| part.end).max().unwrap_or(0);
        let size = self.reader.size.saturating_sub(end).min(PAGE);
        Ok(self.reader.bytes(self.reader.size - size, size, "its last page")?.iter().any(|&byte| byte != 0))
    }

    pub fn machine(&self) -> Machine {
        self.reader.machine
    }

    pub fn segment(&self, kind: ProgramType) -> Option<&Segment> {
        self.segments.iter().find(|segment| segment.kind == kind)
    }

    pub fn loads(&self) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter(|segment| segment.is_load())
    }

    /// The address that the first segment implies for the first byte of the file.
    pub fn base(&self) -> u64 {
        self.loads().next().map_or(0, |first| first.address.wrapping_sub(first.offset))
    }

    /// Where in the file the `size` bytes are that get loaded at `address`.
    pub fn bytes_at(&self, address: u64, size: u64) -> Result<Range<u64>, Error> {
        let found = self.loads().find_map(|load| {
            let start = address.checked_sub(load.address)?;
            let end = start.checked_add(size).filter(|_| start < load.file_size)?;
            let fits = end <= load.file_size || end - load.file_size <= self.adjoining_size(load);
            fits.then(|| load.offset + start..load.offset + end)
        });
        found.ok_or(Error::Malformed("a dynamic entry points outside the loaded segments"))
    }

    /// The size of the segments that follow `load` without a gap, in the file and in memory. Each time, patchelf puts
    /// pages in front of a program that is not PIE, and writes tables across the seam.
    fn adjoining_size(&self, load: &Segment) -> u64 {
        self.loads().fold(0, |size, next| {
            let distance = load.file_size + size;
            let follows =
                (next.offset, next.address) == (load.offset + distance, load.address.wrapping_add(distance));
            if follows { size + next.file_size } else { size }
        })
    }

    pub fn interpreter(&self) -> Result<Option<String>, Error> {
        let Some(segment) = self.segment(elf::PT_INTERP) else { return Ok(None) };
        let bytes = self.reader.bytes(segment.offset, segment.file_size.min(MAX_PATH), "the interpreter")?;
        Ok(bytes.split(|&byte| byte == 0).next().map(|path| String::from_utf8_lossy(path).into_owned()))
    }

    /// The index of `.shstrtab`. `None` if the sections have no names.
    pub fn section_names_index(&self) -> Option<usize> {
        let index = match self.header.section_names {
            index if index == elf::SHN_XINDEX.0 => self.sections.first()?.link as usize,
            index => index.into(),
        };
        (self.sections.get(index)?.kind == elf::SHT_STRTAB).then_some(index)
    }

    pub fn section_names(&self) -> Option<Strings<'a>> {
        Some(Strings::new(self.reader, self.sections[self.section_names_index()?].bytes()))
    }

    /// The index of the first section that is called `name`.
    pub fn find_section(&self, name: &str) -> Result<Option<usize>, Error> {
        let Some(mut names) = self.section_names() else { return Ok(None) };
        for (index, section) in self.sections.iter().enumerate() {
            if names.bytes(section.name.into())? == name.as_bytes() {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}

fn read_header(source: &dyn ReadAt) -> Result<Option<(Reader<'_>, Header)>, Error> {
    let size = source.size()?;
    let mut bytes = [0; 64];
    source.read_into(0, &mut bytes[..size.min(64) as usize])?;
    if !bytes.starts_with(&elf::ELFMAG) {
        return Ok(None);
    }
    let mut machine = Machine { e_machine: 0, is_64_bit: bytes[4] == 2, is_big_endian: bytes[5] == 2 };
    if size < Header::size(machine) {
        return Err(Error::Truncated("its header"));
    }
    if !matches!(bytes[4..6], [1 | 2, 1 | 2]) {
        return Err(Error::Malformed("its class or byte order is unknown"));
    }
    let header = Header::decode(machine, &bytes);
    machine.e_machine = header.machine;
    Ok(Some((Reader { source, size, machine }, header)))
}

fn read_segments(reader: Reader, header: &Header) -> Result<Vec<Segment>, Error> {
    let (count, size) = (u64::from(header.segment_count), u64::from(header.segment_size));
    if count == 0 || header.kind == elf::ET_CORE {
        return Ok(Vec::new());
    }
    if size != Segment::size(reader.machine) {
        return Err(Error::Malformed("its program headers have the wrong size"));
    }
    if count * size > MAX_SEGMENT_TABLE {
        return Err(Error::TooLarge { what: "the program headers", limit: MAX_SEGMENT_TABLE });
    }
    reader.records(header.segments_offset, count, "the program headers")
}

fn read_sections(reader: Reader, header: &Header) -> Result<Vec<Section>, Error> {
    const WHAT: &str = "the section headers";
    let size = Section::size(reader.machine);
    if header.sections_offset == 0 || (header.section_count, header.section_size) == (0, 0) {
        return Ok(Vec::new());
    }
    if u64::from(header.section_size) != size {
        return Err(Error::Malformed("its section headers have the wrong size"));
    }
    let count = match header.section_count {
        // A count too large for the file header stands in the first section header.
        0 => reader.record::<Section>(header.sections_offset, WHAT)?.size,
        count => count.into(),
    };
    if count > MAX_SECTIONS {
        return Err(Error::TooLarge { what: WHAT, limit: MAX_SECTIONS * size });
    }
    reader.records(header.sections_offset, count, WHAT)
}
