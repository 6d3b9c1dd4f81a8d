//! The verdicts of a run. Saved beside `release.json`, so add fields with defaults.

mod findings;
mod junit;
mod overview;
mod save;
mod table;
mod verdict;

use formats::index::Outcome;
use formats::model::{Format, Scenario};
use rocpack_core::Diagnostic;
use serde::{Deserialize, Serialize};

pub use findings::Policy;
pub use overview::Overview;
pub use save::FILE_NAME;
pub use verdict::{Obstacle, Skip, Verdict, worst};

use super::EngineKind;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Report {
    /// Failed if any scenario did. Otherwise not run, if a package was not installed or a test that applies was left out.
    pub outcome: Outcome,
    pub groups: Vec<Group>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unused_waivers: Vec<UnusedWaiver>,
    /// What the user is told. An error among them fails the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Diagnostic>,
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
    /// What the root calls itself. Missing if there was no root.
    pub system: Option<String>,
    /// The image or root file system, unless it is the default one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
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

impl Row {
    pub fn is_all_together(&self) -> bool {
        self.file_name.is_none()
    }
}

impl Group {
    pub fn title(&self) -> String {
        let distro = self.distro.as_ref().map(|distro| format!(" for {distro}")).unwrap_or_default();
        let stand_in = if self.stand_in { " as a stand-in" } else { "" };
        let source = self.root.as_ref().map(|root| format!(" from {root}")).unwrap_or_default();
        let root = self
            .system
            .as_ref()
            .map(|system| format!(" on {system}{source}{stand_in}, by {}", self.engine.name()));
        format!("{}{distro}{}", self.format.to_string().to_uppercase(), root.unwrap_or_default())
    }

    pub fn outcome(&self) -> Outcome {
        let decisive = |(_, verdict): (_, &Verdict)| match (verdict.outcome, verdict.scenario) {
            // Nothing is known of a package that was not installed, even if that was expected.
            (Outcome::NotRun | Outcome::Waived, Scenario::Install) => Some(Outcome::NotRun),
            _ if verdict.is_gap() => Some(Outcome::NotRun),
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
    pub(crate) fn new(groups: Vec<Group>, unused_waivers: Vec<UnusedWaiver>, policy: &Policy) -> Self {
        let outcome = worst(groups.iter().map(Group::outcome)).unwrap_or_default();
        let report = Self { outcome, groups, unused_waivers, findings: vec![] };
        Self { findings: policy.findings(&report), ..report }
    }

    /// Whether the exit status is 0.
    pub fn is_accepted(&self) -> bool {
        !self.findings.iter().any(Diagnostic::blocks)
    }

    pub fn verdicts(&self) -> impl Iterator<Item = (&Group, &Row, &Verdict)> {
        self.groups.iter().flat_map(|group| group.verdicts().map(move |(row, verdict)| (group, row, verdict)))
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.verdicts().filter(|(.., verdict)| verdict.outcome == outcome).count()
    }
}
