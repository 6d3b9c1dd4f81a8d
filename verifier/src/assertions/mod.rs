//! Turns what a step did into a verdict. The sandbox only observes; what it should have seen is known here.

mod access;
mod consumer;
mod files;
mod gpu_code;
mod loads;
mod losses;
mod removal;
mod trace;

use formats::index::Outcome;
use itertools::Itertools;
use regex::regex;
use rocpack_core::TreePath;
use sandbox::{Inconclusive, StepResult};

pub use files::Files;
pub use loads::Loads;
pub use losses::Losses;

use super::packages::Packages;
use super::report::{Obstacle, Skip};
use super::{Scenario, Verdict, names};
use crate::roots::VENV;

const DETAILS_LIMIT: usize = 200;

/// Where the files of a package are in the root.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// The folder of the package that has moved.
    pub from: TreePath,
    /// Absolute. Empty if nothing has.
    pub to: String,
}

impl Placement {
    pub fn of(&self, path: &TreePath) -> String {
        match path.strip_prefix(&self.from) {
            _ if self.to.starts_with(VENV) => self.in_venv(path.as_str()),
            Some(rest) if rest.is_root() && !self.to.is_empty() => self.to.clone(),
            Some(rest) => format!("{}/{rest}", self.to),
            None => format!("/{path}"),
        }
    }

    /// Where pip puts a member of a wheel.
    fn in_venv(&self, member: &str) -> String {
        match regex!(r"^[^/]+\.data/([^/]+)/(.*)").captures(member).map(|found| found.extract().1) {
            Some(["scripts", rest]) => format!("{VENV}/bin/{rest}"),
            Some(["data", rest]) => format!("{VENV}/{rest}"),
            Some([_, rest]) => format!("{}/{rest}", self.to),
            None => format!("{}/{member}", self.to),
        }
    }
}

#[derive(Clone)]
pub enum Assertion {
    /// By its exit status alone.
    Status,
    /// The same, for a step that installs these packages.
    Install {
        closure: Packages,
        is_previous: bool,
        has_rest_of_rocm: bool,
        is_stand_in: bool,
    },
    /// The same, for a step that builds a program against a CMake config or a `.pc` file.
    Consumer {
        installed: Packages,
        has_rest_of_rocm: bool,
    },
    Files(Files),
    Losses(Losses),
    Loads(Loads),
    /// By what has changed since before these packages were installed.
    Removal(Packages),
}

/// What an assertion has found. The first fault is the cause of the failure.
#[derive(Debug, Default)]
pub struct Findings {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    pub skipped: Option<Skip>,
}

impl Findings {
    pub fn fault(cause: String) -> Self {
        Self { faults: vec![cause], ..Self::default() }
    }

    pub fn skipped(skip: Skip) -> Self {
        Self { skipped: Some(skip), ..Self::default() }
    }

    pub fn into_verdict(self, scenario: Scenario) -> Verdict {
        let Self { faults, warnings, skipped } = self;
        let (not_run, obstacle) = skipped.map(|skip| (skip.reason, skip.obstacle)).unzip();
        let mut details = faults.clone();
        let (outcome, cause) = match details.len() {
            0 if not_run.is_some() => (Outcome::NotRun, not_run),
            0 => (Outcome::Passed, None),
            1 => (Outcome::Failed, details.pop()),
            count => (Outcome::Failed, Some(format!("{} (and {} more)", details[0], count - 1))),
        };
        details.truncate(DETAILS_LIMIT);
        Verdict {
            scenario,
            check: None,
            outcome,
            cause,
            obstacle: obstacle.flatten(),
            waiver: None,
            details,
            faults,
            warnings,
            when_moved: None,
            log: None,
            reused: false,
            same_as: None,
            milliseconds: 0,
        }
    }
}

impl Assertion {
    pub fn evaluate(&self, result: &StepResult) -> Findings {
        match self {
            _ if result.status != 0 => match result.inconclusive() {
                Some(Inconclusive::NotApplicable) => {
                    Findings::skipped(Skip::because(Obstacle::NotApplicable, result.cause()))
                }
                Some(Inconclusive::NeedsHardware) => {
                    Findings::skipped(Skip::because(Obstacle::Hardware, result.cause()))
                }
                Some(_) => Findings::skipped(Skip::new(result.cause())),
                None => self.failure(result.cause()),
            },
            Self::Status | Self::Install { .. } | Self::Consumer { .. } => Findings::default(),
            Self::Losses(losses) => losses.evaluate(&result.output),
            Self::Files(files) => files.evaluate(&result.output),
            Self::Loads(loads) => loads.evaluate(&result.output),
            Self::Removal(removed) => removal::evaluate(removed, &result.output),
        }
    }

    /// What it means that the step failed for `cause`.
    pub fn failure(&self, cause: String) -> Findings {
        let cause = self.explain(cause);
        if matches!(self, Self::Install { is_previous: true, .. }) {
            let reason = format!("the previous release does not install: {cause}");
            return Findings::skipped(Skip::because(Obstacle::PreviousRelease, reason));
        }
        Findings::fault(cause)
    }

    /// Adds what a resolver or a build tool cannot know to its refusal.
    fn explain(&self, cause: String) -> String {
        match self {
            Self::Consumer { installed, has_rest_of_rocm } => {
                consumer::explain(cause, installed, *has_rest_of_rocm)
            }
            Self::Install { closure, has_rest_of_rocm, is_stand_in, .. } => {
                let is_named = |name: &&str| cause.split([' ', '\'']).contains(name);
                match closure.outside_names().filter(is_named).max_by_key(|name| names::is_rocm(name)) {
                    Some(name) if names::is_rocm(name) && !has_rest_of_rocm => needs_a_base(name),
                    Some(_) if *is_stand_in => format!("{cause} (a stand-in has only what Debian has)"),
                    _ => cause,
                }
            }
            _ => cause,
        }
    }
}

fn needs_a_base(name: &str) -> String {
    format!("needs a base: {name} is part of ROCm, which --base or --repo supplies")
}
