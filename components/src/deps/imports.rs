//! The symbols that a file takes from its libraries.

use std::collections::HashSet;
use std::fs::File;

use object::{Object, ObjectSymbol, ReadCache, SymbolKind};
use rpath_fixer::{DynamicSymbols, ElfKind};

use crate::scan::Entry;

/// Their names, without versions. Unlike the scan's facts, they cost a read of the file's dynamic symbols.
pub fn imported_symbols(entry: &Entry) -> Result<HashSet<String>, rpath_fixer::Error> {
    let (Some(file), Some(facts)) = (entry.file(), entry.elf()) else { return Ok(HashSet::new()) };
    let file = File::open(&file.source)?;
    let undefined = DynamicSymbols::read(&file)?.undefined;
    let mut names: HashSet<_> = undefined.into_iter().map(|symbol| symbol.name).collect();
    // A program defines its own copy of each library variable that it uses, and the loader fills it in.
    if facts.kind == ElfKind::Executable
        && let Ok(program) = object::File::parse(&ReadCache::new(&file))
    {
        let variables = program.dynamic_symbols().filter(|symbol| symbol.kind() == SymbolKind::Data);
        names.extend(variables.filter_map(|symbol| Some(symbol.name().ok()?.to_owned())));
    }
    Ok(names)
}
