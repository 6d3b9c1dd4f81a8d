//! A hidden file that says which files of the output folder are rocpack's, and what each was made from.
//!
//! It is only a cache beside `release.json`: without it, packages are written again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::Artifact;
use crate::payload::Compressed;

pub const FILE_NAME: &str = ".rocpack-ledger";

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    files: BTreeMap<String, Option<Receipt>>,
    /// Sets of packages that were cut from one project together, in one format and for one distribution.
    splits: Vec<BTreeSet<String>>,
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

impl Receipt {
    /// The value of `bodies` for an artifact whose contents have been read.
    pub fn fingerprint(artifact: &Artifact, read: &BTreeMap<usize, Compressed>) -> String {
        let parts: Vec<_> =
            artifact.contents.iter().map(|index| *read[index].fingerprint.as_bytes()).collect();
        blake3::hash(parts.as_flattened()).to_string()
    }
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
        let mut splits: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for Artifact { project, format, distro, file_name, .. } in artifacts {
            splits.entry((project, format, distro)).or_default().insert(file_name.clone());
        }
        let names: BTreeSet<_> = splits.values().flatten().cloned().collect();
        // An architecture-independent package can be common to the cuts for two machines, so it ties none.
        let is_tie = |name: &String| {
            names.contains(name) && !name.ends_with("_all.deb") && !name.ends_with(".noarch.rpm")
        };
        let replaced =
            self.splits.extract_if(.., |earlier| earlier.iter().any(is_tie) || earlier.is_subset(&names));
        let lost = replaced.flatten().filter(|name| !names.contains(name)).collect();
        self.splits.extend(splits.into_values());
        lost
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.files.retain(|name, _| keep(name));
        self.splits.iter_mut().for_each(|split| split.retain(|name| keep(name)));
        self.splits.retain(|split| !split.is_empty());
    }
}
