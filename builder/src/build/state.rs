//! What a project's finished steps were done with. A step's record goes before it starts and comes back once
//! it has succeeded, so that a run which is cut short at any point leaves nothing that passes for done.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use rocpack_core::save;
use serde::{Deserialize, Serialize};

use super::ctest::TestReport;
use super::digest::Digest;
use super::snapshot::Snapshot;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub view: Option<Digest>,
    /// The options, tools and base that the build folder was made for.
    pub setup: Option<Digest>,
    /// The compilers that CMake chose.
    pub compilers: BTreeMap<PathBuf, Digest>,
    pub configured: Option<Configured>,
    /// How many warnings CMake printed then.
    #[serde(default)]
    pub cmake_warnings: usize,
    pub sources: Snapshot,
    /// The stages of the projects that it comes after.
    pub upstream: Snapshot,
    /// When the last compilation ended, so that no object file is newer.
    pub compiled_at: Option<SystemTime>,
    /// Counts the compilations that changed something.
    pub generation: u64,
    pub tested: Option<(Digest, TestReport)>,
    pub staged: Option<Staged>,
    /// The files of the stage, or of the tree that is built already.
    pub installed: Snapshot,
    /// The CDash build that the steps are reported to.
    pub dashboard: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Configured {
    /// The project's own CMake code, and what that can see.
    pub own: Digest,
    pub view: Option<Digest>,
    /// Whether `test.build-options` were ON.
    #[serde(default)]
    pub with_tests: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Staged {
    pub inputs: Digest,
    pub sources: Digest,
    pub setup: Option<Digest>,
    #[serde(default)]
    pub configured: Option<Configured>,
    /// Tells whether anybody has touched the stage since.
    pub stamps: Digest,
    /// `None` is the whole project at once.
    pub components: Vec<Option<String>>,
}

impl State {
    /// A missing or unreadable record means that nothing is done.
    pub fn read(path: &Path) -> Self {
        std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        save::replace(path, serde_json::to_vec(self)?)
    }
}
