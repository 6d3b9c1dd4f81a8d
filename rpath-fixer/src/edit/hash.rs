//! A smaller hash table that finds the same symbols. It is the one source of room that grows with their number.

use std::ops::Range;

use object::elf;

use super::{Subject, length};
use crate::Error;
use crate::elf::{HashStyle, HashTable, Record};

const WHAT: &str = "the symbol hash table";
/// No table shrinks past these, however often the file is edited.
const FEWEST_FILTER_BITS_PER_SYMBOL: usize = 2;
const MOST_SYMBOLS_PER_BUCKET: usize = 4;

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
    let symbols = buckets_and_chains.len() / 4 - header[0] as usize;
    if half * 8 < symbols * FEWEST_FILTER_BITS_PER_SYMBOL {
        return Ok(None);
    }
    let mut bytes = u32::encode(machine, &header);
    bytes.extend(filter.iter().zip(&filter[half..]).map(|(low, high)| low | high));
    bytes.extend(buckets_and_chains);
    Ok(Some(bytes))
}

/// With three quarters of the buckets. Symbols that shared a chain keep their order, for those of one name.
fn with_fewer_buckets(file: &Subject, table: &Range<u64>) -> Result<Option<Vec<u8>>, Error> {
    let words: Vec<u32> = file.image.reader.records(table.start, length(table) / 4, WHAT)?;
    let (old_buckets, old_chains) = words[2..].split_at(words[0] as usize);
    let (mut buckets, mut chains) = (vec![0; (old_buckets.len() * 3 / 4) | 1], vec![0; old_chains.len()]);
    if buckets.len() >= old_buckets.len() || buckets.len() * MOST_SYMBOLS_PER_BUCKET < chains.len() {
        return Ok(None);
    }
    let hashes = name_hashes(file)?;
    let Some(symbols) = chained(old_buckets, old_chains).filter(|_| hashes.len() == chains.len()) else {
        return Ok(None);
    };
    for symbol in symbols.into_iter().rev() {
        let bucket = hashes[symbol] as usize % buckets.len();
        chains[symbol] = std::mem::replace(&mut buckets[bucket], symbol as u32);
    }
    let header = vec![buckets.len() as u32, chains.len() as u32];
    Ok(Some(u32::encode(file.image.machine(), &[header, buckets, chains].concat())))
}

/// The symbols of each chain in turn. `None` if chains meet, or lead out of the table.
fn chained(buckets: &[u32], chains: &[u32]) -> Option<Vec<usize>> {
    let mut unvisited: Vec<_> = chains.iter().copied().map(Some).collect();
    let mut symbols = Vec::new();
    for mut symbol in buckets.iter().map(|&first| first as usize) {
        while symbol != 0 {
            symbols.push(symbol);
            symbol = unvisited.get_mut(symbol)?.take()? as usize;
        }
    }
    Some(symbols)
}

/// By symbol. The names are read in the order of the file.
fn name_hashes(file: &Subject) -> Result<Vec<u32>, Error> {
    let mut names = Vec::new();
    file.dynamic.scan_symbols(&file.image, |symbol| names.push((symbol.name, names.len())))?;
    names.sort_unstable();
    let (mut strings, mut hashes) = (file.dynamic.strings(&file.image), vec![0; names.len()]);
    for (name, symbol) in names {
        hashes[symbol] = elf::hash(strings.bytes(name.into())?);
    }
    Ok(hashes)
}

#[cfg(test)]
mod tests {
    use super::chained;

    #[test]
    fn chains_that_meet_or_loop_are_not_followed() {
        assert_eq!(chained(&[2, 0, 3], &[0, 0, 1, 0]), Some(vec![2, 1, 3]));
        for (buckets, chains) in [([1, 1], [0, 0]), ([1, 0], [0, 1]), ([2, 0], [0, 0])] {
            assert_eq!(chained(&buckets, &chains), None);
        }
    }
}
