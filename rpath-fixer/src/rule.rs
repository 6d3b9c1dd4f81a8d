//! The run path that a file should have. A pure function: the one question about the host is asked
//! through [`Rule::is_library`].
//!
//! The entries are, in order: the standard folders; the folders of the needed libraries; old entries
//! that lead into the prefix; extra entries; and old entries elsewhere that supply a library. A folder
//! then moves forward if an earlier one would give the loader the wrong copy of a library.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::paths::{after_origin, entry_below_prefix, folder_of, normalize, origin_entry};
use crate::resolver::STANDARD_FOLDERS;
use crate::{ElfFacts, ElfKind, Found, Machine, Owner, Resolver, RunPath, Seeker, Tag};

#[derive(Debug, Clone)]
pub struct Rule<'a> {
    pub resolver: &'a Resolver,
    pub tag: Tag,
    /// Entries to add. One that starts with `$ORIGIN` or `/` is taken as it is; any other is a folder
    /// below the prefix.
    pub extra: &'a [String],
    /// Build, source and stage folders, as absolute paths. Entries that lead into them go.
    pub dropped_folders: &'a [PathBuf],
    /// Where the files are now, if entries that name that place mean the prefix.
    pub tree: Option<&'a Path>,
    /// Where the base is installed, if not in the prefix. Its folders then get absolute entries.
    pub base_prefix: Option<&'a Path>,
    /// Whether there is a library for a machine at an absolute path outside the prefix.
    pub is_library: fn(&Path, Machine) -> bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Decision {
    pub run_path: RunPath,
    pub notes: Vec<Note>,
}

/// What became of an old entry that does not lead into the prefix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "note", rename_all = "kebab-case")]
pub enum Note {
    KeptOutside { entry: String, library: String },
    Dropped { entry: String, reason: DropReason },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DropReason {
    /// Empty or relative, so that whoever chooses the working directory chooses the libraries.
    WorkingDirectory,
    BuildFolder,
    Unused,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KeptOutside { entry, library } => {
                write!(f, "{entry:?} is outside the prefix, and stays because it supplies {library}")
            }
            Self::Dropped { entry, reason } => {
                let reason = match reason {
                    DropReason::WorkingDirectory => "depends on the working directory",
                    DropReason::BuildFolder => "is a build, source or stage folder",
                    DropReason::Unused => "is outside the prefix and supplies no needed library",
                };
                write!(f, "{entry:?} goes, because it {reason}")
            }
        }
    }
}

/// Whether this machine has, at `path`, an ELF file for `machine`.
pub fn is_library_on_host(path: &Path, machine: Machine) -> bool {
    let facts = || ElfFacts::read(&File::open(path).ok()?).ok()?;
    path.is_file() && facts().is_some_and(|facts| facts.machine == machine)
}

impl<'a> Rule<'a> {
    /// The rule with `DT_RUNPATH` and nothing added or dropped, which looks on this host for outside libraries.
    pub fn new(resolver: &'a Resolver) -> Self {
        Self {
            resolver,
            tag: Tag::Runpath,
            extra: &[],
            dropped_folders: &[],
            tree: None,
            base_prefix: None,
            is_library: is_library_on_host,
        }
    }

    /// The run path of the file that has all the names `paths` below the prefix (more than one for hard
    /// links). `None` for a kind of file that is never touched.
    pub fn decide(&self, paths: &[impl AsRef<Path>], facts: &ElfFacts, owner: &Owner) -> Option<Decision> {
        let mut paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        // Shallowest first: from there, the entries of a deeper name may climb out of the prefix.
        paths.sort_by_key(|path| (path.components().count(), *path));
        let seeker = Seeker { path: paths.first().filter(|_| facts.kind.takes_run_path())?, facts, owner };
        let mut homes: Vec<&Path> = paths.iter().map(|path| folder_of(path)).collect();
        homes.dedup();
        let mut draft = Draft {
            rule: self,
            facts,
            link_homes: self.link_homes(&paths, &homes, facts),
            homes,
            found: facts.needed.iter().map(|soname| self.resolver.resolve(soname, seeker)).collect(),
            entries: Vec::new(),
        };
        draft.add_library_folders();
        let old = facts.run_path.iter().flat_map(|run_path| &run_path.entries);
        let outside: Vec<&String> = old.filter(|entry| !draft.keep_if_inside(entry)).collect();
        draft.add_extra();
        let notes = draft.judge_outside(&outside);
        draft.put_chosen_copies_first();
        Some(Decision { run_path: RunPath { tag: self.tag, entries: draft.entries }, notes })
    }

    /// A library that is opened through a symlink has the symlink's folder as its `$ORIGIN`.
    fn link_homes(&self, paths: &[&Path], homes: &[&Path], facts: &ElfFacts) -> Vec<&'a Path> {
        let links = paths.iter().filter(|_| facts.kind == ElfKind::Library);
        let folders = links.flat_map(|path| self.resolver.links_to(path)).map(folder_of);
        let mut folders: Vec<&Path> = folders.filter(|folder| !homes.contains(folder)).collect();
        folders.sort();
        folders.dedup();
        folders
    }

    fn entry_for(&self, found: &Found, home: &Path) -> String {
        match self.separate_base().filter(|_| *found.owner == Owner::Base) {
            Some(base) => normalize(base.join(folder_of(found.path))).display().to_string(),
            None => origin_entry(home, folder_of(found.path)),
        }
    }

    fn separate_base(&self) -> Option<&Path> {
        self.base_prefix.filter(|base| *base != self.resolver.prefix())
    }

    /// Whether `entry` lies in a dropped folder, and not in a prefix that lies within that folder.
    fn is_dropped(&self, entry: &str) -> bool {
        let path = normalize(entry);
        let kept = [Some(self.resolver.prefix()), self.tree, self.base_prefix];
        let holders = || kept.iter().flatten().filter(|root| path.starts_with(root));
        let mut dropped = self.dropped_folders.iter().filter(|folder| path.starts_with(folder));
        dropped.any(|folder| !holders().any(|root| root.starts_with(folder)))
    }

    fn below_prefix(&self, entry: &str, home: &Path) -> Option<PathBuf> {
        let mut roots = self.tree.into_iter().chain([self.resolver.prefix()]);
        roots.find_map(|root| entry_below_prefix(entry, home, root))
    }
}

/// One file's run path as it is put together.
struct Draft<'a> {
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
        if self.entries.iter().any(|it| it == entry) {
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
        let mut missing: Vec<&String> = needed.filter(|(_, it)| it.is_none()).map(|(name, _)| name).collect();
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
        // One move can undo another. The rounds end sooner unless the choices contradict each other.
        for _ in 0..self.entries.len() {
            let mut chosen = self.found.iter().flatten();
            let Some((wrong, right)) = chosen.find_map(|found| self.shadowing(found)) else { return };
            self.entries[wrong..=right].rotate_right(1);
        }
    }

    /// The positions of an entry that gives another copy than `found`, and of the later one that gives it.
    fn shadowing(&self, found: &Found) -> Option<(usize, usize)> {
        let name = found.path.file_name()?;
        self.homes.iter().find_map(|home| {
            let wanted = self.rule.entry_for(found, home);
            let right = self.entries.iter().position(|entry| *entry == wanted)?;
            let (wrong, file) = self.entries[..right].iter().enumerate().find_map(|(index, entry)| {
                let folder = self.rule.below_prefix(entry, home)?;
                Some((index, self.rule.resolver.library_at(&folder.join(name), self.facts.machine)?))
            })?;
            (file != found.file).then_some((wrong, right))
        })
    }
}
