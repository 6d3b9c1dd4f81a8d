//! Writes a copy of a file that has one more loaded section, and lacks the contents of another. This is how kpack
//! replaces a file's GPU code with a reference to an archive. No address changes.

mod hole;
mod pointers;

use std::io::Write;
use std::ops::Range;

use object::elf;

use super::script::{Effect, Overlay, Script};
use super::segment::NewSegment;
use super::{Binary, Patch, check, length};
use crate::elf::{Header, Image, Record, Section};
use crate::{Error, Machine, ReadAt};
use hole::Hole;
use pointers::Pointers;

const COPY_BUFFER: u64 = 1 << 20;

/// A dynamic executable or shared library for x86-64.
pub struct SectionEditor<'a> {
    file: Binary<'a>,
    pointers: Pointers,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoadedSection {
    pub addresses: Range<u64>,
    /// Where its contents start in the file.
    pub offset: u64,
}

#[derive(Debug, Clone, Copy)]
pub struct SectionEdit<'a> {
    /// The name of the new section, which gets a segment above all others.
    pub name: &'a str,
    pub contents: &'a [u8],
    /// The addresses of the pointers that are to point to the new section.
    pub pointers: &'a [u64],
    /// Other changes to loaded data, each an address and the new bytes there.
    pub writes: &'a [(u64, Vec<u8>)],
    /// The section whose contents leave the file. It keeps its addresses, and becomes `SHT_NOBITS`. One that is
    /// smaller than the alignment of the segments stays as it is. No relocation may point into it afterwards.
    pub dropped: Option<&'a str>,
}

impl<'a> SectionEditor<'a> {
    pub fn read(source: &'a dyn ReadAt) -> Result<Self, Error> {
        let file = Binary::read(source).map_err(|error| match error {
            Error::TakesNoRunPath(kind) => refusal(format!("it is {kind}")),
            error => error,
        })?;
        if file.image.machine() != Machine::X86_64 {
            return Err(refusal(format!("it is for {}, and only x86-64 is supported", file.image.machine())));
        }
        Ok(Self { pointers: Pointers::read(&file)?, file })
    }

    /// `None` unless the file has a section of this name that is loaded and has contents.
    pub fn section(&self, name: &str) -> Result<Option<LoadedSection>, Error> {
        let image = &self.file.image;
        let section = image.find_section(name)?.map(|index| image.sections[index]);
        Ok(section.filter(|section| section.is_loaded() && !section.bytes().is_empty()).map(|section| {
            let addresses = section.address..section.address.saturating_add(section.size);
            LoadedSection { addresses, offset: section.offset }
        }))
    }

    /// The bytes that the file has for these addresses, before relocation.
    pub fn bytes(&self, addresses: &Range<u64>) -> Result<Vec<u8>, Error> {
        let size = addresses.end.saturating_sub(addresses.start);
        self.file.image.reader.bytes(offset_of(&self.file.image, addresses.start, size)?, size, "a section")
    }

    /// The address that the pointer at `address` holds after relocation, if the file is loaded at its own addresses.
    pub fn pointer(&self, address: u64) -> Result<u64, Error> {
        self.pointers.target(&self.file, address)
    }

    /// Writes the edited copy to `output`. Nothing is written before the result has been read back and checked.
    pub fn write(&self, edit: &SectionEdit, output: &mut dyn Write) -> Result<(), Error> {
        let image = &self.file.image;
        if image.find_section(edit.name)?.is_some() {
            return Err(refusal(format!("it already has a section {}", edit.name)));
        }
        let dropped =
            edit.dropped.map(|name| Ok::<_, Error>((name, self.required_section(name)?))).transpose()?;
        let hole = Hole::new(image, dropped.as_ref().map(|(_, section)| section))?;
        let (shrunk, mut script) = hole.apply()?;
        let shrunk = Binary::of(shrunk)?;
        let reader = shrunk.image.reader;

        let mut segment = NewSegment::begin(&shrunk, &[], false, &mut script)?;
        let address = segment.append(edit.contents);
        segment.finish()?;
        check::read_back(&shrunk, &script, |new| new.facts.run_path == self.file.facts.run_path)?;
        // The relocations and the headers may have moved, so they are looked up again.
        let patches = SectionEditor::read(&Overlay::new(reader, &script))?.patches(edit, address)?;
        patches.into_iter().for_each(|patch| script.write(patch, Effect::Unreferenced));

        let overlay = Overlay::new(reader, &script);
        let result = SectionEditor::read(&overlay)?;
        check::ensure(check::keeps_own_header(image, &result.file.image), "the program headers")?;
        if let Some((name, section)) = dropped
            && let Some(address) = result.pointers.find_into(&result.file, &section.addresses)?
        {
            return Err(refusal(format!("the pointer at {address:#x} would still point into {name}")));
        }
        copy(&overlay, &script, output)
    }

