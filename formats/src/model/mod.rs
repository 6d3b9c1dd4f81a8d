//! The neutral package model: all that the writers know. It says nothing of CMake or ELF.

mod changelog;
mod checks;
mod contents;
mod format;
mod history;
mod metadata;
mod relation;
mod scenario;
mod set;
mod waiver;
pub mod wheel;

use std::collections::BTreeSet;

use rocpack_core::{Diagnostic, Prefix};
use serde::{Deserialize, Serialize};

pub use changelog::{ChangelogEntry, one_line};
pub use checks::{CacheValue, Check, Checks, CmakeProject, FindPackage, Fixture, Needed};
pub use contents::{Binary, Body, Contents, Entry, EntryKind, Patch, PatchBytes, Role, Source};
pub use format::{Codec, Compression, Format};
pub use history::{FormerPackage, PathType};
pub use metadata::{Hook, Metadata, Version};
pub use relation::{Bound, Comparison, Relation, RelationKind, Target};
pub use scenario::Scenario;
pub use set::PackageGraph;
pub use waiver::{Reason, Scope, Waiver};

/// Everything that `pack` would write.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Plan {
    pub contents: Vec<Contents>,
    pub artifacts: Vec<Artifact>,
    /// None of them blocks.
    pub findings: Vec<Diagnostic>,
    /// How its files were built, for the index.
    #[serde(skip)]
    pub build: Option<crate::build_record::BuildRecord>,
}

impl Plan {
    /// The entries of each of an artifact's contents, and last its extras.
    pub fn parts_of<'a>(&'a self, artifact: &'a Artifact) -> impl Iterator<Item = &'a [Entry]> + Clone {
        let contents = artifact.contents.iter().map(|&index| self.contents[index].entries.as_slice());
        contents.chain([artifact.extras.as_slice()])
    }

    pub fn entries_of<'a>(&'a self, artifact: &'a Artifact) -> impl Iterator<Item = &'a Entry> + Clone {
        self.parts_of(artifact).flatten()
    }
}

/// One output file.
#[derive(Clone, Debug, Serialize)]
pub struct Artifact {
    pub file_name: String,
    pub format: Format,
    /// TGZ and STGZ are always gzip.
    pub compression: Compression,
    pub project: String,
    pub distro: Option<String>,
    pub prefix: Prefix,
    pub metadata: Metadata,
    /// Indexes into [`Plan::contents`]: one for a DEB, an RPM or a wheel, all of a project's for a TGZ or STGZ.
    /// Artifacts that name the same contents share the work of reading and compressing them.
    pub contents: Vec<usize>,
    /// Small files that only this artifact holds, such as a Debian changelog, with any folders that they add.
    pub extras: Vec<Entry>,
    /// The time of the package itself and of its extras.
    pub mtime: u64,
    /// The GPU targets that its files hold code for.
    pub gpu_targets: Vec<String>,
    /// Globs of the files of a base ROCm that its project supersedes.
    pub replaces: Vec<String>,
    pub checks: Checks,
    /// The earlier packages that it carries on from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<FormerPackage>,
    pub libraries: Libraries,
}

impl Artifact {
    /// One that is a project by itself, and has nothing but its metadata and the plan's `contents`.
    pub fn plain(file_name: String, format: Format, metadata: Metadata, contents: usize) -> Self {
        Self {
            file_name,
            format,
            compression: Codec::Gzip.into(),
            project: metadata.name.clone(),
            distro: None,
            prefix: Prefix::default(),
            metadata,
            contents: vec![contents],
            extras: vec![],
            mtime: 1,
            gpu_targets: vec![],
            replaces: vec![],
            checks: Checks::default(),
            history: vec![],
            libraries: Libraries::default(),
        }
    }
}

/// Sonames, for the bill of materials.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Libraries {
    /// Those that its files need from outside the release.
    pub needed: BTreeSet<String>,
    /// Those of other projects that it holds for its own use.
    pub bundled: BTreeSet<String>,
}
