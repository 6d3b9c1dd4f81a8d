//! `release.json`: the list of what rocpack has written into a folder.
//!
//! Users keep these files, so a later rocpack must read every earlier one: add fields with defaults.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use components::{Diagnostic, Prefix};
use serde::{Deserialize, Serialize};

use crate::model::{Format, RelationKind, Version};
use crate::verify::Checks;

pub const FILE_NAME: &str = "release.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Index {
    format_version: u32,
    /// Sorted by file name.
    pub artifacts: Vec<Record>,
    /// Those of the latest run.
    pub findings: Vec<Diagnostic>,
    /// The projects' own tests, in the latest run.
    pub tests: Outcome,
    pub verification: Outcome,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    NotRun,
    Passed,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Record {
    pub file_name: String,
    pub format: Format,
    pub size: u64,
    pub sha256: String,
    pub project: String,
    pub name: String,
    pub version: Version,
    pub architecture: String,
    pub distro: Option<String>,
    pub prefix: Prefix,
    pub summary: String,
    pub maintainer: String,
    pub license: Option<String>,
    pub homepage: Option<String>,
    /// In Debian's syntax, whatever the format.
    pub relations: BTreeMap<RelationKind, Vec<String>>,
    pub mtime: u64,
    pub gpu_targets: Vec<String>,
    pub checks: Checks,
}

impl Default for Index {
    fn default() -> Self {
        let not_run = Outcome::NotRun;
        Self {
            format_version: FORMAT_VERSION,
            artifacts: vec![],
            findings: vec![],
            tests: not_run,
            verification: not_run,
        }
    }
}

impl Index {
    /// The index of `folder`, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "kebab-case")]
        struct Versioned {
            format_version: u32,
        }

        let path = folder.join(FILE_NAME);
        if !path.exists() {
            return Ok(None);
        }
        let bytes = fs_err::read(&path)?;
        let unreadable = || format!("{} is not a rocpack release index", path.display());
        let Versioned { format_version } = serde_json::from_slice(&bytes).with_context(unreadable)?;
        anyhow::ensure!(
            format_version <= FORMAT_VERSION,
            "{} has format version {format_version}: use the newer rocpack that wrote it",
            path.display()
        );
        serde_json::from_slice(&bytes).with_context(unreadable)
    }
}
