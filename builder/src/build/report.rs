//! What a run hands back of each project.

use planner::Stage;
use rocpack_core::Diagnostic;
use serde::Serialize;

use super::Step;
use super::ctest::TestReport;
use super::snapshot::Snapshot;

#[derive(Debug, Serialize)]
pub struct Outcome {
    /// Those that the request concerns.
    pub projects: Vec<Report>,
    /// What was found before any of them was built.
    pub findings: Vec<Diagnostic>,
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
    #[serde(skip)]
    pub(super) installed: Snapshot,
}

fn folders<S: serde::Serializer>(stages: &[Stage], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(stages.iter().map(|stage| stage.folder.to_string_lossy()))
}
