//! A hidden file that says which files of the output folder are rocpack's, and what each was made from.
//!
//! It is only a cache beside `release.json`: without it, packages are written again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::Artifact;

pub const FILE_NAME: &str = ".rocpack-ledger";

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    files: BTreeMap<String, Option<Receipt>>,
    splits: Vec<Split>,
}

/// Packages that were split from one project together, in one format and for one distribution.
#[derive(Default, Serialize, Deserialize)]
struct Split {
    names: BTreeSet<String>,
    /// None, if all of them suit any machine.
    architecture: Option<String>,
}

impl Split {
    /// The splits for two machines can share their architecture-independent packages, and still both stand.
    fn replaces(&self, earlier: &Self) -> bool {
        let machines = self.architecture.as_ref().zip(earlier.architecture.as_ref());
        machines.is_none_or(|(now, then)| now == then) && !self.names.is_disjoint(&earlier.names)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    /// A digest of all that went into the file, but for the bodies of its contents.
    pub recipe: String,
    /// A digest of those bodies.
    pub bodies: String,
    pub size: u64,
    pub sha256: String,
}

impl Ledger {
    pub fn read(folder: &Path) -> Self {
        let bytes = std::fs::read(folder.join(FILE_NAME)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        Ok(fs_err::write(folder.join(FILE_NAME), serde_json::to_vec(self)?)?)
    }

    pub fn lists(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn receipt(&self, name: &str) -> Option<&Receipt> {
        self.files.get(name)?.as_ref()
    }

    pub fn claim(&mut self, name: &str) {
        self.files.entry(name.to_owned()).or_default();
    }

    pub fn note(&mut self, name: &str, receipt: Receipt) {
        self.files.insert(name.to_owned(), Some(receipt));
    }

    /// Notes the splits that `artifacts` form, and gives the packages that an earlier form of one of them had
    /// and has lost. They would conflict with their former siblings, which are being replaced.
    pub fn note_splits(&mut self, artifacts: &[Artifact]) -> Vec<String> {
        let mut splits: BTreeMap<_, Split> = BTreeMap::new();
        for Artifact { project, format, distro, file_name, metadata, .. } in artifacts {
            let split = splits.entry((project, format, distro)).or_default();
            split.names.insert(file_name.clone());
            if !matches!(metadata.architecture.as_str(), "all" | "noarch") {
                split.architecture = Some(metadata.architecture.clone());
            }
        }
        let replaced =
            self.splits.extract_if(.., |earlier| splits.values().any(|split| split.replaces(earlier)));
        let is_lost = |name: &String| splits.values().all(|split| !split.names.contains(name));
        let lost = replaced.flat_map(|earlier| earlier.names).filter(is_lost).collect();
        self.splits.extend(splits.into_values());
        lost
    }

    /// The packages that were split from one project together with the package `name`.
    pub fn split_of(&self, name: &str) -> impl Iterator<Item = &String> {
        self.splits.iter().filter(move |split| split.names.contains(name)).flat_map(|split| &split.names)
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.files.retain(|name, _| keep(name));
        self.splits.iter_mut().for_each(|split| split.names.retain(|name| keep(name)));
        self.splits.retain(|split| !split.names.is_empty());
    }
}
