//! The keys of `[[project.package]]`.

use std::path::PathBuf;

use formats::model::{Check, Hook, Relation, RelationKind, Waiver};
use rocpack_core::Globs;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Architecture, CapabilitySpec, Destination, Mode, PackageName, Upstream, Varying};

/// A name of the release's own packages stands for whatever that package is called in each format.
pub type Relations = Vec<Varying<Relation>>;

/// A `[[project.package]]` table. One that claims no files is a metapackage.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PackageSpec {
    /// The package's name.
    pub name: PackageName,
    /// Other names by format or distribution: `{ deb = "widget-dev" }`.
    pub rename: Varying<PackageName>,
    /// One line.
    pub summary: Option<String>,
    /// By default, the project's.
    pub description: Option<String>,
    /// A DEB's section and an RPM's group.
    pub section: Option<String>,
    /// In place of the one that the files give. `any` is that of the project's host code.
    pub architecture: Option<Architecture>,

    /// Takes what no other package claims.
    pub rest: bool,
    /// CMake install components.
    pub components: Vec<String>,
    /// Globs below the prefix.
    pub files: Globs,
    /// Files that this package leaves to the others.
    pub exclude: Globs,
    /// If it gets no files, it is left out without a warning.
    pub optional: bool,
    /// Files from beside the manifest.
    #[serde(rename = "file")]
    pub extra_files: Vec<ExtraFile>,
    /// Files whose local edits survive an upgrade. Those in `/etc` always do.
    pub config_files: Globs,
    /// Files that may be setuid or setgid.
    pub setuid: Globs,
    /// File capabilities for its programs: `[{ files = ["bin/probe"], set = "cap_perfmon=ep" }]`.
    pub capabilities: Vec<CapabilitySpec>,
    /// Further run path entries for all of its files.
    pub run_paths: Vec<String>,

    /// The package that used to hold these files. It recommends this one.
    pub split_from: Option<PackageName>,
    /// The first version of that package without them; this version by default.
    pub split_at: Option<Upstream>,
    /// States only the relations that are written here, and adds no version to them.
    pub manual_relations: bool,
    /// Packages that must be configured before this one is unpacked.
    pub pre_depends: Relations,
    /// Beside the derived ones.
    pub depends: Relations,
    /// Names to leave out of the derived dependencies, and out of those of `[release]`.
    pub omit_depends: Vec<String>,
    /// Packages that are installed with it by default.
    pub recommends: Relations,
    /// Packages that may be useful with it.
    pub suggests: Relations,
    /// Packages that it makes more useful.
    pub enhances: Relations,
    /// Further names that it answers to.
    #[serde(deserialize_with = "super::relation::provided")]
    #[schemars(with = "Relations")]
    pub provides: Relations,
    /// Packages that cannot be installed with it.
    #[serde(deserialize_with = "super::relation::without_choices")]
    #[schemars(with = "Relations")]
    pub conflicts: Relations,
    /// Packages that it breaks, usually below some version.
    #[serde(deserialize_with = "super::relation::without_choices")]
    #[schemars(with = "Relations")]
    pub breaks: Relations,
    /// A DEB's Replaces, an RPM's Obsoletes.
    #[serde(deserialize_with = "super::relation::without_choices")]
    #[schemars(with = "Relations")]
    pub replaces: Relations,

    /// Adds the prefix's `lib` to the loader's search path, in `/etc/ld.so.conf.d`.
    pub ldconfig: bool,
    /// Links that `update-alternatives` manages.
    #[serde(rename = "alternative")]
    pub alternatives: Vec<Alternative>,
    /// Maintainer scripts: a file, or files by format or distribution.
    pub scripts: Scripts,

    /// Shell commands that must succeed after installing, with the prefix's `bin/` on PATH.
    pub smoke: Vec<String>,
    /// Your own install tests, which `verify` runs.
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
    /// Install tests that are expected to fail.
    #[serde(rename = "waiver")]
    pub waivers: Vec<Waiver>,
}

impl PackageSpec {
    pub fn relations(&self) -> [(RelationKind, &Relations); 9] {
        [
            (RelationKind::PreDepends, &self.pre_depends),
            (RelationKind::Depends, &self.depends),
            (RelationKind::Recommends, &self.recommends),
            (RelationKind::Suggests, &self.suggests),
            (RelationKind::Enhances, &self.enhances),
            (RelationKind::Provides, &self.provides),
            (RelationKind::Conflicts, &self.conflicts),
            (RelationKind::Breaks, &self.breaks),
            (RelationKind::Replaces, &self.replaces),
        ]
    }

    pub fn claims_files(&self) -> bool {
        self.rest || !self.components.is_empty() || !self.files.is_empty()
    }
}

/// A `[[project.package.file]]` table.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ExtraFile {
    /// Relative to the manifest.
    pub source: PathBuf,
    /// Where it is installed: below the prefix, or an absolute path.
    pub destination: Destination,
    /// By default 0755 if the source is executable, else 0644.
    pub mode: Option<Mode>,
}

/// A `[[project.package.alternative]]` table: a link that `update-alternatives` manages.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Alternative {
    /// The link, such as `/usr/bin/widget`.
    pub link: Destination,
    /// What it points at, such as `bin/widget`; `.` is the prefix.
    pub path: Destination,
    /// By default the link's file name.
    pub name: Option<String>,
    /// The highest wins. By default it grows with the version.
    pub priority: Option<i32>,
}

impl Alternative {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.link.file_name())
    }
}

/// Files with the user's own scripts, relative to the manifest.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Scripts {
    /// Runs before the files are unpacked.
    pub pre_install: Varying<PathBuf>,
    /// Runs after the files are unpacked.
    pub post_install: Varying<PathBuf>,
    /// Runs before the files are removed.
    pub pre_remove: Varying<PathBuf>,
    /// Runs after the files are removed.
    pub post_remove: Varying<PathBuf>,
    /// RPM only: runs after the old version of an upgrade has gone.
    pub post_transaction: Varying<PathBuf>,
}

impl Scripts {
    pub fn by_hook(&self) -> [(Hook, &Varying<PathBuf>); 5] {
        [
            (Hook::PreInstall, &self.pre_install),
            (Hook::PostInstall, &self.post_install),
            (Hook::PreRemove, &self.pre_remove),
            (Hook::PostRemove, &self.post_remove),
            (Hook::PostTransaction, &self.post_transaction),
        ]
    }
}
