//! Finds the libraries that files name in their text, as a program does that calls `dlopen`.

use std::collections::HashSet;
use std::fs::File;

use object::{Object, ObjectSection, ReadCache};
use rayon::prelude::*;
use regex::bytes::Regex;
use rocpack_core::TreePath;

use crate::scan::{Content, Entry};

/// Those of `names` that a script, a Python module or the constants of an ELF file among `files` spell out.
/// A file that cannot be read names nothing: packing it will report it.
pub fn mentioned<'a>(names: &[&'a str], files: Vec<(&TreePath, &Entry)>) -> HashSet<&'a str> {
    if names.is_empty() {
        return HashSet::new();
    }
    let pattern = Regex::new(r"(?-u)(lib[\w.+-]*\.so)(?:[^\w.]|$)").expect("a valid pattern");
    let in_file = |(path, entry)| {
        let text = text_of(path, entry).unwrap_or_default();
        let found: HashSet<_> = pattern.captures_iter(&text).map(|found| found.extract::<1>().1[0]).collect();
        names.iter().copied().filter(|name| found.contains(name.as_bytes())).collect::<Vec<_>>()
    };
    files.into_par_iter().flat_map_iter(in_file).collect()
}

fn text_of(path: &TreePath, entry: &Entry) -> Option<Vec<u8>> {
    let file = entry.file()?;
    match &file.content {
        Content::Elf(facts) if facts.kind.takes_run_path() => {
            let cache = ReadCache::new(File::open(&file.source).ok()?);
            Some(object::File::parse(&cache).ok()?.section_by_name(".rodata")?.data().ok()?.to_vec())
        }
        Content::Script(_) => std::fs::read(&file.source).ok(),
        _ if [".py", ".sh"].iter().any(|end| path.as_str().ends_with(end)) => {
            std::fs::read(&file.source).ok()
        }
        _ => None,
    }
}
