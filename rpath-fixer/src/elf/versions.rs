//! Symbol versions: those that a file needs of each library, and those that it defines.
//!
//! Both are lists of lists, linked by forward distances. Names are kept as indexes into `.dynstr`.

use object::elf::{self, DynamicTag};

use super::record::Fields;
use super::{Dynamic, Image, Record};
use crate::Error;

/// Versions are numbered in 15 bits, and each takes a few records at most.
const MAX_RECORDS: usize = 1 << 17;

#[derive(Default)]
pub struct Versions {
    /// Each library's name, with the names of the versions needed of it.
    pub needs: Vec<(u64, Vec<u64>)>,
    pub definitions: Vec<Definition>,
}

pub struct Definition {
    /// Whether this stands for the file itself, not for a version.
    pub is_base: bool,
    /// The version's name, then those of its parents.
    pub names: Vec<u64>,
}

impl Versions {
    pub fn read(image: &Image, dynamic: &Dynamic) -> Result<Self, Error> {
        let mut walk = Walk { image, dynamic, records_left: MAX_RECORDS };
        let mut versions = Self::default();
        for (offset, need) in walk.table::<Need>(elf::DT_VERNEED, elf::DT_VERNEEDNUM)? {
            let names = walk.list::<NeededVersion>(offset + u64::from(need.first), need.count.into())?;
            versions
                .needs
                .push((need.library.into(), names.iter().map(|(_, version)| version.name.into()).collect()));
        }
        for (offset, head) in walk.table::<DefinitionHead>(elf::DT_VERDEF, elf::DT_VERDEFNUM)? {
            let names = walk.list::<DefinedName>(offset + u64::from(head.first), head.count.into())?;
            versions.definitions.push(Definition {
                is_base: head.flags & elf::VER_FLG_BASE.0 != 0,
                names: names.iter().map(|(_, version)| version.name.into()).collect(),
            });
        }
        Ok(versions)
    }

    /// Every index into `.dynstr` that the version tables hold.
    pub fn string_indexes(&self) -> impl Iterator<Item = u64> {
        let needs = self.needs.iter().flat_map(|(library, names)| names.iter().chain([library]));
        needs.chain(self.definitions.iter().flat_map(|definition| &definition.names)).copied()
    }
}

struct Walk<'a> {
    image: &'a Image<'a>,
    dynamic: &'a Dynamic,
    records_left: usize,
}

impl Walk<'_> {
    fn table<R: Linked>(&mut self, start: DynamicTag, count: DynamicTag) -> Result<Vec<(u64, R)>, Error> {
        let Some(address) = self.dynamic.value(start) else { return Ok(Vec::new()) };
        let start = self.image.bytes_at(address, 0)?.start;
        self.list(start, self.dynamic.value(count).unwrap_or(u64::MAX))
    }

    fn list<R: Linked>(&mut self, mut offset: u64, count: u64) -> Result<Vec<(u64, R)>, Error> {
        let mut records = Vec::new();
        for _ in 0..count {
            let left = self.records_left.checked_sub(1);
            self.records_left = left.ok_or(Error::Malformed("its symbol versions have no end"))?;
            let record: R = self.image.reader.record(offset, "the symbol versions")?;
            records.push((offset, record));
            if record.next() == 0 {
                break;
            }
            offset += u64::from(record.next());
        }
        Ok(records)
    }
}

trait Linked: Record {
    fn next(&self) -> u32;
}

/// Declares a record whose layout is the same in both classes, and whose last field is `next`.
macro_rules! linked_record {
    ($name:ident, $size:literal, $($field:ident: $width:ident),*) => {
        #[derive(Clone, Copy, Default)]
        struct $name { $($field: $width,)* next: u32 }

        impl Record for $name {
            const SIZES: [u64; 2] = [$size, $size];

            fn fields(&mut self, fields: &mut impl Fields) {
                $(fields.$width(&mut self.$field);)*
                fields.u32(&mut self.next);
            }
        }

        impl Linked for $name {
            fn next(&self) -> u32 {
                self.next
            }
        }
    };
}

linked_record!(Need, 16, revision: u16, count: u16, library: u32, first: u32);
linked_record!(NeededVersion, 16, hash: u32, flags: u16, number: u16, name: u32);
linked_record!(DefinitionHead, 20, revision: u16, flags: u16, number: u16, count: u16, hash: u32, first: u32);
linked_record!(DefinedName, 8, name: u32);
