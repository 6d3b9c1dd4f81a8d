//! Collects one file's entries.
//!
//! They are, in order: the standard folders; the folders of the needed libraries; old entries that lead into the
//! prefix; extra entries; and old entries elsewhere that are of use.

use std::path::{Path, PathBuf};

use super::{Decision, DropReason, Note, Rule};
use crate::paths::{after_origin, folder_of, is_installed_location, normalize, origin_entry};
use crate::resolver::STANDARD_FOLDERS;
use crate::{Dependent, ElfFacts, Found, Owner, RunPath};

const MAX_ROUNDS: usize = 8;

pub struct Request<'a> {
    /// The file's paths below the prefix.
    pub names: Vec<&'a Path>,
    pub facts: ElfFacts,
    pub owner: &'a Owner,
    pub extra: &'a [String],
    pub additions: Additions<'a>,
}

#[derive(Clone, Copy)]
pub enum Additions<'a> {
    /// The standard folders, and those of all needed libraries.
    All,
    /// The folders of these libraries, after the old entries and only if those do not lead to them.
    Only(&'a [String]),
}

impl Request<'_> {
    pub fn decide(mut self, rule: &Rule) -> Decision {
        // Shallowest first: from there, the entries of a deeper name may climb out of the prefix.
        self.names.sort_by_key(|name| (name.components().count(), *name));
        let mut decision = Draft::decide(rule, &self);
        // The choice between equal copies follows the present order. Where no order gives every chosen
        // copy, the new one leads to other choices, so they are settled now and not by the next run.
        for _ in 0..MAX_ROUNDS {
            if self.facts.run_path.as_ref() == Some(&decision.run_path) {
                break;
            }
            self.facts.run_path = Some(decision.run_path);
            decision.run_path = Draft::decide(rule, &self).run_path;
        }
        decision
    }
}

pub struct Draft<'a> {
    pub rule: &'a Rule<'a>,
    pub facts: &'a ElfFacts,
    /// The folders that hold the file.
    pub folders: Vec<&'a Path>,
    /// All that `$ORIGIN` can mean: those folders, then the others that hold symlinks to the file.
    pub origins: Vec<&'a Path>,
    /// The chosen copy of each needed library.
    pub found: Vec<Option<Found<'a>>>,
    pub entries: Vec<String>,
}

