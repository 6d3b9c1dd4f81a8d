//! The payload folder of a wheel that programs run from: its files without links, and with run paths into the core's.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use components::scan::{self, Tree};
use formats::model::{Body, Entry};
use itertools::Itertools;
use planner::wheel::{self, Names, Storage};
use rocpack_core::{Detail, TreePath, codes};
use rpath_fixer::{Dependent, ElfFacts, Owner, Reach, Resolver, RunPath, Tag, origin_entry};

use super::Faults;
use super::lists::RuntimeList;
use crate::glob::{Filter, Globs};

/// Files with these endings are data, even if they are ELF files.
const NEVER_EDITED: [&str; 6] = [".hsaco", ".co", ".txt", ".h", ".hpp", ".lib"];

pub struct Payload {
    /// In site-packages.
    pub folder: TreePath,
    /// By their paths below it.
    pub files: BTreeMap<TreePath, Stored>,
    /// The names of libraries that are left out, each with the path that its library is stored at.
    pub aliases: HashMap<TreePath, TreePath>,
}

pub enum Stored {
    Copy(scan::Entry),
    /// Stands for a link to the program at this path.
    Launcher(TreePath),
}

/// All that links may lead to.
pub struct LinkTargets<'a> {
    pub names: Names<'a>,
    pub opened_by_name: &'a Globs,
}

impl Payload {
    pub fn collect(
        folder: TreePath,
        taken: &Tree,
        list: &RuntimeList,
        all: &LinkTargets,
        faults: &mut Faults,
    ) -> Result<Self> {
        let mut payload = Self { folder, files: BTreeMap::new(), aliases: HashMap::new() };
        let filter = Filter::new(&list.include, &list.exclude)?;
        let holds = |path: &TreePath| taken.get(path.as_str()).is_some() && filter.accepts(path);
        for (path, entry) in taken.iter().filter(|(path, entry)| !entry.is_directory() && holds(path)) {
            let stored = match all.names.storage(path, || all.opened_by_name.matches(path)) {
                Storage::Program(program, _) if holds(program) => Stored::Launcher(program.clone()),
                Storage::File(_, file) | Storage::Program(_, file) => Stored::Copy(file.clone()),
                Storage::Unnamed(soname, _, file) => {
                    faults.add(
                        codes::LIBRARY_WOULD_VANISH,
                        Detail::about(path, format!("has the soname {soname}")),
                    );
                    Stored::Copy(file.clone())
                }
                Storage::Alias(library) => {
                    payload.aliases.insert(path.clone(), library.clone());
                    continue;
                }
                Storage::FolderLink => continue,
                Storage::Dangling => {
                    faults.add_dangling(path, entry);
                    continue;
                }
            };
            payload.files.insert(path.clone(), stored);
        }
        for (path, original) in &list.copies {
            if let Some((_, file)) = taken.follow(original.as_str()) {
                payload.files.entry(path.clone()).or_insert(Stored::Copy(file.clone()));
            }
        }
        Ok(payload)
    }

    /// `core` is the payload that run paths lead into, which may be this one.
    pub fn members(&self, list: &RuntimeList, core: &Self, faults: &mut Faults) -> Vec<Entry> {
        let mut libraries = Resolver::new("/");
        for payload in [self, core] {
            for (path, facts) in payload.files.iter().filter_map(|(path, stored)| Some((path, stored.elf()?)))
            {
                libraries.add_file(payload.folder.join(path).as_str(), facts, &Owner::Base);
            }
        }
        let member = |(path, stored): (&TreePath, &Stored)| {
            let name = self.folder.join(path);
            let (is_executable, body) = match stored {
                Stored::Launcher(program) => (true, wheel::launcher(path, program)),
                Stored::Copy(entry) => {
                    let added = list
                        .run_path
                        .iter()
                        .map(|folder| from_site_packages(&name, &core.folder.join(folder)));
                    let run_path =
                        editable(path, entry).map(|facts| extended(&name, facts, added, &libraries));
                    (entry.is_executable(), copy(path, entry, run_path, faults)?)
                }
            };
            Some(wheel::member(name, is_executable, body))
        };
        self.files.iter().filter_map(member).collect()
    }
}

impl Stored {
    fn elf(&self) -> Option<&ElfFacts> {
        if let Self::Copy(entry) = self { entry.elf() } else { None }
    }
}

pub fn editable<'a>(path: &TreePath, entry: &'a scan::Entry) -> Option<&'a ElfFacts> {
    let is_data = NEVER_EDITED.iter().any(|ending| path.file_name().ends_with(ending));
    entry.elf().filter(|facts| facts.kind.takes_run_path() && !is_data)
}

/// The bytes of a file, with these entries as its `DT_RPATH`.
pub fn copy(
    path: &TreePath,
    entry: &scan::Entry,
    entries: Option<Vec<String>>,
    faults: &mut Faults,
) -> Option<Body> {
    let run_path =
        entries.filter(|entries| !entries.is_empty()).map(|entries| RunPath { tag: Tag::Rpath, entries });
    let body = wheel::body(entry.file()?, run_path.as_ref(), path.as_str());
    body.map_err(|line| faults.add(codes::RUN_PATH_NOT_SET, line)).ok()
}

/// TheRock's entries climb to site-packages even where a shorter way would do.
fn from_site_packages(file: &TreePath, folder: &TreePath) -> String {
    format!("$ORIGIN/{}{folder}", "../".repeat(file.ancestors().count()))
}

/// The file's entries, then the `added` ones, and then any without which it would not find a library.
fn extended(
    name: &TreePath,
    facts: &ElfFacts,
    added: impl Iterator<Item = String>,
    libraries: &Resolver,
) -> Vec<String> {
    let entries = facts.run_path_entries().iter().cloned().chain(added).collect_vec();
    let facts =
        ElfFacts { run_path: Some(RunPath { tag: Tag::Rpath, entries: entries.clone() }), ..facts.clone() };
    let dependent = Dependent { path: name.as_ref(), facts: &facts, owner: &Owner::Base };
    let unreached =
        facts.needed.iter().filter(|it| libraries.reach(dependent.path, &facts, it) == Reach::OffRunPath);
    let folders = unreached.filter_map(|soname| libraries.resolve(soname, dependent)?.path.parent()).unique();
    entries.into_iter().chain(folders.map(|folder| origin_entry(Path::new(name.folder()), folder))).collect()
}
