//! Finds the libraries that files name in their text, as a program does that calls `dlopen`.

use std::collections::HashSet;
use std::fs::File;

use object::{Object, ObjectSection, ReadCache};
use rayon::prelude::*;
use regex::bytes::regex;
use rocpack_core::TreePath;
use rpath_fixer::ElfKind;

use crate::scan::{Content, Entry};

/// Those of `names` that a script, a file of settings or the constants of an ELF file among `files` spell out.
/// A file that cannot be read names nothing: packing it will report it.
pub fn mentioned<'a>(names: &[&'a str], files: Vec<(&TreePath, &Entry)>) -> HashSet<&'a str> {
    if names.is_empty() {
        return HashSet::new();
    }
    let pattern = regex!(r"(?-u)(lib[\w.+-]*\.so)(?:[^\w.]|$)");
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
        Content::Elf(facts) if facts.kind.takes_run_path() || facts.kind == ElfKind::StaticExecutable => {
            let cache = ReadCache::new(File::open(&file.source).ok()?);
            let elf = object::File::parse(&cache).ok()?;
            let sections = [".rodata", ".data"].map(|name| elf.section_by_name(name)?.data().ok());
            Some(sections.map(Option::unwrap_or_default).join(&0))
        }
        _ if file.is_interpreted(path) => Some(file.read().ok()?.into_owned()),
        _ => None,
    }
}
