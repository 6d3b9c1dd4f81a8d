//! The dynamic table: the loader's index to a file.

use std::ops::Range;

use object::elf::{self, DynamicTag};

use super::{Entry, Image, Record, Segment, Strings};
use crate::{Error, RunPath, Tag};

const MAX_ENTRIES: u64 = 1 << 16;

#[derive(Clone)]
pub struct Dynamic {
    pub segment: Segment,
    /// The entries before the first `DT_NULL`.
    pub entries: Vec<Entry>,
    /// How many entries there is room for, besides the `DT_NULL`.
    pub capacity: usize,
    /// Where `.dynstr` lies in the file.
    pub string_table: Range<u64>,
}

impl Dynamic {
    pub fn read(image: &Image) -> Result<Option<Self>, Error> {
        let Some(&segment) = image.segment(elf::PT_DYNAMIC) else { return Ok(None) };
        let slots = (segment.file_size / Entry::size(image.machine())).min(MAX_ENTRIES);
        let mut entries: Vec<Entry> = image.reader.records(segment.offset, slots, "the dynamic table")?;
        let count = entries.iter().position(|entry| entry.tag == elf::DT_NULL);
        entries.truncate(count.ok_or(Error::Malformed("its dynamic table has no end"))?);

        let mut dynamic = Self { segment, entries, capacity: slots as usize - 1, string_table: 0..0 };
        let table = dynamic.value(elf::DT_STRTAB).zip(dynamic.value(elf::DT_STRSZ));
        let (address, size) = table.ok_or(Error::Malformed("it has no dynamic string table"))?;
        dynamic.string_table = image.bytes_at(address, size)?;
        Ok(Some(dynamic))
    }

    pub fn values(&self, tag: DynamicTag) -> impl Iterator<Item = u64> {
        self.entries.iter().filter(move |entry| entry.tag == tag).map(|entry| entry.value)
    }

    /// Of several entries with one tag, the loader takes the last.
    pub fn value(&self, tag: DynamicTag) -> Option<u64> {
        self.values(tag).last()
    }

    pub fn strings<'a>(&self, image: &Image<'a>) -> Strings<'a> {
        Strings::new(image.reader, self.string_table.clone())
    }

    /// The tag and string index of the run path in force: `DT_RUNPATH` switches `DT_RPATH` off.
    pub fn run_path_entry(&self) -> Option<(Tag, u64)> {
        let runpath = self.value(elf::DT_RUNPATH).map(|index| (Tag::Runpath, index));
        runpath.or_else(|| self.value(elf::DT_RPATH).map(|index| (Tag::Rpath, index)))
    }

    pub fn run_path(&self, strings: &mut Strings) -> Result<Option<RunPath>, Error> {
        self.run_path_entry().map(|(tag, index)| Ok(RunPath::parse(tag, &strings.text(index)?))).transpose()
    }
}
