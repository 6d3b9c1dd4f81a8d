//! The files that will be on the user's machine without being part of the release.

use std::collections::HashMap;

use components::deps::config_versions;
use components::scan::Tree;
use rocpack_core::{Prefix, TreePath};

use crate::gather::ScannedBase;
use crate::{BasePackages, Input};

#[derive(Default)]
pub struct Bases {
    /// All of them merged, less what the release ships or replaces.
    pub tree: Tree,
    pub prefix: Prefix,
    /// Those that users get from packages.
    packaged: Tree,
    /// Whether those are TheRock's packages, and not the classic ones.
    pub is_therocks: bool,
    /// Of the CMake packages among them.
    versions: HashMap<String, String>,
}

impl Bases {
    pub fn merge(scanned: Vec<ScannedBase>, input: &Input, release: &Tree) -> Self {
        let prefix = input.bases.first().map_or(&input.settings.prefix, |base| &base.prefix).clone();
        let mut bases = Self { prefix, ..Self::default() };
        for ScannedBase { mut tree, packages } in scanned {
            tree.retain(|path, entry| entry.is_directory() || release.get(path.as_str()).is_none());
            bases.is_therocks |= packages == BasePackages::Therock;
            if packages != BasePackages::None {
                bases.packaged.extend(tree.clone());
            }
            bases.tree.extend(tree);
        }
        Self { versions: config_versions(&bases.packaged), ..bases }
    }

    pub fn version_of(&self, cmake_package: &str) -> Option<&str> {
        self.versions.get(&cmake_package.to_lowercase()).map(String::as_str)
    }

    pub fn is_packaged(&self, path: &TreePath) -> bool {
        self.packaged.get(path.as_str()).is_some()
    }
}
