//! A smaller hash table that finds the same symbols. It is the one source of room that grows with their number.

use std::ops::Range;

use object::elf;

use super::{Subject, length};
use crate::Error;
use crate::elf::{HashStyle, HashTable, Record};

const WHAT: &str = "the symbol hash table";

pub struct SmallerHash {
    pub replaces: Range<u64>,
    pub bytes: Vec<u8>,
}

impl SmallerHash {
    /// `None` if `table` is too small to spare anything, or not as linkers write it.
    pub fn of(file: &Subject, table: &HashTable) -> Result<Option<Self>, Error> {
        let bytes = match table.style {
            HashStyle::SysV => with_fewer_buckets(file, &table.bytes)?,
            HashStyle::Gnu => with_half_the_filter(file, &table.bytes)?,
        };
        Ok(bytes.map(|bytes| Self { replaces: table.bytes.clone(), bytes }))
    }
}

/// The loader picks a word of the Bloom filter by the low bits of a hash, so one half can be laid over the other.
/// The filter then passes a few more of the names that the file lacks on to the buckets.
fn with_half_the_filter(file: &Subject, table: &Range<u64>) -> Result<Option<Vec<u8>>, Error> {
    let (reader, machine) = (file.image.reader, file.image.machine());
    let mut header: Vec<u32> = reader.records(table.start, 4, WHAT)?;
    let filter_words = header[2];
    if filter_words < 2 || !filter_words.is_power_of_two() {
        return Ok(None);
    }
    header[2] = filter_words / 2;
    let half = header[2] as usize * if machine.is_64_bit { 8 } else { 4 };
    let body = reader.bytes(table.start + 16, length(table) - 16, WHAT)?;
    let (filter, buckets_and_chains) = body.split_at(2 * half);
    let mut bytes = u32::encode(machine, &header);
    bytes.extend(filter.iter().zip(&filter[half..]).map(|(low, high)| low | high));
    bytes.extend(buckets_and_chains);
    Ok(Some(bytes))
}

/// With three quarters of the buckets. Symbols that shared a chain keep their order, for those of one name.
fn with_fewer_buckets(file: &Subject, table: &Range<u64>) -> Result<Option<Vec<u8>>, Error> {
    let words: Vec<u32> = file.image.reader.records(table.start, length(table) / 4, WHAT)?;
    let (old_buckets, old_chains) = words[2..].split_at(words[0] as usize);
    let mut name_indexes = Vec::new();
    file.dynamic.scan_symbols(&file.image, |symbol| name_indexes.push(symbol.name))?;
    if old_buckets.len() < 8 || name_indexes.len() != old_chains.len() {
        return Ok(None);
    }
    let mut hashed = Vec::new();
    for mut symbol in old_buckets.iter().map(|&first| first as usize) {
        while symbol != 0 {
            let Some(&next) = old_chains.get(symbol).filter(|_| hashed.len() < old_chains.len()) else {
                return Ok(None);
            };
            hashed.push(symbol);
            symbol = next as usize;
        }
    }

    let (mut buckets, mut chains) = (vec![0; (old_buckets.len() * 3 / 4) | 1], vec![0; old_chains.len()]);
    let mut names = file.dynamic.strings(&file.image);
    for symbol in hashed.into_iter().rev() {
        let bucket = elf::hash(names.bytes(name_indexes[symbol].into())?) as usize % buckets.len();
        chains[symbol] = std::mem::replace(&mut buckets[bucket], symbol as u32);
    }
    let header = vec![buckets.len() as u32, chains.len() as u32];
    Ok(Some(u32::encode(file.image.machine(), &[header, buckets, chains].concat())))
}
