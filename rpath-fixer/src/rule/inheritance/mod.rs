//! What a library gets from the `DT_RPATH` of the files that load it.
//!
//! For a file without `DT_RUNPATH`, the loader searches its own `DT_RPATH`, then that of the file that loaded it, and so
//! on up to the program.

mod loader;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{InstalledFile, Rule};
use crate::RunPath;
pub use loader::trace;

#[derive(Default, Clone)]
pub struct Inherited {
    /// The inherited folders in which the file finds a library, as absolute paths.
    pub folders: Vec<PathBuf>,
    /// By name, the paths that it opens there. There are several if that depends on who loads the file.
    copies: BTreeMap<String, BTreeSet<PathBuf>>,
    /// The needed libraries that it does not find, and whether that happens when a program starts.
    missed: BTreeMap<String, bool>,
}

impl Inherited {
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    /// Whether the file would find the same copies with `folders` in its own run path.
    pub fn fits_one_run_path(&self, rule: &Rule, file: &InstalledFile) -> bool {
        let entries: Vec<String> = self.folders.iter().map(|folder| folder.display().to_string()).collect();
        self.copies.iter().all(|(name, copies)| {
            let first = rule.first_copy(&entries, Path::new(""), name, file.facts.machine);
            copies.len() == 1
                && first.is_none_or(|first| copies.contains(&rule.resolver.prefix().join(first)))
        })
    }

    fn add_folders<'a>(&mut self, folders: impl Iterator<Item = &'a Path>) {
        for folder in folders {
            if !self.folders.iter().any(|known| known == folder) {
                self.folders.push(folder.to_owned());
            }
        }
    }

    /// The libraries that the file lacks when a program starts; and with those, the ones that it finds in no case.
    pub fn missing(&self) -> [Vec<String>; 2] {
        [false, true].map(|with_likely| {
            let missed = self
                .missed
                .iter()
                .filter(|&(name, &at_start)| at_start || (with_likely && !self.copies.contains_key(name)));
            missed.map(|(name, _)| name.clone()).collect()
        })
    }
}

/// A name that some file inherits, and for which `run_path` would make the library `file` find another copy. That
/// would hide the inherited one from `file`, and from all that it loads.
pub fn hidden_name<'a>(
    rule: &Rule,
    all: &'a [Inherited],
    file: &InstalledFile,
    run_path: &RunPath,
) -> Option<&'a str> {
    let old = file.facts.run_path_entries();
    let names: Vec<&Path> = file.paths.iter().filter_map(|path| Some(rule.split_at_root(path)?.1)).collect();
    rule.origins(&names, &file.facts).into_iter().find_map(|origin| {
        let folders = run_path.entries.iter().filter_map(|entry| rule.below_prefix(entry, origin));
        let old_folders: Vec<PathBuf> =
            old.iter().filter_map(|entry| rule.below_prefix(entry, origin)).collect();
        let added = folders.filter(|folder| !old_folders.contains(folder));
        let names = added.flat_map(|folder| rule.resolver.names_in(&folder));
        names.filter(|name| rule.resolver.has_several(name)).find_map(|name| {
            let find = |entries| rule.first_copy(entries, origin, name, file.facts.machine);
            let copy = rule.resolver.prefix().join(find(&run_path.entries).filter(|_| find(old).is_none())?);
            let mut inherited = all.iter().filter_map(|it| it.copies.get_key_value(name));
            inherited.find(|(_, copies)| copies.iter().any(|it| *it != copy)).map(|(name, _)| name.as_str())
        })
    })
}
