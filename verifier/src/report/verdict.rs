//! The outcome of one scenario for one package.

use std::path::PathBuf;

use formats::index::Outcome;
use formats::model::{Format, Scenario};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// What kept a test from running, where that is not the package's doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
    /// It needs a GPU or another processor.
    Hardware,
    /// None of the systems that the user chose takes the package's format.
    OtherSystem,
    /// It makes no sense beside the packages that the repositories turned out to supply.
    NotApplicable,
    PreviousRelease,
    /// A tool or a dependency does not install, or the engine cannot run a script.
    Setup,
}

/// Why a test does not run.
#[derive(Clone, Debug)]
pub struct Skip {
    pub reason: String,
    pub obstacle: Option<Obstacle>,
}

impl Skip {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), obstacle: None }
    }

    pub fn because(obstacle: Obstacle, reason: String) -> Self {
        Self { reason, obstacle: Some(obstacle) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Verdict {
    pub scenario: Scenario,
    /// The name of a manifest's check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    pub outcome: Outcome,
    /// Why it failed or was not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    /// For a waived failure: the waiver's reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
    /// Every fault that was found, by which another scenario's failure is known to be the same.
    #[serde(skip)]
    pub(crate) faults: Vec<String>,
    /// For a failure: all that was found, or the end of the log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Why an archive that works at the prefix that it was built for fails at the moved one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when_moved: Option<String>,
    /// For a failure: the whole log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<PathBuf>,
    /// Whether it is the result of an earlier run with the same inputs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
    /// The format with the same files that the test ran for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<Format>,
    pub milliseconds: u64,
}

/// What several outcomes come to: a part that did not run keeps the whole from having passed.
pub fn worst(outcomes: impl IntoIterator<Item = Outcome>) -> Option<Outcome> {
    outcomes.into_iter().max_by_key(|outcome| match outcome {
        Outcome::Passed => 0,
        Outcome::Waived => 1,
        Outcome::NotRun => 2,
        Outcome::Failed => 3,
    })
}

impl Verdict {
    /// The cause of a verdict that only follows from another.
    pub const BLOCKED: &str = "an earlier step did not pass";

    /// Takes in another test of the same scenario. The first of the worst gives the cause.
    pub(crate) fn merge(&mut self, mut other: Self) {
        other.milliseconds += self.milliseconds;
        other.reused &= self.reused;
        other.warnings = self.warnings.iter().cloned().chain(other.warnings).unique().collect();
        other.faults.append(&mut self.faults);
        other.when_moved = self.when_moved.take().or(other.when_moved);
        let is_worse = worst([self.outcome, other.outcome]) != Some(self.outcome);
        if !other.is_placeholder() && (self.is_placeholder() || is_worse) {
            *self = other;
        } else {
            let further = other
                .cause
                .filter(|cause| other.outcome == Outcome::Failed && self.cause.as_ref() != Some(cause));
            self.details.extend(further.map(|cause| format!("also: {cause}")));
            (self.milliseconds, self.warnings, self.faults) =
                (other.milliseconds, other.warnings, other.faults);
            (self.when_moved, self.reused) = (other.when_moved, other.reused);
        }
    }

    /// Only what would fail the run is waived.
    pub(crate) fn waive(&mut self, reason: String) {
        if self.outcome == Outcome::Failed || self.is_gap() {
            (self.outcome, self.waiver) = (Outcome::Waived, Some(reason));
        }
    }

    /// Whether it applies and did not run, though the hardware and the chosen system would allow it.
    pub(crate) fn is_gap(&self) -> bool {
        let is_excused = matches!(
            self.obstacle,
            Some(Obstacle::Hardware | Obstacle::OtherSystem | Obstacle::NotApplicable)
        );
        self.outcome == Outcome::NotRun && !is_excused && !self.is_blocked()
    }

    pub(crate) fn is_blocked(&self) -> bool {
        self.cause.as_deref() == Some(Self::BLOCKED)
    }

    /// Several jobs install each package, and one that did not get to it says nothing of the package.
    fn is_placeholder(&self) -> bool {
        self.scenario == Scenario::Install && self.is_blocked()
    }

    /// The cause, and the reason for waiving it.
    pub(super) fn explanation(&self) -> String {
        let cause = self.cause.clone().unwrap_or_default();
        self.waiver.as_ref().map(|reason| format!("{cause} (waived: {reason})")).unwrap_or(cause)
    }

    pub fn name(&self) -> String {
        self.check.as_ref().map_or_else(|| self.scenario.to_string(), |check| format!("check {check}"))
    }
}
