//! ELF files that are damaged, or that do not belong together.

use std::collections::{BTreeMap, BTreeSet};

use rocpack_core::{Detail, TreePath, codes};
use rpath_fixer::{ElfKind, Machine, main_machine};

use super::Hits;
use super::locate::Locator;
use crate::scan::{Content, Entry};
use crate::tables::LAYOUT;

pub fn examine(locator: &Locator, hits: &mut Hits) {
    broken_files(locator, hits);
    architectures(locator, hits);
    sonames(locator, hits);
}

/// Any other file that only starts as ELF does is data, such as a parser's test case.
fn broken_files(locator: &Locator, hits: &mut Hits) {
    for (path, entry) in locator.tree.iter() {
        if let Some(Content::BrokenElf(reason)) = entry.content()
            && (entry.is_executable() || path.file_name().split('.').skip(1).any(|part| part == "so"))
        {
            hits.add(codes::BROKEN_ELF, Detail::about(locator.show(path), reason));
        }
    }
}

fn architectures(locator: &Locator, hits: &mut Hits) {
    let programs =
        locator.tree.iter().filter(|(_, entry)| entry.is_executable()).filter_map(|(path, entry)| {
            let is_program = |kind| matches!(kind, ElfKind::Executable | ElfKind::StaticExecutable);
            Some((path, entry.elf().filter(|facts| is_program(facts.kind))?))
        });
    let programs: Vec<_> = programs.collect();
    let Some(main) = main_machine(programs.iter().map(|&(_, facts)| facts)) else { return };
    for (path, facts) in programs.into_iter().filter(|(_, facts)| facts.machine != main) {
        let what = format!("is for {}, and other programs are for {main}", facts.machine);
        hits.add(codes::MIXED_ARCHITECTURES, Detail::about(locator.show(path), what));
    }
}

fn sonames(locator: &Locator, hits: &mut Hits) {
    let mut copies = BTreeMap::<(&str, Machine), Vec<&TreePath>>::new();
    // The loader knows two names of one inode for the same library.
    let mut inodes = BTreeSet::new();
    let mut is_new = |entry: &Entry| {
        entry.file().and_then(|file| file.link_group).is_none_or(|inode| inodes.insert(inode))
    };
    for (path, entry) in locator.tree.iter() {
        if let Some(facts) = entry.elf().filter(|facts| facts.kind == ElfKind::Library)
            && let Some(soname) = &facts.soname
            && is_new(entry)
        {
            copies.entry((soname, facts.machine)).or_default().push(path);
        }
    }
    let is_public = |path: &TreePath| {
        let folder = path.parent().and_then(|folder| folder.strip_prefix(locator.prefix.below_root()));
        folder.is_some_and(|folder| LAYOUT.public_folders.iter().any(|public| public == folder.as_str()))
    };
    for ((soname, _), paths) in copies {
        let first = paths.iter().find(|path| is_public(path)).unwrap_or(&paths[0]);
        for copy in paths.iter().filter(|copy| *copy != first) {
            let competes = is_public(copy) && copy.folder() != first.folder();
            let [first, copy] = [first, copy].map(|path| locator.show(path));
            let line = Detail::from(format!("{soname}: {first}, {copy}")).name(soname).path(copy);
            // To allow the first of many copies says nothing of the others.
            let line = if paths.len() == 2 { line.path(first) } else { line };
            hits.add(if competes { codes::DUPLICATE_SONAME } else { codes::LIBRARY_COPY }, line);
        }
    }
}