impl Draft<'_> {
    fn decide(rule: &Rule, request: &Request) -> Decision {
        let Request { names, facts, owner, .. } = request;
        let dependent = Dependent { path: names[0], facts, owner };
        let mut folders: Vec<&Path> = names.iter().map(|name| folder_of(name)).collect();
        folders.dedup();
        let mut draft = Draft {
            rule,
            facts,
            origins: rule.origins(names, facts),
            folders,
            found: facts.needed.iter().map(|soname| rule.resolver.resolve(soname, dependent)).collect(),
            entries: Vec::new(),
        };
        let mut outside = Vec::new();
        let mut inside = Vec::new();
        for entry in facts.run_path_entries() {
            match draft.rewritten(entry) {
                // Made relative, an absolute entry would lead to a further folder from each other origin.
                Some(_) if matches!(request.additions, Additions::Only(_)) && draft.origins.len() > 1 => {
                    inside.push(entry.clone())
                }
                Some(entries) => inside.extend(entries),
                None => outside.push(entry),
            }
        }
        draft.add(match request.additions {
            Additions::All => [draft.library_entries(), inside].concat(),
            Additions::Only(sonames) => [inside, draft.entries_for_missing(sonames)].concat(),
        });
        draft.add_extra(request.extra);
        let notes = draft.add_outside(&outside);
        draft.sort();
        Decision { run_path: RunPath { tag: rule.tag, entries: draft.entries }, notes }
    }

    pub fn add(&mut self, entries: impl IntoIterator<Item = String>) {
        for entry in entries {
            if !self.entries.contains(&entry) {
                self.entries.push(entry);
            }
        }
    }

    fn library_entries(&self) -> Vec<String> {
        let mut entries = Vec::new();
        for origin in &self.origins {
            if self.folders.contains(origin) {
                entries.extend(STANDARD_FOLDERS.map(|folder| origin_entry(origin, Path::new(folder))));
            }
            entries.extend(self.found.iter().flatten().map(|found| self.rule.entry_for(found, origin)));
        }
        entries
    }

    fn entries_for_missing(&self, sonames: &[String]) -> Vec<String> {
        let mut entries = Vec::new();
        for (soname, found) in
            self.facts.needed.iter().zip(&self.found).filter(|(it, _)| sonames.contains(it))
        {
            let missing_from = self.origins.iter().filter(|origin| self.old_copy(origin, soname).is_none());
            entries
                .extend(missing_from.filter_map(|origin| Some(self.rule.entry_for(found.as_ref()?, origin))));
        }
        entries
    }

    /// The library that the old run path gives for `name`.
    pub fn old_copy(&self, origin: &Path, name: &str) -> Option<PathBuf> {
        self.rule.first_copy(self.facts.run_path_entries(), origin, name, self.facts.machine)
    }

    /// What takes the place of an old entry that leads into the prefix or the base. `dlopen` may need any of them.
    pub fn rewritten(&self, entry: &str) -> Option<Vec<String>> {
        let inside = self.origins.iter().find_map(|origin| self.rule.below_prefix(entry, origin));
        let is_in_base = self.rule.separate_base().is_some_and(|base| normalize(entry).starts_with(base));
        match inside {
            _ if self.rule.is_dropped(entry) => None,
            // Where `$ORIGIN` has several meanings, only the entry's own text keeps them all.
            Some(_) if after_origin(entry).is_some() && self.origins.len() > 1 => {
                Some(vec![entry.to_owned()])
            }
            Some(folder) => Some(self.origins.iter().map(|origin| origin_entry(origin, &folder)).collect()),
            None => is_in_base.then(|| vec![normalize(entry).display().to_string()]),
        }
    }

    fn add_extra(&mut self, extra: &[String]) {
        for entry in extra {
            if entry.starts_with('/') || after_origin(entry).is_some() {
                self.add([entry.clone()]);
            } else {
                let entries = self.folders.iter().map(|folder| origin_entry(folder, &normalize(entry)));
                self.add(entries.collect::<Vec<_>>());
            }
        }
    }

    /// Keeps the entries that lead to shipped folders, that `dlopen` may search, or that are the first to supply a
    /// library which the prefix lacks.
    fn add_outside(&mut self, outside: &[&String]) -> Vec<Note> {
        let needed = self.facts.needed.iter().zip(&self.found);
        let mut missing: Vec<&String> =
            needed.filter(|(_, found)| found.is_none()).map(|(name, _)| name).collect();
        let mut notes = Vec::new();
        for &entry in outside {
            let is_shipped = entry.starts_with('/') && (self.rule.is_shipped)(entry);
            let note = (!is_shipped && !self.entries.contains(entry))
                .then(|| self.note_on(entry.clone(), &mut missing));
            if !matches!(note, Some(Note::Dropped { .. })) {
                self.add([entry.clone()]);
            }
            notes.extend(note);
        }
        notes
    }

    fn note_on(&self, entry: String, missing: &mut Vec<&String>) -> Note {
        let root = self.rule.tree.unwrap_or(self.rule.resolver.prefix());
        let folder = match after_origin(&entry) {
            Some(rest) => normalize(root.join(self.folders[0]).join(rest)),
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
            None if self.facts.calls_dlopen
                && is_installed_location(&folder)
                && (self.rule.is_folder)(&folder) =>
            {
                Note::KeptForDlopen { entry }
            }
            None => Note::Dropped { entry, reason: DropReason::Unused },
        }
    }
}
