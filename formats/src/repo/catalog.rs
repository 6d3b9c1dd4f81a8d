//! `repository.json`: what a repository publishes, and which of the folder's files are rocpack's.
//!
//! Users keep these files, so a later rocpack must read every earlier one: add fields with defaults.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use rocpack_core::TreePath;
use rocpack_core::save::guard;
use serde::{Deserialize, Serialize};

use super::package::Published;
use super::section::Section;
use super::sources::BaseUrl;
use super::takeover;
use crate::index::read_versioned;

pub const FILE_NAME: &str = "repository.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Catalog {
    format_version: u32,
    #[serde(flatten)]
    pub settings: Settings,
    /// One that has become empty stays, or its clients could no longer update.
    pub sections: BTreeSet<Section>,
    /// By name.
    pub packages: BTreeMap<String, Vec<Published>>,
    /// By folder.
    pub indexes: BTreeMap<TreePath, WrittenIndex>,
    pub files: BTreeMap<TreePath, WrittenFile>,
}

/// What one run is told, and later ones remember.
#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    pub origin: String,
    pub label: Option<String>,
    pub url: Option<BaseUrl>,
    /// The fingerprint of the primary key that clients trust.
    pub key: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct WrittenIndex {
    /// A digest of all that it was made from.
    pub inputs: String,
    pub files: Vec<TreePath>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct WrittenFile {
    pub sha256: String,
    pub size: u64,
    /// When the last index stopped naming it, in seconds since 1970.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unused_since: Option<i64>,
}

impl Catalog {
    /// That of the repository in `folder`, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let help = "restore it from a copy of the repository";
        let parse = |bytes: &[u8]| Ok(serde_json::from_slice(bytes)?);
        let stored =
            read_versioned(&folder.join(FILE_NAME), FORMAT_VERSION, "repository catalog", help, parse)?;
        if stored.is_some() { Ok(stored) } else { takeover::read(folder) }
    }

    /// A new repository's folder may hold only hidden files, such as those of git.
    pub fn create(folder: &Path) -> Result<Self> {
        guard::ensure_only(folder, |file| file.to_string_lossy().starts_with('.'))?;
        Ok(Self::empty())
    }

    pub fn empty() -> Self {
        Self { format_version: FORMAT_VERSION, ..Self::default() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Published> {
        self.packages.values().flatten()
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Published> {
        self.packages.values_mut().flatten()
    }

    pub fn named(&self, name: &str) -> &[Published] {
        self.packages.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn insert(&mut self, package: Published) {
        let section = &package.section;
        self.sections.extend([section.clone(), Section { debug: false, ..section.clone() }]);
        self.packages.entry(package.name.clone()).or_default().push(package);
    }

    pub fn take_out(&mut self, is_leaving: impl Fn(&Published) -> bool) -> Vec<Published> {
        let mut left = Vec::new();
        self.packages.retain(|_, packages| {
            left.extend(packages.extract_if(.., |package| is_leaving(package)));
            !packages.is_empty()
        });
        left
    }
}
