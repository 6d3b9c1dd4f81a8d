//! What a run is asked to do.

use super::Dashboard;
use super::cmake::options::with_test_options;
use crate::manifest::{Dependency, Project};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize, clap::ValueEnum,
)]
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
    /// Whether tests will run, in this run or in a later step, and so must be compiled.
    pub builds_tests: bool,
    /// Chooses the `test.gpu` tables.
    pub gpu: Option<String>,
    pub ctest_args: Vec<String>,
    pub dashboard: Option<Dashboard>,
    pub isolation: Isolation,
}

/// How builds are kept apart from the machine and the network.
#[derive(Clone, Copy, Debug, Default)]
pub struct Isolation {
    /// By default, the best that works here.
    pub method: Option<sandbox::confine::Method>,
    pub offline: bool,
    /// The machine is the system of `--build-in`, where a project has the network only if it declares downloads.
    pub is_clean_system: bool,
}

impl Request {
    /// How far to take a project, if it is needed at all.
    pub(super) fn goal_of(&self, projects: &[Project], position: usize) -> Option<Goal> {
        match self.wants(&projects[position]) {
            true => Some(self.goal),
            false => self.builds_against(projects, position).then_some(Goal::UpTo(Step::Stage)),
        }
    }

    pub(super) fn builds_against(&self, projects: &[Project], position: usize) -> bool {
        projects.iter().any(|later| self.wants(later) && later.upstream.contains(&position))
    }

    /// Whether the manifest says that `project` downloads something, with the options of this run.
    pub fn downloads(&self, project: &Project) -> bool {
        let options = with_test_options(project, self.builds_tests_of(project));
        project.recipe.downloads.iter().any(|download| download.condition.holds(&options))
    }

    /// Those that apply to this run, and that none of `projects` supplies.
    pub(crate) fn build_depends<'a>(
        &self,
        project: &'a Project,
        projects: &[Project],
    ) -> Vec<&'a Dependency> {
        let options = with_test_options(project, self.builds_tests_of(project));
        let is_built =
            |it: &Dependency| project.upstream.iter().any(|&at| projects[at].name == it.supplier());
        project
            .recipe
            .build_depends
            .iter()
            .filter(|it| it.condition.holds(&options) && !is_built(it))
            .collect()
    }

    pub(super) fn builds_tests_of(&self, project: &Project) -> bool {
        self.builds_tests && self.wants(project) && project.recipe.test.run != Some(false)
    }

    fn wants(&self, project: &Project) -> bool {
        self.only.is_empty() || self.only.contains(&project.name)
    }
}

impl From<Goal> for Request {
    fn from(goal: Goal) -> Self {
        Self {
            goal,
            only: vec![],
            builds_tests: false,
            gpu: None,
            ctest_args: vec![],
            dashboard: None,
            isolation: Isolation::default(),
        }
    }
}
