//! What a package says about itself. Every value is already in the spelling of its artifact's format.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use rocpack_core::TreePath;
use serde::{Deserialize, Serialize};

use super::{ChangelogEntry, Format, Relation, RelationKind, Target};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Metadata {
    pub name: String,
    pub version: Version,
    /// `amd64` or `all` in a DEB, `x86_64` or `noarch` elsewhere.
    pub architecture: String,
    /// One line.
    pub summary: String,
    pub description: String,
    pub maintainer: String,
    pub vendor: Option<String>,
    pub homepage: Option<String>,
    /// An SPDX expression.
    pub license: Option<String>,
    /// What an STGZ shows before it installs.
    pub license_text: Option<String>,
    /// A DEB's section, an RPM's group.
    pub section: String,
    /// The RPM writer adds the package's own name to `Provides`, and what it needs of rpm to `Depends`.
    pub relations: BTreeMap<RelationKind, Vec<Relation>>,
    /// Whole `/bin/sh` scripts, which get their format's arguments. In an RPM, one that opens with `--` is Lua.
    pub scripts: BTreeMap<Hook, String>,
    /// Links that an RPM's scripts make, with their targets. rpm knows them for the package's, and leaves them be.
    pub scripted_links: BTreeMap<TreePath, String>,
    /// File capabilities, as `setcap` takes them. An RPM lists them in its header; a DEB has them in `scripts`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub capabilities: BTreeMap<TreePath, String>,
    /// Whether `rpm --prefix` may move it.
    pub relocatable: bool,
    /// Newest first. A DEB keeps it in a file, which reading its metadata does not open.
    pub changelog: Vec<ChangelogEntry>,
    /// Further fields of a DEB's control file, such as `Build-Ids`, or of a wheel's `METADATA` and `WHEEL`.
    pub control_fields: BTreeMap<String, String>,
    /// Further members of a DEB's control archive, such as `shlibs`, or of a wheel's `.dist-info`.
    pub control_files: BTreeMap<String, String>,
}

impl Metadata {
    pub fn relations_of(&self, kind: RelationKind) -> &[Relation] {
        self.relations.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// All that its relations of one kind name.
    pub fn targets(&self, kind: RelationKind) -> impl Iterator<Item = &Target> {
        self.relations_of(kind).iter().flat_map(|relation| &relation.0)
    }

    /// Its own name, and those that it provides.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.targets(RelationKind::Provides).map(|target| target.name.as_str()).chain([self.name.as_str()])
    }

    /// The relations that must hold for it to be installed.
    pub fn needs(&self) -> impl Iterator<Item = &Relation> {
        [RelationKind::PreDepends, RelationKind::Depends].into_iter().flat_map(|kind| self.relations_of(kind))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub epoch: Option<u32>,
    pub upstream: String,
    /// Never missing in an RPM.
    pub release: Option<String>,
}

impl Version {
    pub fn compare(&self, other: &Self, format: Format) -> Ordering {
        format.compare_versions(&self.to_string(), &other.to_string())
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let epoch = self.epoch.map(|epoch| format!("{epoch}:")).unwrap_or_default();
        let release = self.release.as_ref().map(|release| format!("-{release}")).unwrap_or_default();
        write!(f, "{epoch}{}{release}", self.upstream)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hook {
    /// RPM only: runs before rpm looks for conflicts between files.
    PreTransaction,
    PreInstall,
    PostInstall,
    PreRemove,
    PostRemove,
    /// RPM only: runs after the old version of an upgrade has gone.
    PostTransaction,
}
