//! What a run hands back of each project.

use planner::Stage;
use rocpack_core::{Diagnostic, Fingerprint};
use sandbox::confine::Confinement;
use serde::Serialize;

use super::Step;
use super::TestReport;
use crate::manifest::Project;

#[derive(Debug, Serialize)]
pub struct Outcome {
    /// Those that the request concerns.
    pub projects: Vec<Report>,
    /// What was found before any of them was built.
    pub findings: Vec<Diagnostic>,
    pub confinement: Confinement,
    /// The fingerprint of the base's files.
    #[serde(skip)]
    pub(super) base: Option<Fingerprint>,
}

/// What a run has left of a project.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub name: String,
    pub version: Option<String>,
    /// The steps that were not up to date.
    pub ran: Vec<Step>,
    /// How many warnings CMake printed when it last configured the project.
    #[serde(rename = "cmake-warnings")]
    pub cmake_warnings: usize,
    /// Those that have passed, in this run or with the same inputs before.
    pub tests: Option<TestReport>,
    #[serde(serialize_with = "folders")]
    pub stages: Vec<Stage>,
    pub findings: Vec<Diagnostic>,
    /// The fingerprint of the staged files.
    #[serde(skip)]
    pub(super) installed: Option<Fingerprint>,
    /// Whether its steps could reach the network.
    pub network: bool,
}

impl Report {
    pub(super) fn of(project: &Project) -> Self {
        Self { name: project.name.clone(), version: project.version.clone(), ..Self::default() }
    }
}

fn folders<S: serde::Serializer>(stages: &[Stage], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(stages.iter().map(|stage| stage.folder.to_string_lossy()))
}
