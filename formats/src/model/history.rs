//! What earlier releases had. `release.json` hands it on, so that a user who skips a release can still upgrade.

use std::collections::BTreeMap;

use rocpack_core::TreePath;
use serde::{Deserialize, Serialize};

use super::{Entry, EntryKind, Role, Version};

/// One version of a package. In a record, it has only the paths that the present release has in another way,
/// in another package, or not at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct FormerPackage {
    pub name: String,
    pub version: Version,
    /// The packages of which it needs one exact version.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pins: Vec<String>,
    pub paths: BTreeMap<TreePath, PathType>,
}

/// The differences between paths that a package manager treats differently.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PathType {
    File,
    Config,
    Folder,
    /// With its target.
    Link(String),
}

impl From<&Entry> for PathType {
    fn from(entry: &Entry) -> Self {
        match &entry.kind {
            EntryKind::Directory { .. } => Self::Folder,
            EntryKind::Symlink { target } => Self::Link(target.clone()),
            EntryKind::File { role: Role::Config, .. } => Self::Config,
            EntryKind::File { .. } => Self::File,
        }
    }
}
