//! Decides what to run. A [`Job`] is one sandbox, and each of its tests counts towards one cell of the table.
//!
//! Scenarios that only look, or that follow from each other, share the sandbox that a package was installed
//! in; starting it is cheap, and installing is not. Nothing here touches a root.

mod archives;
mod beside_rocm;
mod builder;
mod checks;
mod lifecycle;
mod python;
mod upgrade;
mod usage;
mod wheels;

use std::collections::BTreeMap;
use std::sync::Arc;

use formats::model::{Checks, Fixture, Format};
use itertools::Itertools;
use rocpack_core::TreePath;
use sandbox::{Role, Step};

pub use builder::MOVED_SUFFIX;

use super::assertions::{Assertion, Findings};
use super::roots::{Environment, Requirements};
use super::{Scenario, Verdict};

/// A row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RowId {
    /// An index into the environment's packages.
    Package(usize),
    /// An index into the environment's sets of packages that do not conflict.
    AllTogether(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub about: RowId,
    pub scenario: Scenario,
    pub check: Option<String>,
}

impl Cell {
    pub fn verdict(&self, findings: Findings) -> Verdict {
        Verdict { check: self.check.clone(), ..findings.into_verdict(self.scenario) }
    }
}

#[derive(Clone)]
pub struct TestStep {
    pub cell: Cell,
    pub step: Step,
    pub assertion: Assertion,
    /// Only tests at the end of a job have it.
    pub network: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Installing is itself under test.
    #[default]
    Lifecycle,
    /// Builds against the installed files, which gives the same result in every format that holds them.
    Consumers,
    /// Runs a test that needs more of its root than the packages do.
    Check,
}

#[derive(Clone, Default)]
pub struct Job {
    pub needs: Requirements,
    pub tests: Vec<TestStep>,
    pub purpose: Purpose,
    /// The files of its check's working folder.
    pub fixtures: BTreeMap<TreePath, Fixture>,
    /// Paths that it makes, and that must go from a root that is not thrown away.
    pub temporary_files: Vec<String>,
    /// For archives: the same job at the prefix that they were built for, to repeat what fails at the moved one.
    pub unmoved: Option<Arc<Job>>,
}

/// `for_all` are the tests that the user wants run with all packages installed.
pub fn jobs(env: &Environment, for_all: &Checks, has_gpu: bool) -> Vec<Job> {
    let plan = |moves_archives| {
        let planner = builder::JobPlanner { env, has_gpu, moves_archives };
        let jobs = match env.format {
            Format::Deb | Format::Rpm => planner.native_jobs(),
            Format::Tgz | Format::Stgz => planner.archive_jobs(),
            Format::Wheel => planner.wheel_jobs(),
        };
        jobs.into_iter().chain(planner.check_jobs(for_all))
    };
    if !env.format.is_archive() {
        return plan(true).collect();
    }
    plan(true).zip(plan(false)).map(|(job, unmoved)| Job { unmoved: Some(unmoved.into()), ..job }).collect()
}

impl Job {
    /// The tests that `is_wanted`, and the required steps on the way to them.
    pub fn narrowed(&self, is_wanted: impl Fn(&Cell) -> bool) -> Option<Self> {
        let last = self.tests.iter().rposition(|test| is_wanted(&test.cell))?;
        let kept = self.tests[..=last]
            .iter()
            .filter(|test| test.step.role == Role::Required || is_wanted(&test.cell));
        Some(Self { tests: kept.cloned().collect(), ..self.clone() })
    }

    /// A job for each cell.
    pub fn isolated(&self) -> Vec<Self> {
        let cells = self.tests.iter().map(|test| &test.cell).unique();
        cells.filter_map(|cell| self.narrowed(|other| other == cell)).filter(Self::has_purpose).collect()
    }

    /// Beside test tools, installing is only the way to another scenario.
    pub fn has_purpose(&self) -> bool {
        !self.is_for_another_scenario()
            || self.tests.iter().any(|test| test.cell.scenario != Scenario::Install)
    }

    pub fn is_for_another_scenario(&self) -> bool {
        self.purpose != Purpose::Lifecycle
    }
}
