//! Decides what to run. A [`Job`] is one sandbox, and each of its trials counts towards one cell of the table.
//!
//! Scenarios that only look, or that follow from each other, share the sandbox that a package was installed
//! in; starting it is cheap, and installing is not. Nothing here touches a root.

mod archives;
mod checks;
mod draft;
mod lifecycle;
mod python;
mod upgrade;
mod usage;

use std::sync::Arc;

use itertools::Itertools;
use sandbox::{Role, Step};

pub use draft::MOVED_SUFFIX;

use super::judge::{Findings, Judge};
use super::packages::Subject;
use super::roots::{Needs, Site};
use super::{Scenario, Verdict};

/// A row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum About {
    /// An index into the site's packages.
    Package(usize),
    /// An index into the site's sets of packages that do not conflict.
    AllTogether(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub about: About,
    pub scenario: Scenario,
    pub check: Option<String>,
}

impl Cell {
    pub fn verdict(&self, findings: Findings) -> Verdict {
        Verdict { check: self.check.clone(), ..findings.into_verdict(self.scenario) }
    }
}

#[derive(Clone)]
pub struct Trial {
    pub cell: Cell,
    pub step: Step,
    pub judge: Judge,
    /// Only trials at the end of a job have it.
    pub network: bool,
}

#[derive(Clone, Default)]
pub struct Job {
    pub needs: Needs,
    pub trials: Vec<Trial>,
    /// The package whose checks' files are brought along.
    pub brings: Option<Arc<Subject>>,
    /// Paths that it makes, and that must go from a root that is not thrown away.
    pub litter: Vec<String>,
    /// For archives: the same job at the prefix that they were built for, to repeat what fails at the moved one.
    pub unmoved: Option<Arc<Job>>,
}

pub fn jobs(site: &Site, has_gpu: bool) -> Vec<Job> {
    let plan = |moves_archives| {
        let planner = draft::Planner { site, has_gpu, moves_archives };
        let jobs = if site.format.is_native() { planner.native_jobs() } else { planner.archive_jobs() };
        jobs.into_iter().chain(site.current.iter().flat_map(move |subject| planner.check_jobs(subject)))
    };
    if site.format.is_native() {
        return plan(true).collect();
    }
    plan(true).zip(plan(false)).map(|(job, unmoved)| Job { unmoved: Some(unmoved.into()), ..job }).collect()
}

impl Job {
    /// The trials that `is_wanted`, and the gates on the way to them.
    pub fn narrowed(&self, is_wanted: impl Fn(&Cell) -> bool) -> Option<Self> {
        let last = self.trials.iter().rposition(|trial| is_wanted(&trial.cell))?;
        let kept = self.trials[..=last]
            .iter()
            .filter(|trial| trial.step.role == Role::Gate || is_wanted(&trial.cell));
        Some(Self { trials: kept.cloned().collect(), ..self.clone() })
    }

    /// A job for each cell.
    pub fn isolated(&self) -> Vec<Self> {
        let cells = self.trials.iter().map(|trial| &trial.cell).unique();
        cells.filter_map(|cell| self.narrowed(|other| other == cell)).filter(Self::has_purpose).collect()
    }

    /// Beside test tools, installing is only the way to another scenario.
    pub fn has_purpose(&self) -> bool {
        !self.is_for_another_scenario()
            || self.trials.iter().any(|trial| trial.cell.scenario != Scenario::Install)
    }

    pub fn is_for_another_scenario(&self) -> bool {
        self.needs.tools || self.brings.is_some()
    }
}
