//! What the loader finds in a tree whose run paths stay as they are.

use std::path::Path;

use crate::paths::{after_origin, folder_of};
use crate::{ElfFacts, Resolver};

/// Where a needed library is, wherever the tree is installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    OnRunPath,
    OffRunPath,
    NotInTree,
}

impl Resolver {
    /// Where `soname` is for the file at `path`. Only entries that start with `$ORIGIN` count.
    pub fn reach(&self, path: &Path, facts: &ElfFacts, soname: &str) -> Reach {
        let entries = facts.run_path_entries().iter().filter_map(|entry| after_origin(entry));
        let mut paths = entries.map(|rest| folder_of(path).join(rest).join(soname));
        if paths.any(|path| self.library_at(&path, facts.machine).is_some()) {
            Reach::OnRunPath
        } else if !self.has(soname, facts.machine) {
            Reach::NotInTree
        } else {
            Reach::OffRunPath
        }
    }

    /// Whether the run path of the file at `path` moves with the tree, and leads to all that the file needs of it.
    pub fn has_working_run_path(&self, path: &Path, facts: &ElfFacts) -> bool {
        facts.run_path_entries().iter().all(|entry| after_origin(entry).is_some())
            && facts.needed.iter().all(|soname| self.reach(path, facts, soname) != Reach::OffRunPath)
    }
}
