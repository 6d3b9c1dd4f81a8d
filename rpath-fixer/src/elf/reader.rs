//! Bounded reads of bytes, records and strings. No size from the file is trusted with an allocation.

use std::ops::Range;

use super::Record;
use crate::{Error, Machine, ReadAt};

/// The largest table that is read or moved. The largest of libLLVM's is a fiftieth of this.
const MAX_TABLE: u64 = 256 << 20;
/// The longest name or run path.
const MAX_STRING: u64 = 1 << 20;
const STRING_BLOCK: u64 = 4096;
const RECORDS_PER_READ: u64 = 2048;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub source: &'a dyn ReadAt,
    pub size: u64,
    pub machine: Machine,
}

impl Reader<'_> {
    /// The range of `size` bytes from `offset`, if the file holds it.
    pub fn range(&self, offset: u64, size: u64, what: &'static str) -> Result<Range<u64>, Error> {
        let end = offset.checked_add(size).filter(|&end| end <= self.size);
        Ok(offset..end.ok_or(Error::Truncated(what))?)
    }

    /// The same, within the limit of a table.
    pub fn table(&self, offset: u64, size: u64, what: &'static str) -> Result<Range<u64>, Error> {
        let table = self.range(offset, size, what)?;
        if size > MAX_TABLE { Err(Error::TooLarge { what, limit: MAX_TABLE }) } else { Ok(table) }
    }

    pub fn bytes(&self, offset: u64, size: u64, what: &'static str) -> Result<Vec<u8>, Error> {
        self.table(offset, size, what)?;
        let mut bytes = vec![0; size as usize];
        self.source.read_into(offset, &mut bytes)?;
        Ok(bytes)
    }

    pub fn record<R: Record>(&self, offset: u64, what: &'static str) -> Result<R, Error> {
        Ok(R::decode(self.machine, &self.bytes(offset, R::size(self.machine), what)?))
    }

    pub fn records<R: Record>(&self, offset: u64, count: u64, what: &'static str) -> Result<Vec<R>, Error> {
        let mut records = Vec::new();
        self.scan(offset, count, what, |_, record| records.push(record))?;
        Ok(records)
    }

    /// Shows each record of a table, with its offset, to `visit`, and holds only a few at a time.
    pub fn scan<R: Record>(
        &self,
        offset: u64,
        count: u64,
        what: &'static str,
        mut visit: impl FnMut(u64, R),
    ) -> Result<(), Error> {
        let size = R::size(self.machine);
        let table = self.table(offset, count.saturating_mul(size), what)?;
        for start in table.clone().step_by((RECORDS_PER_READ * size) as usize) {
            let bytes = self.bytes(start, (table.end - start).min(RECORDS_PER_READ * size), what)?;
            for (index, record) in bytes.chunks_exact(size as usize).enumerate() {
                visit(start + index as u64 * size, R::decode(self.machine, record));
            }
        }
        Ok(())
    }
}

/// A string table, read a block at a time: the names that a file needs mostly lie side by side.
pub struct Strings<'a> {
    reader: Reader<'a>,
    size: u64,
    table_offset: u64,
    block: Vec<u8>,
    block_start: u64,
    /// Bytes still to be handed out. Without it, many names for one long string would fill memory.
    budget: u64,
}

impl<'a> Strings<'a> {
    pub fn new(reader: Reader<'a>, table: Range<u64>) -> Self {
        let size = table.end - table.start;
        let budget = (size.saturating_mul(16).saturating_add(4 * MAX_STRING)).min(MAX_TABLE);
        Self { reader, size, table_offset: table.start, block: Vec::new(), block_start: 0, budget }
    }

    pub fn text(&mut self, index: u64) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(self.bytes(index)?).into_owned())
    }

    pub fn bytes(&mut self, index: u64) -> Result<&[u8], Error> {
        let mut wanted = STRING_BLOCK;
        let found = loop {
            if let Some(found) = self.find_in_block(index) {
                break found;
            }
            let left = self.size.saturating_sub(index);
            if left == 0 || (self.block_start == index && self.block.len() as u64 == left) {
                return Err(Error::Malformed("a name lies outside its string table"));
            }
            if wanted > MAX_STRING {
                return Err(Error::TooLarge { what: "a name", limit: MAX_STRING });
            }
            self.block = self.reader.bytes(self.table_offset + index, wanted.min(left), "a string table")?;
            self.block_start = index;
            wanted *= 16;
        };
        let budget = self.budget.checked_sub(found.len() as u64);
        self.budget = budget.ok_or(Error::Malformed("its names are far longer than their table"))?;
        Ok(&self.block[found])
    }

    fn find_in_block(&self, index: u64) -> Option<Range<usize>> {
        let start = usize::try_from(index.checked_sub(self.block_start)?).ok()?;
        let string = std::ffi::CStr::from_bytes_until_nul(self.block.get(start..)?).ok()?;
        Some(start..start + string.count_bytes())
    }
}
