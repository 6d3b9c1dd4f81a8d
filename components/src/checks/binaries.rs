//! ELF files that are damaged, or that do not belong together.

use std::collections::{BTreeMap, BTreeSet};

use rocpack_core::{Detail, TreePath, codes};
use rpath_fixer::{ElfKind, Machine};

use super::Hits;
use super::locate::Locator;
use crate::scan::{Content, Entry};

/// Below the prefix. Every run path leads to these.
const PUBLIC_FOLDERS: [&str; 3] = ["lib", "lib64", "lib/llvm/lib"];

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
    let mut programs = BTreeMap::<Machine, (&TreePath, usize)>::new();
    for (path, entry) in locator.tree.iter().filter(|(_, entry)| entry.is_executable()) {
        let is_program = |kind| matches!(kind, ElfKind::Executable | ElfKind::StaticExecutable);
        if let Some(facts) = entry.elf().filter(|facts| is_program(facts.kind)) {
            programs.entry(facts.machine).or_insert((path, 0)).1 += 1;
        }
    }
    for (machine, (first, count)) in programs.iter().filter(|_| programs.len() > 1) {
        hits.add(
            codes::MIXED_ARCHITECTURES,
            format!("{machine}: {count}, such as {}", locator.show(first)).into(),
        );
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
    for ((soname, _), paths) in copies.into_iter().filter(|(_, paths)| paths.len() > 1) {
        let folders =
            paths.iter().filter_map(|path| path.parent()?.strip_prefix(locator.prefix.below_root()));
        let public: BTreeSet<_> =
            folders.filter(|folder| PUBLIC_FOLDERS.contains(&folder.as_str())).collect();
        let shown: Vec<_> = paths.iter().map(|path| locator.show(path)).collect();
        let check = if public.len() > 1 { codes::DUPLICATE_SONAME } else { codes::LIBRARY_COPY };
        hits.add(
            check,
            shown
                .iter()
                .fold(Detail::from(format!("{soname}: {}", shown.join(", "))).name(soname), Detail::path),
        );
    }
}
