//! Symbols that a compiled Python module uses and nothing defines.
//!
//! The linker lets them pass, because a module takes Python's own from the interpreter. Python binds every symbol
//! when it imports a module, so one that is missing makes the import fail.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use rocpack_core::{Detail, Diagnostic, PythonVersion, TreePath, codes};
use rpath_fixer::{DynamicSymbols, ElfKind, Machine};

use crate::scan::{Entry, Tree};
use crate::split::Layout;

/// What every interpreter has loaded already.
pub const INTERPRETER_LIBRARIES: [&str; 2] = ["libc.so.6", "libm.so.6"];

/// `system` has the build machine's copies of the system's libraries, by soname. A module is judged only if all
/// of its libraries are at hand.
pub fn undefined_in_modules(
    layout: &Layout,
    base: &Tree,
    system: &HashMap<(String, Machine), Entry>,
) -> Option<Diagnostic> {
    let modules: Vec<_> =
        layout.tree.iter().filter(|(path, entry)| is_compiled_module(path, entry)).collect();
    if modules.is_empty() {
        return None;
    }
    let mut libraries: HashMap<_, _> =
        system.iter().map(|((name, machine), entry)| ((name.as_str(), *machine), entry)).collect();
    for tree in [base, &layout.tree] {
        let named = tree.iter().filter(|(path, _)| path.file_name().contains(".so"));
        libraries.extend(named.filter_map(|(path, _)| {
            let (_, entry) = tree.follow(path.as_str())?;
            Some(((path.file_name(), entry.elf()?.machine), entry))
        }));
    }
    let judged = modules.into_par_iter().filter_map(|(path, entry)| {
        Some((path, loaded_with(entry, &libraries)?, wanted_symbols(path, entry)?))
    });
    let mut modules: Vec<_> = judged.collect();

    let mut definitions = HashMap::new();
    for (_, loaded, wanted) in &mut modules {
        for &library in loaded.iter() {
            if let Some(file) = library.file().filter(|_| !wanted.is_empty()) {
                let defined = definitions.entry(&file.source).or_insert_with(|| defined_by(library));
                wanted.retain(|symbol| !defined.contains(symbol));
            }
        }
    }
    // A package may load any of its other files first, with RTLD_GLOBAL, or import the module from its own program.
    for (_, other) in layout.tree.iter().filter(|(_, entry)| entry.elf().is_some()) {
        modules.retain(|(.., wanted)| !wanted.is_empty());
        if modules.is_empty() {
            break;
        }
        let defined = defined_by(other);
        modules.iter_mut().for_each(|(.., wanted)| wanted.retain(|symbol| !defined.contains(symbol)));
    }
    let lines = modules
        .iter()
        .flat_map(|(path, _, wanted)| wanted.iter().map(|symbol| Detail::needs(layout.show(path), symbol)));
    codes::UNIMPORTABLE_MODULE.finding(lines)
}

/// By its name and place. Whether one without a version in its name has a `PyInit_` is seen later.
fn is_compiled_module(path: &TreePath, entry: &Entry) -> bool {
    entry.elf().is_some_and(|facts| facts.kind == ElfKind::Library)
        && path.as_str().ends_with(".so")
        && (is_tagged(path) || path.as_str().contains("/python") || !path.file_name().starts_with("lib"))
}

fn is_tagged(path: &TreePath) -> bool {
    path.as_str().ends_with(".abi3.so") || PythonVersion::of_module(path.file_name()).is_some()
}

/// The libraries that come with `module`. `None` if one is missing, or older than the one that it was built with.
fn loaded_with<'a>(
    module: &'a Entry,
    libraries: &HashMap<(&str, Machine), &'a Entry>,
) -> Option<Vec<&'a Entry>> {
    let machine = module.elf()?.machine;
    let mut seen = HashSet::from(INTERPRETER_LIBRARIES);
    let mut loaded = vec![module];
    for soname in INTERPRETER_LIBRARIES {
        loaded.push(libraries.get(&(soname, machine))?);
    }
    let mut next = 0;
    while let Some(user) = loaded.get(next).and_then(|entry| entry.elf()) {
        for soname in user.needed.iter().filter(|soname| PythonVersion::of_library(soname).is_none()) {
            let library = *libraries.get(&(soname.as_str(), machine))?;
            let defined = &library.elf()?.version_definitions;
            if user.version_needs.get(soname).into_iter().flatten().any(|version| !defined.contains(version))
            {
                return None;
            }
            loaded.extend(seen.insert(soname).then_some(library));
        }
        next += 1;
    }
    Some(loaded.split_off(1))
}

/// The symbols that the module must find, less the interpreter's. `None` if it is not a module after all.
fn wanted_symbols(path: &TreePath, entry: &Entry) -> Option<Vec<String>> {
    let symbols = read(entry)?;
    let is_module = is_tagged(path) || symbols.defined.iter().any(|name| name.starts_with("PyInit_"));
    let strong = symbols.undefined.into_iter().filter(|symbol| !symbol.is_weak).map(|symbol| symbol.name);
    is_module.then(|| strong.filter(|name| !name.trim_start_matches('_').starts_with("Py")).collect())
}

fn defined_by(entry: &Entry) -> HashSet<String> {
    read(entry).into_iter().flat_map(|symbols| symbols.defined).collect()
}

fn read(entry: &Entry) -> Option<DynamicSymbols> {
    DynamicSymbols::read(&std::fs::File::open(&entry.file()?.source).ok()?).ok()
}
