//! What the loader would find in a tree whose run paths stay as they are.

use std::collections::BTreeMap;

use rocpack_core::{Prefix, TreePath};
pub use rpath_fixer::Reach;
use rpath_fixer::{ElfFacts, Owner, Resolver, main_machine};

/// Paths are below the prefix.
pub struct Linking {
    resolver: Resolver,
    files: BTreeMap<TreePath, ElfFacts>,
}

impl Linking {
    pub fn new(prefix: &Prefix) -> Self {
        Self { resolver: Resolver::new(prefix.to_string()), files: BTreeMap::new() }
    }

    pub fn add_file(&mut self, path: &TreePath, facts: ElfFacts) {
        self.resolver.add_file(path.as_str(), &facts, &Owner::Base);
        self.files.insert(path.clone(), facts);
    }

    pub fn add_symlink(&mut self, path: &TreePath, target: &str) {
        self.resolver.add_symlink(path.as_str(), target, &Owner::Base);
    }

    pub fn add_hard_link(&mut self, path: &TreePath, target: &TreePath) {
        if let Some(facts) = self.files.get(target) {
            self.add_file(path, facts.clone());
        }
    }

    /// The programs and libraries for the tree's own processor.
    pub fn dynamic_files(&self) -> impl Iterator<Item = (&TreePath, &ElfFacts)> {
        let machine = main_machine(self.files.values());
        self.files
            .iter()
            .filter(move |(_, facts)| facts.kind.takes_run_path() && Some(facts.machine) == machine)
    }

    pub fn reach(&self, path: &TreePath, facts: &ElfFacts, soname: &str) -> Reach {
        self.resolver.reach(path.as_ref(), facts, soname)
    }
}
