//! The verdicts of a run. Saved beside `release.json`, so add fields with defaults.

mod save;
mod table;

use std::path::PathBuf;

use formats::index::Outcome;
use formats::model::{Format, Scenario};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use save::FILE_NAME;

use super::EngineKind;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Report {
    /// Failed if any scenario did. Otherwise not run, if some package could not even be installed.
    pub outcome: Outcome,
    pub groups: Vec<Group>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unused_waivers: Vec<UnusedWaiver>,
}

/// A waiver that matched no failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnusedWaiver {
    /// `PACKAGE:SCENARIO[:WHERE]`.
    pub waiver: String,
    pub reason: String,
}

/// The packages of one format and one build, in one root.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Group {
    pub format: Format,
    /// The distribution that they were built or verified for.
    pub distro: Option<String>,
    pub engine: EngineKind,
    /// What the root calls itself. Missing if there was no root to be had.
    pub system: Option<String>,
    /// Whether rpm and dnf ran in a Debian root.
    pub stand_in: bool,
    /// What limits the worth of the verdicts.
    pub notes: Vec<String>,
    pub rows: Vec<Row>,
}

/// One package, or all of them together.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Row {
    pub package: String,
    pub file_name: Option<String>,
    pub sha256: Option<String>,
    /// Only the scenarios that apply to it.
    pub verdicts: Vec<Verdict>,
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
    /// For a waived failure: the waiver's reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
    /// Every fault that was found, by which another scenario's failure is known to be the same.
    #[serde(skip)]
    pub(super) faults: Vec<String>,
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
    pub(super) fn merge(&mut self, mut other: Self) {
        other.milliseconds += self.milliseconds;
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
            self.when_moved = other.when_moved;
        }
    }

    /// Only a failure is waived. What did not run stays so.
    pub(super) fn waive(&mut self, reason: String) {
        if self.outcome == Outcome::Failed {
            (self.outcome, self.waiver) = (Outcome::Waived, Some(reason));
        }
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.cause.as_deref() == Some(Self::BLOCKED)
    }

    /// Several jobs install each package, and one that did not get to it says nothing of the package.
    fn is_placeholder(&self) -> bool {
        self.scenario == Scenario::Install && self.is_blocked()
    }

    /// The cause, and the reason for waiving it.
    fn explanation(&self) -> String {
        let cause = self.cause.clone().unwrap_or_default();
        self.waiver.as_ref().map(|reason| format!("{cause} (waived: {reason})")).unwrap_or(cause)
    }

    pub fn name(&self) -> String {
        self.check.as_ref().map_or_else(|| self.scenario.to_string(), |check| format!("check {check}"))
    }
}

impl Row {
    pub fn is_all_together(&self) -> bool {
        self.file_name.is_none()
    }
}

impl Group {
    pub fn title(&self) -> String {
        let distro = self.distro.as_ref().map(|distro| format!(" for {distro}")).unwrap_or_default();
        let stand_in = if self.stand_in { " as a stand-in" } else { "" };
        let root =
            self.system.as_ref().map(|system| format!(" on {system}{stand_in}, by {}", self.engine.name()));
        format!("{}{distro}{}", self.format.to_string().to_uppercase(), root.unwrap_or_default())
    }

    pub fn outcome(&self) -> Outcome {
        let decisive = |(_, verdict): (_, &Verdict)| match (verdict.outcome, verdict.scenario) {
            // Nothing is known of a package that was not installed, even if that was expected.
            (Outcome::NotRun | Outcome::Waived, Scenario::Install) => Some(Outcome::NotRun),
            (Outcome::NotRun | Outcome::Waived, _) => None,
            (outcome, _) => Some(outcome),
        };
        worst(self.verdicts().filter_map(decisive)).unwrap_or_default()
    }

    pub fn verdicts(&self) -> impl Iterator<Item = (&Row, &Verdict)> {
        self.rows.iter().flat_map(|row| row.verdicts.iter().map(move |verdict| (row, verdict)))
    }
}

impl Report {
    pub fn new(groups: Vec<Group>) -> Self {
        Self {
            outcome: worst(groups.iter().map(Group::outcome)).unwrap_or_default(),
            groups,
            unused_waivers: vec![],
        }
    }

    pub fn verdicts(&self) -> impl Iterator<Item = (&Group, &Row, &Verdict)> {
        self.groups.iter().flat_map(|group| group.verdicts().map(move |(row, verdict)| (group, row, verdict)))
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.verdicts().filter(|(.., verdict)| verdict.outcome == outcome).count()
    }
}
