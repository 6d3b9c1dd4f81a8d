//! What the planner is given. A manifest, `pack --tree` and TheRock's package list all come down to this.

use std::path::PathBuf;

use components::Prefix;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::{Compression, Format};
use crate::verify::Check;

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub settings: Settings,
    /// Each after those that it builds against.
    pub projects: Vec<Project>,
    /// The base ROCm, then the stages of projects that are built but not shipped.
    pub bases: Vec<Base>,
    /// Source, build and stage folders, which must reach no package.
    pub build_folders: Vec<PathBuf>,
    /// Where stripped and debug files are made.
    pub work_dir: PathBuf,
}

/// The keys of `[release]` that concern packages, after the command line has overridden them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub prefix: Prefix,
    pub release: Option<String>,
    pub maintainer: Option<String>,
    pub license: Option<String>,
    /// All four, if empty.
    pub formats: Vec<Format>,
    pub distros: Vec<String>,
    pub compression: Option<Compression>,
    pub gpu_targets: Vec<String>,
    /// Codes of findings that do not block.
    pub allow: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub spec: ProjectSpec,
    pub version: String,
    /// Together they are the project's install tree.
    pub stages: Vec<Stage>,
    /// The folder that the paths in `spec` are relative to.
    pub manifest_dir: PathBuf,
    /// Its last commit dates the packages.
    pub source: Option<PathBuf>,
}

/// A folder whose contents install into the prefix.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub folder: PathBuf,
    /// The DESTDIR that holds `folder`, if any. Its other files install outside the prefix.
    pub destdir: Option<PathBuf>,
    /// The CMake install component.
    pub component: Option<String>,
}

/// The keys of `[[project]]` that concern packages.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ProjectSpec {
    pub name: String,
    pub summary: Option<String>,
    /// Without package tables: make the conventional runtime, devel, tests and doc packages.
    pub split: bool,
    /// Globs of the base's files that this project supersedes.
    pub replaces: Vec<String>,
    #[serde(rename = "package")]
    pub packages: Vec<PackageSpec>,
}

/// A `[[project.package]]` table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PackageSpec {
    pub name: String,
    /// Takes what no other package claims.
    pub rest: bool,
    /// CMake install components.
    pub components: Vec<String>,
    /// Globs below the prefix.
    pub files: Vec<String>,
    pub depends: Vec<String>,
    pub smoke: Vec<String>,
    #[serde(rename = "check")]
    pub checks: Vec<Check>,
}

/// Files that will be on the user's machine, but that this release does not ship.
#[derive(Clone, Debug)]
pub struct Base {
    /// Where they are on the build machine.
    pub folder: PathBuf,
    /// Where they are once installed.
    pub prefix: Prefix,
    /// Whether users get them from packages. A tarball provides no name and no soname.
    pub packaged: bool,
}
