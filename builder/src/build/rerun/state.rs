//! What a project's steps were last done with. A step's record is voided before the step starts, so a run that is
//! killed at any point leaves nothing that passes for done.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use rocpack_core::fingerprint::HashCache;
use rocpack_core::{Diagnostic, Fingerprint, save};
use serde::{Deserialize, Serialize};

use super::Inputs;
use crate::build::{Step, TestReport};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    pub sysroot: Option<Fingerprint>,
    /// The project has been seen to write into its sources, and so is built in a copy of them.
    pub writes_sources: bool,
    /// What it has written there, as those paths are in the user's checkout.
    pub written_sources: Inputs,
    pub steps: BTreeMap<Step, StepRecord>,
    /// Whether `test.build-options` were ON.
    pub with_tests: bool,
    pub cmake_warnings: usize,
    /// A custom command reads what is compiled, perhaps without Ninja's knowledge.
    pub reads_own_outputs: bool,
    pub tests: Option<TestReport>,
    pub staged: Option<Staged>,
    /// The CDash build that the steps are reported to.
    pub dashboard: Option<Fingerprint>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StepRecord {
    /// The fingerprint of its arguments and environment, if it has succeeded.
    pub succeeded_with: Option<Fingerprint>,
    pub inputs: Inputs,
    pub ended: Option<SystemTime>,
    /// What it was refused. These are judged in every run, since `--allow` may differ.
    pub refusals: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Staged {
    pub files: Fingerprint,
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

    /// Forgets all that concerns the build folder.
    pub fn forget_build(&mut self) {
        *self = Self { sysroot: self.sysroot, writes_sources: self.writes_sources, ..Self::default() };
    }

    /// Whether doing `step` with `settings` would give what it gave last time.
    pub fn is_current(&self, step: Step, settings: Fingerprint, hashes: &HashCache) -> bool {
        self.steps.get(&step).is_some_and(|record| {
            record.succeeded_with == Some(settings)
                && record.inputs.are_known
                && record.inputs.changes(hashes).is_empty()
        })
    }
}
