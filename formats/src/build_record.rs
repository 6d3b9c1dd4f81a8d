//! The part of `release.json` that says how packages were built, so that `rocpack rebuild` can build them again.

use std::collections::BTreeMap;

use rocpack_core::Fingerprint;
use serde::{Deserialize, Serialize};

/// One run that built a manifest's projects.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct BuildRecord {
    /// The packages of this release that the run wrote.
    pub files: Vec<String>,
    /// rocpack's version.
    pub rocpack: String,
    /// Where it ran, relative to the release's folder.
    pub directory: String,
    /// The arguments of `rocpack pack` that decide the packages, as they were typed.
    pub arguments: Vec<String>,
    /// The environment variables that were set, of those that compilers, CMake and rocpack read by themselves.
    pub environment: BTreeMap<String, String>,
    /// The fingerprint of the base ROCm's files.
    pub base: Option<Fingerprint>,
    pub system: BuildSystem,
    pub projects: Vec<ProjectRecord>,
}

/// The machine, or the system of `--build-in`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct BuildSystem {
    /// What it calls itself, such as `Debian GNU/Linux 12 (bookworm)`.
    pub name: String,
    /// Whether it was prepared with `--build-in`, and so held only the declared dependencies.
    pub clean: bool,
    /// The version of each installed package.
    pub packages: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct ProjectRecord {
    pub name: String,
    /// The commit that was checked out, if the sources are in git.
    pub commit: Option<String>,
    /// The fingerprint of the source folder's files, committed or not.
    pub sources: Option<Fingerprint>,
    /// The time that its files and packages were given.
    pub source_date_epoch: u64,
    /// CMake's version. A tree that was built already has none.
    pub cmake: Option<String>,
    /// By language, such as `GNU 12.2.0`.
    pub compilers: BTreeMap<String, String>,
    /// The cache entries that the manifest and the command line set.
    pub options: BTreeMap<String, String>,
    /// Whether the build could reach the network.
    pub network: bool,
}
