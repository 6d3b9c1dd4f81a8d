//! Finds the dynamic symbols. No dynamic entry counts them, so the count comes from the section
//! header or, where there is none, from a hash table.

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

    fn symbol_count(&self, image: &Image) -> Result<Option<u64>, Error> {
        if let Some(section) = image.sections.iter().find(|section| section.kind == elf::SHT_DYNSYM) {
            return Ok(Some(section.size / Symbol::size(image.machine())));
        }
        // The second word of the older table is the count. Its words are 64 bits wide on s390x.
        if let Some(address) =
            self.value(elf::DT_HASH).filter(|_| image.machine().e_machine != elf::EM_S390.0)
        {
            let count: u32 = image.reader.record(image.bytes_at(address, 8)?.start + 4, HASH_TABLE)?;
            return Ok(Some(count.into()));
        }
        let Some(address) = self.value(elf::DT_GNU_HASH) else { return Ok(None) };
        count_by_gnu_hash(image, image.bytes_at(address, 16)?.start)
    }
}

/// Hashed symbols come last, so the end of the last chain is the end of the symbols.
fn count_by_gnu_hash(image: &Image, table: u64) -> Result<Option<u64>, Error> {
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
            return Ok(Some(symbol + 1));
        }
    }
    Err(Error::Malformed("a chain of its symbol hash table has no end"))
}
