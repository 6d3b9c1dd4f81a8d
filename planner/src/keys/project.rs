//! The packaging keys of `[[project]]`.

use std::path::PathBuf;

use rocpack_core::Globs;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ArchiveSuffix, PackageName, PackageSpec, Varying, VersionPart};

/// The keys of `[[project]]` that concern packages.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ProjectSpec {
    /// Names the project's packages, and its folder in the work folder.
    pub name: PackageName,
    /// One line.
    pub summary: Option<String>,
    /// The long description of its packages.
    pub description: Option<String>,
    /// The URL that its packages name.
    pub homepage: Option<String>,
    /// An SPDX expression, in place of the release's.
    pub license: Option<String>,
    /// The licence's text, which every package then holds.
    pub license_file: Option<PathBuf>,
    /// The path of a Markdown or Debian changelog, or else what is new in this version, one change to a line.
    pub changelog: Option<String>,
    /// Outranks the version. Raise it only when version numbers go backwards.
    pub epoch: u32,
    /// Follows the version of DEB and RPM after a dot, as ROCm's `70204` does in `0.6.0.70204`.
    pub version_suffix: Varying<VersionPart>,
    /// The version of DEB and RPM exactly as written, in place of the project's.
    pub package_version: Varying<VersionPart>,
    /// Used where `[release]` and the command line give none.
    pub release: Varying<VersionPart>,
    /// Ends the names of the TGZ and the STGZ; `Linux` by default.
    pub archive_suffix: Option<ArchiveSuffix>,
    /// Without package tables: make the conventional runtime, devel, tests and doc packages.
    pub split: bool,
    /// Files that no package ships.
    pub exclude: Globs,
    /// CMake install components that no package ships.
    pub exclude_components: Vec<String>,
    /// The base's files that this project supersedes.
    pub replaces: Globs,
    /// Which files must hold GPU code, and which are not judged.
    pub gpu: components::gpu::Rules,
    /// CMake, pkg-config and environment files for a project that ships none.
    pub generate: crate::generate::Spec,
    /// Exceptions to the run-path rule.
    #[serde(rename = "run-path")]
    pub run_paths: Vec<RunPathSpec>,
    /// Its packages. `package = false` builds the project without shipping it.
    #[serde(rename = "package")]
    pub packages: Vec<PackageSpec>,
}

/// A `[[project.run-path]]` table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RunPathSpec {
    /// The files that it applies to; all of the project's, if empty.
    pub files: Globs,
    /// Further entries: folders below the prefix, or entries that start with `$ORIGIN` or `/`.
    pub add: Vec<String>,
    /// Leaves the entries as they were linked.
    pub keep: bool,
}
