//! What a library gets from the `DT_RPATH` of the files that load it.
//!
//! For a file without `DT_RUNPATH`, the loader searches its own `DT_RPATH`, then that of the file that loaded it, and so
//! on up to the program.

mod loader;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{InstalledFile, Rule};
use crate::RunPath;
use crate::paths::folder_of;
pub use loader::trace;

#[derive(Default, Clone)]
pub struct Inherited {
    /// The inherited folders in which the file finds a library, as absolute paths.
    pub folders: Vec<PathBuf>,
    /// By name, the copies that it finds there. There are several if that depends on who loads the file.
    copies: BTreeMap<String, BTreeSet<PathBuf>>,
    /// The needed libraries that it does not find, and whether that happens when a program starts.
    missed: BTreeMap<String, bool>,
}

impl Inherited {
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    pub fn is_ambiguous(&self) -> bool {
        self.copies.values().any(|copies| copies.len() > 1)
    }

    /// Each search adds its folders in its own order, so that no later one hides the copy that an earlier one gave.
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

    /// A name for which `file` would find another copy than the one it inherits, if it had `run_path`.
    pub fn hidden_by(&self, rule: &Rule, file: &InstalledFile, run_path: &RunPath) -> Option<&str> {
        let origin = folder_of(rule.split_at_root(&file.paths[0])?.1);
        let hidden = self.copies.iter().find(|(name, copies)| {
            let find = |entries| rule.first_copy(entries, origin, name, file.facts.machine);
            let added = find(&run_path.entries).filter(|_| find(file.facts.run_path_entries()).is_none());
            added.is_some_and(|added| copies.iter().any(|copy| *copy != rule.resolver.prefix().join(added)))
        });
        hidden.map(|(name, _)| name.as_str())
    }
}
