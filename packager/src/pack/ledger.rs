//! A hidden file that says which files of the output folder are rocpack's, and what each was made from.
//!
//! It is only a cache beside `release.json`: without it, packages are written again.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::Artifact;
use crate::payload::Compressed;

pub const FILE_NAME: &str = ".rocpack-ledger";

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger(BTreeMap<String, Option<Receipt>>);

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
        let parts: Vec<_> = artifact.contents.iter().map(|index| *read[index].fingerprint.as_bytes()).collect();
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
        self.0.contains_key(name)
    }

    pub fn receipt(&self, name: &str) -> Option<&Receipt> {
        self.0.get(name)?.as_ref()
    }

    pub fn claim(&mut self, name: &str) {
        self.0.entry(name.to_owned()).or_default();
    }

    pub fn note(&mut self, name: &str, receipt: Receipt) {
        self.0.insert(name.to_owned(), Some(receipt));
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|name, _| keep(name));
    }
}