    fn required_section(&self, name: &str) -> Result<LoadedSection, Error> {
        self.section(name)?.ok_or_else(|| refusal(format!("it has no loaded section {name} with contents")))
    }

    /// The rest of `edit`, once its contents are loaded at `address`.
    fn patches(&self, edit: &SectionEdit, address: u64) -> Result<Vec<Patch>, Error> {
        let image = &self.file.image;
        let mut patches = section_header_patches(image, edit, address)?;
        for (address, bytes) in edit.writes {
            patches.push(Patch::new(offset_of(image, *address, bytes.len() as u64)?, bytes.clone()));
        }
        for &pointer in edit.pointers {
            patches.extend(self.pointers.redirect(image, pointer, address)?);
        }
        Ok(patches)
    }
}

/// Appends larger copies of `.shstrtab` and of the section headers. The new section comes last, so no index changes.
fn section_header_patches(image: &Image, edit: &SectionEdit, address: u64) -> Result<Vec<Patch>, Error> {
    let names_index = image.section_names_index().ok_or_else(|| refusal("its sections have no names"))?;
    let section_count =
        u16::try_from(image.sections.len() + 1).ok().filter(|&count| count < elf::SHN_LORESERVE);
    let section_count = section_count.ok_or_else(|| refusal("it has too many sections"))?;
    let (mut sections, size) = (image.sections.clone(), edit.contents.len() as u64);
    let old_names = sections[names_index].bytes();
    let mut names = image.reader.bytes(old_names.start, length(&old_names), "the section names")?;
    sections.push(Section {
        name: names.len() as u32,
        kind: elf::SHT_PROGBITS,
        flags: elf::SHF_ALLOC.0,
        address,
        offset: offset_of(image, address, size)?,
        size,
        align: 1,
        ..Section::default()
    });
    names.extend(edit.name.bytes().chain([0]));
    (sections[names_index].offset, sections[names_index].size) = (image.reader.size, names.len() as u64);

    let mut header = image.header;
    header.sections_offset = sections[names_index].bytes().end.next_multiple_of(8);
    header.section_count = section_count;
    Ok(vec![
        Patch::new(image.reader.size, names),
        Patch::new(header.sections_offset, Section::encode(image.machine(), &sections)),
        Patch::new(0, Header::encode(image.machine(), &[header])),
    ])
}

fn copy(result: &Overlay, script: &Script, output: &mut dyn Write) -> Result<(), Error> {
    let mut buffer = vec![0; COPY_BUFFER.min(script.final_size) as usize];
    for offset in (0..script.final_size).step_by(COPY_BUFFER as usize) {
        let piece = &mut buffer[..(script.final_size - offset).min(COPY_BUFFER) as usize];
        result.read_into(offset, piece)?;
        output.write_all(piece)?;
    }
    Ok(())
}

fn offset_of(image: &Image, address: u64, size: u64) -> Result<u64, Error> {
    let bytes = image.bytes_at(address, size);
    Ok(bytes.map_err(|_| refusal(format!("it does not hold the {size} bytes at {address:#x}")))?.start)
}

fn refusal(reason: impl Into<String>) -> Error {
    Error::SectionEdit(reason.into())
}
