//! Finds the dynamic symbols. No dynamic entry counts them, so the count comes from the section
//! header or, where there is none, from a hash table.

use std::ops::Range;

use object::elf;

use super::{Dynamic, Image, Record, Symbol};
use crate::Error;

const HASH_TABLE: &str = "the symbol hash table";
const MAX_CHAIN: u64 = 1 << 16;

impl Dynamic {
    /// Shows each dynamic symbol to `visit`. Returns false if the file does not say how many there are.
    pub fn scan_symbols(&self, image: &Image, mut visit: impl FnMut(Symbol)) -> Result<bool, Error> {
        let Some(address) = self.value(elf::DT_SYMTAB) else { return Ok(true) };
        let Some(count) = self.symbol_count(image)? else { return Ok(false) };
        let offset = image.bytes_at(address, 0)?.start;
        image.reader.scan(offset, count, "the dynamic symbols", |_, symbol| visit(symbol))?;
        Ok(true)
    }

    /// Where the symbols, their versions and their hash tables lie, for files without section headers.
    pub fn symbol_extents(&self, image: &Image) -> Result<Vec<Range<u64>>, Error> {
        let hash_tables = self.hash_tables(image)?;
        let Some(count) = hash_tables.first().map(|table| table.symbols) else { return Ok(Vec::new()) };
        let mut extents: Vec<_> = hash_tables.into_iter().map(|table| table.bytes).collect();
        for (tag, size) in [(elf::DT_SYMTAB, Symbol::size(image.machine())), (elf::DT_VERSYM, 2)] {
            extents.extend(self.value(tag).map(|address| image.bytes_at(address, count * size)).transpose()?);
        }
        Ok(extents)
    }

    fn symbol_count(&self, image: &Image) -> Result<Option<u64>, Error> {
        Ok(match image.sections.iter().find(|section| section.kind == elf::SHT_DYNSYM) {
            Some(section) => Some(section.size / Symbol::size(image.machine())),
            None => self.hash_tables(image)?.first().map(|table| table.symbols),
        })
    }

    /// The older table comes first.
    pub fn hash_tables(&self, image: &Image) -> Result<Vec<HashTable>, Error> {
        let mut tables = Vec::new();
        // The words of the older table are 64 bits wide on s390x.
        if let Some(address) =
            self.value(elf::DT_HASH).filter(|_| image.machine().e_machine != elf::EM_S390.0)
        {
            let start = image.bytes_at(address, 8)?.start;
            let head: Vec<u32> = image.reader.records(start, 2, HASH_TABLE)?;
            let [buckets, symbols] = [0, 1].map(|index| u64::from(head[index]));
            tables.push(HashTable {
                style: HashStyle::SysV,
                bytes: start..start + 4 * (2 + buckets + symbols),
                symbols,
            });
        }
        if let Some(address) = self.value(elf::DT_GNU_HASH) {
            tables.extend(gnu_hash_table(image, image.bytes_at(address, 16)?.start)?);
        }
        Ok(tables)
    }
}

pub enum HashStyle {
    SysV,
    Gnu,
}

pub struct HashTable {
    pub style: HashStyle,
    pub bytes: Range<u64>,
    /// How many dynamic symbols the file has.
    symbols: u64,
}

/// Hashed symbols come last, so the end of the last chain is the end of the symbols.
fn gnu_hash_table(image: &Image, table: u64) -> Result<Option<HashTable>, Error> {
    let head: Vec<u32> = image.reader.records(table, 3, HASH_TABLE)?;
    let [bucket_count, first_hashed, filter_words] = [0, 1, 2].map(|index| u64::from(head[index]));
    let buckets = table + 16 + filter_words * if image.machine().is_64_bit { 8 } else { 4 };
    let mut last_chain = 0;
    image
        .reader
        .scan(buckets, bucket_count, HASH_TABLE, |_, first: u32| last_chain = last_chain.max(first))?;
    let last_chain = u64::from(last_chain);
    if last_chain < first_hashed.max(1) {
        return Ok(None);
    }
    for symbol in last_chain..last_chain + MAX_CHAIN {
        let offset = buckets + 4 * (bucket_count + symbol - first_hashed);
        let hash: u32 = image.reader.record(offset, HASH_TABLE)?;
        if hash & 1 == 1 {
            return Ok(Some(HashTable {
                style: HashStyle::Gnu,
                bytes: table..offset + 4,
                symbols: symbol + 1,
            }));
        }
    }
    Err(Error::Malformed("a chain of its symbol hash table has no end"))
}
