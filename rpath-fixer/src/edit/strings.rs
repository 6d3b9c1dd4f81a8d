//! Which bytes of the string table may be overwritten: those of the old run path, and padding.
//!
//! Linkers store a name that is the tail of another only once: the symbol `lib` may be the last
//! three bytes of the run path `/x/lib`. So every user of the string table is asked first.

use std::ops::Range;

use object::elf::{self, DynamicTag};

use super::length;
use crate::elf::{Dynamic, Image, Versions};
use crate::{Error, RunPath};

const DT_USED: DynamicTag = DynamicTag(0x7fff_fffe);
const OTHER_STRING_TAGS: [DynamicTag; 9] = [
    elf::DT_NEEDED,
    elf::DT_SONAME,
    elf::DT_AUXILIARY,
    elf::DT_FILTER,
    elf::DT_CONFIG,
    elf::DT_AUDIT,
    elf::DT_DEPAUDIT,
    elf::DT_MIPS_IVERSION,
    DT_USED,
];

/// For each run path, the indexes from its start on that nothing else uses. They take in as much of the
/// padding after it as `wanted` could fill. CMake leaves such padding when it installs a file.
pub fn spare_ranges(
    image: &Image,
    dynamic: &Dynamic,
    wanted: Option<&RunPath>,
) -> Result<Vec<Range<u64>>, Error> {
    let wanted_size = wanted.map_or(0, |wanted| wanted.to_string().len() as u64 + 1);
    let mut ranges = Vec::new();
    for index in [elf::DT_RUNPATH, elf::DT_RPATH].into_iter().filter_map(|tag| dynamic.value(tag)) {
        ranges.extend(whole_string(image, dynamic, index, wanted_size)?);
    }
    if ranges.is_empty() {
        return Ok(ranges);
    }
    let mut keep = |index: u64| {
        ranges.iter_mut().filter(|range| range.contains(&index)).for_each(|range| range.end = index);
    };
    OTHER_STRING_TAGS.iter().flat_map(|&tag| dynamic.values(tag)).for_each(&mut keep);
    Versions::read(image, dynamic)?.string_indexes().for_each(&mut keep);
    let saw_all_symbols = dynamic.scan_symbols(image, |symbol| keep(symbol.name.into()))?;
    ranges.retain(|range| saw_all_symbols && !range.is_empty());
    Ok(ranges)
}

/// The string at `index` with its padding; `None` if it is itself the tail of another.
fn whole_string(
    image: &Image,
    dynamic: &Dynamic,
    index: u64,
    wanted_size: u64,
) -> Result<Option<Range<u64>>, Error> {
    let mut strings = dynamic.strings(image);
    if index == 0 || !strings.bytes(index - 1)?.is_empty() {
        return Ok(None);
    }
    let end = index + strings.bytes(index)?.len() as u64 + 1;
    let useful = (index + wanted_size).min(length(&dynamic.string_table)).saturating_sub(end);
    let after = image.reader.bytes(dynamic.string_table.start + end, useful, "the string table")?;
    Ok(Some(index..end + after.iter().take_while(|&&byte| byte == 0).count() as u64))
}
