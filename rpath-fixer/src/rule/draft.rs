//! Puts one file's entries together.
//!
//! The entries are, in order: the standard folders; the folders of the needed libraries; old entries
//! that lead into the prefix; extra entries; and old entries elsewhere that supply a library. A folder
//! then moves forward if an earlier one would give the loader the wrong copy of a library.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{Decision, DropReason, Note, Rule};
use crate::paths::{after_origin, folder_of, normalize, origin_entry};
use crate::resolver::STANDARD_FOLDERS;
use crate::{Dependent, ElfFacts, ElfKind, Found, Owner, Resolver, RunPath};

pub struct Draft<'a> {
    rule: &'a Rule<'a>,
    facts: &'a ElfFacts,
    /// The folders that hold the file.
    homes: Vec<&'a Path>,
    /// Other folders that hold symlinks to it.
    link_homes: Vec<&'a Path>,
    /// The chosen copy of each needed library.
    found: Vec<Option<Found<'a>>>,
    entries: Vec<String>,
}

impl Draft<'_> {
    pub fn decide(rule: &Rule, paths: &[&Path], facts: &ElfFacts, owner: &Owner) -> Option<Decision> {
        let dependent =
            Dependent { path: paths.first().filter(|_| facts.kind.takes_run_path())?, facts, owner };
        let mut homes: Vec<&Path> = paths.iter().map(|path| folder_of(path)).collect();
        homes.dedup();
        let mut draft = Draft {
            rule,
            facts,
            link_homes: link_homes(rule.resolver, paths, &homes, facts),
            homes,
            found: facts.needed.iter().map(|soname| rule.resolver.resolve(soname, dependent)).collect(),
            entries: Vec::new(),
        };
        draft.add_library_folders();
        let old = facts.run_path.iter().flat_map(|run_path| &run_path.entries);
        let outside: Vec<&String> = old.filter(|entry| !draft.keep_if_inside(entry)).collect();
        draft.add_extra();
        let notes = draft.judge_outside(&outside);
        draft.put_chosen_copies_first();
        Some(Decision { run_path: RunPath { tag: rule.tag, entries: draft.entries }, notes })
    }

    fn add(&mut self, entries: impl IntoIterator<Item = String>) {
        for entry in entries {
            if !self.entries.contains(&entry) {
                self.entries.push(entry);
            }
        }
    }

    fn add_folder(&mut self, folder: &Path) {
        self.add(self.homes.iter().map(|home| origin_entry(home, folder)).collect::<Vec<_>>());
    }

    fn add_library_folders(&mut self) {
        let mut entries = Vec::new();
        for home in self.homes.iter().chain(&self.link_homes) {
            if self.homes.contains(home) {
                entries.extend(STANDARD_FOLDERS.map(|folder| origin_entry(home, Path::new(folder))));
            }
            entries.extend(self.found.iter().flatten().map(|found| self.rule.entry_for(found, home)));
        }
        self.add(entries);
    }

    /// Keeps an old entry that leads into the prefix or the base, since `dlopen` may need it.
    fn keep_if_inside(&mut self, entry: &str) -> bool {
        if self.entries.iter().any(|present| present == entry) {
            return true;
        }
        let mut homes = self.homes.iter().chain(&self.link_homes);
        let inside = homes.find_map(|home| self.rule.below_prefix(entry, home));
        // Where `$ORIGIN` has several meanings, only the entry's own text keeps them all.
        let is_ambiguous = after_origin(entry).is_some() && self.homes.len() + self.link_homes.len() > 1;
        let is_in_base = self.rule.separate_base().is_some_and(|base| normalize(entry).starts_with(base));
        match inside {
            _ if self.rule.is_dropped(entry) => return false,
            Some(_) if is_ambiguous => self.add([entry.to_owned()]),
            Some(folder) => self.add_folder(&folder),
            None if is_in_base => self.add([normalize(entry).display().to_string()]),
            None => return false,
        }
        true
    }

    fn add_extra(&mut self) {
        for entry in self.rule.extra {
            if entry.starts_with('/') || after_origin(entry).is_some() {
                self.add([entry.clone()]);
            } else {
                self.add_folder(&normalize(entry));
            }
        }
    }

    /// Keeps each entry that is the first to supply a library which the prefix lacks.
    fn judge_outside(&mut self, outside: &[&String]) -> Vec<Note> {
        let needed = self.facts.needed.iter().zip(&self.found);
        let mut missing: Vec<&String> =
            needed.filter(|(_, found)| found.is_none()).map(|(name, _)| name).collect();
        let mut notes = Vec::new();
        for &entry in outside {
            if !self.entries.contains(entry) {
                let note = self.judge(entry.clone(), &mut missing);
                self.add(matches!(note, Note::KeptOutside { .. }).then(|| entry.clone()));
                notes.push(note);
            }
        }
        notes
    }

    fn judge(&self, entry: String, missing: &mut Vec<&String>) -> Note {
        let root = self.rule.tree.unwrap_or(self.rule.resolver.prefix());
        let folder = match after_origin(&entry) {
            Some(rest) => normalize(root.join(self.homes[0]).join(rest)),
            None if !entry.starts_with('/') => {
                return Note::Dropped { entry, reason: DropReason::WorkingDirectory };
            }
            None if self.rule.is_dropped(&entry) => {
                return Note::Dropped { entry, reason: DropReason::BuildFolder };
            }
            None => PathBuf::from(&entry),
        };
        let is_supplied = |name: &mut &String| (self.rule.is_library)(&folder.join(name), self.facts.machine);
        match missing.extract_if(.., is_supplied).min() {
            Some(library) => Note::KeptOutside { entry, library: library.clone() },
            None => Note::Dropped { entry, reason: DropReason::Unused },
        }
    }

    fn put_chosen_copies_first(&mut self) {
        // One move can undo another. If the choices contradict each other, those between owners win.
        for only_between_owners in [false, true] {
            for _ in 0..self.entries.len() {
                let mut chosen = self.found.iter().flatten();
                let Some(range) = chosen.find_map(|found| self.shadowing(found, only_between_owners)) else {
                    break;
                };
                self.entries[range].rotate_right(1);
            }
        }
    }

    /// From the position of an entry that gives another copy than `found`, to that of the one that gives it.
    fn shadowing(&self, found: &Found, only_between_owners: bool) -> Option<RangeInclusive<usize>> {
        let (name, resolver) = (found.path.file_name()?, self.rule.resolver);
        self.homes.iter().find_map(|home| {
            let wanted = self.rule.entry_for(found, home);
            let right = self.entries.iter().position(|entry| *entry == wanted)?;
            let (wrong, file) = self.entries[..right].iter().enumerate().find_map(|(index, entry)| {
                let folder = self.rule.below_prefix(entry, home)?;
                Some((index, resolver.library_at(&folder.join(name), self.facts.machine)?))
            })?;
            let matters = !only_between_owners || resolver.owner_of(file) != resolver.owner_of(found.file);
            (file != found.file && matters).then_some(wrong..=right)
        })
    }
}

/// A library that is opened through a symlink has the symlink's folder as its `$ORIGIN`.
fn link_homes<'a>(
    resolver: &'a Resolver,
    paths: &[&Path],
    homes: &[&Path],
    facts: &ElfFacts,
) -> Vec<&'a Path> {
    let links = paths.iter().filter(|_| facts.kind == ElfKind::Library);
    let folders = links.flat_map(|path| resolver.links_to(path)).map(folder_of);
    let mut folders: Vec<&Path> = folders.filter(|folder| !homes.contains(folder)).collect();
    folders.sort();
    folders.dedup();
    folders
}
