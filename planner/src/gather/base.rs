//! The files that will be on the user's machine without being part of the release.

use std::collections::HashMap;

use anyhow::Result;
use components::deps::config_versions;
use components::scan::Tree;
use rocpack_core::{Prefix, TreePath};

use crate::Input;

/// Marks a base as TheRock's, whose files are in none of the packages that the table of libraries names.
const THEROCK_FOLDERS: [&str; 2] = ["share/therock", "lib/rocm_sysdeps"];

#[derive(Default)]
pub struct Bases {
    /// All of them merged, less what the release ships or replaces.
    pub tree: Tree,
    pub prefix: Prefix,
    /// Those that users get from packages.
    packaged: Tree,
    /// Of the CMake packages among them.
    versions: HashMap<String, String>,
}

impl Bases {
    pub fn scan(input: &Input, release: &Tree) -> Result<Self> {
        let prefix = input.bases.first().map_or(&input.settings.prefix, |base| &base.prefix).clone();
        let mut bases = Self { prefix, ..Self::default() };
        for base in &input.bases {
            let mut tree = Tree::scan_where(&base.folder, base.prefix.below_root(), |below| {
                !input.projects.iter().any(|project| project.spec.replaces.matches(below))
            })?;
            tree.retain(|path, entry| entry.is_directory() || release.get(path.as_str()).is_none());
            if base.packaged && !THEROCK_FOLDERS.iter().any(|folder| base.folder.join(folder).exists()) {
                bases.packaged.extend(tree.clone());
            }
            bases.tree.extend(tree);
        }
        Ok(Self { versions: config_versions(&bases.packaged), ..bases })
    }

    pub fn version_of(&self, cmake_package: &str) -> Option<&str> {
        self.versions.get(&cmake_package.to_lowercase()).map(String::as_str)
    }

    pub fn is_packaged(&self, path: &TreePath) -> bool {
        self.packaged.get(path.as_str()).is_some()
    }
}
