//! What a run is asked to do.

use super::Dashboard;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    Configure,
    Build,
    Test,
    Stage,
}

impl Step {
    pub fn name(self) -> &'static str {
        match self {
            Self::Configure => "configure",
            Self::Build => "build",
            Self::Test => "test",
            Self::Stage => "stage",
        }
    }

    pub(super) fn doing(self) -> &'static str {
        match self {
            Self::Configure => "Configuring",
            Self::Build => "Compiling",
            Self::Test => "Testing",
            Self::Stage => "Staging",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Every step that is out of date.
    Tested,
    /// Stop after this step. Tests run only if they are the step, and then even if they have passed.
    UpTo(Step),
    /// Run nothing, and take what is staged.
    AsStaged,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub goal: Goal,
    /// The projects that the goal is for, or none for all. Those that they come after are only staged.
    pub only: Vec<String>,
    /// Chooses the `test.gpu` tables.
    pub gpu: Option<String>,
    pub ctest_args: Vec<String>,
    pub dashboard: Option<Dashboard>,
}

impl From<Goal> for Request {
    fn from(goal: Goal) -> Self {
        Self { goal, only: vec![], gpu: None, ctest_args: vec![], dashboard: None }
    }
}
