//! Configures, compiles, tests and stages a manifest's projects, and hands the planner its input.
//!
//! Each project builds against a view of its own: the base and the stages of the projects that it comes
//! after. Each step records a digest of what it was done with, and is done again only when that changes.
//! Projects run side by side, and their steps draw on one pool of job slots.

mod base;
mod cache;
mod cmake_inputs;
mod compile;
mod configure;
mod coverage;
mod ctest;
mod dashboard;
mod digest;
mod environment;
mod foreign;
mod install_script;
mod job;
mod leftovers;
mod options;
mod sanitizers;
mod schedule;
mod snapshot;
mod stage;
mod state;
mod tools;
mod view;
mod work_folder;

use anyhow::Result;
use components::{Diagnostic, Place};

pub use base::{Base, is_prefix, unpacked, unwrapped};
pub use cache::Cache;
pub use ctest::TestReport;
pub use dashboard::{Dashboard, Model};
pub use install_script::InstallScripts;
pub use job::Report;
pub use options::GPU_TARGET_OPTIONS;
pub use work_folder::WorkFolder;

use crate::error::Refusal;
use crate::event::Observer;
use crate::index::Outcome;
use crate::manifest::{Origin, Project, Release};
use crate::plan;
use job::Shared;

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

    fn doing(self) -> &'static str {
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

/// A manifest's projects, and all that building them needs. The work folder stays locked while it lives.
pub struct Workspace {
    pub release: Release,
    pub projects: Vec<Project>,
    pub base: Option<Base>,
    pub work: WorkFolder,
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

/// What the planner needs. Its stages are safe from other runs for as long as it lives.
#[derive(Default)]
pub struct Built {
    pub input: plan::Input,
    /// `Passed` or `NotRun`, since a failed test is an error.
    pub tests: Outcome,
    pub findings: Vec<Diagnostic>,
    pub work: Option<WorkFolder>,
}

impl Workspace {
    /// Reports on each project that the request concerns.
    pub fn build(&self, request: &Request, observer: &dyn Observer) -> Result<Vec<Report>> {
        self.check_work_folder().map_err(Refusal::usage)?;
        self.preflight()?;
        let shared = Shared::new(self, request, observer)?;
        let _umask = environment::Umask::standard();
        let outcome = schedule::run_all(&shared);
        let is_idle =
            outcome.as_ref().is_ok_and(|reports| reports.iter().all(|report| report.ran.is_empty()));
        if let Some((base, before)) = self.base.as_ref().zip(shared.base).filter(|_| !is_idle) {
            base.check_unchanged(before)?;
        }
        let reports = outcome?;
        let ran_none = reports.iter().all(|report| report.tests.is_none());
        if ran_none && !request.ctest_args.is_empty() {
            let cause = format!("`{}` selects no test in any project", request.ctest_args.join(" "));
            return Err(Diagnostic::error("no-tests", cause).help("check the arguments after --").into());
        }
        Ok(reports)
    }

    /// Builds for a request that stages every project.
    pub fn into_built(self, request: &Request, observer: &dyn Observer) -> Result<Built> {
        self.check_shippable(request.goal)?;
        let reports = self.build(request, observer)?;
        let base_prefix = self.release.base_prefix();
        let mut input = plan::Input {
            settings: self.release.settings.clone(),
            bases: self.base.iter().map(|base| base.for_planner(base_prefix)).collect(),
            variant: self.release.mark.clone(),
            work_dir: self.work.path().to_owned(),
            ..plan::Input::default()
        };
        for (project, report) in self.projects.iter().zip(&reports) {
            if let Origin::CMake(_) = project.origin {
                input.views.push(project.folders.view());
                input.build_folders.push(project.folders.build());
                input.build_folders.push(project.folders.stage());
            }
            input.build_folders.push(project.origin.folder().to_owned());
            if project.ships {
                let version =
                    report.version.clone().expect("a shipped project has one once it is configured");
                input.projects.push(plan::Project {
                    version,
                    stages: report.stages.clone(),
                    ..for_planner(project)
                });
            } else {
                let packaged = self.base.as_ref().is_none_or(Base::is_packaged);
                let folders = report.stages.iter().map(|stage| stage.folder.clone());
                input.bases.extend(folders.map(|folder| plan::Base {
                    folder,
                    prefix: base_prefix.clone(),
                    packaged,
                }));
            }
        }
        let tests = self.outcome_of_tests(&reports);
        let findings = reports.into_iter().flat_map(|report| report.findings).collect();
        Ok(Built { input, tests, findings, work: Some(self.work) })
    }

    /// One outcome stands for all shipped projects, so none of them may have had its tests turned off.
    fn outcome_of_tests(&self, reports: &[Report]) -> Outcome {
        let shipped = || self.projects.iter().zip(reports).filter(|(project, _)| project.ships);
        let has_passed = shipped().any(|(_, report)| report.tests.is_some())
            && shipped().all(|(project, _)| project.recipe.test.run != Some(false));
        if has_passed { Outcome::Passed } else { Outcome::NotRun }
    }

    /// Has the planner find what it can before anything is built, and gives its findings their lines.
    fn preflight(&self) -> Result<()> {
        let shipping = || self.projects.iter().filter(|project| project.ships);
        let projects = shipping().map(for_planner).collect();
        let input =
            plan::Input { settings: self.release.settings.clone(), projects, ..plan::Input::default() };
        let Err(mut error) = plan::preflight(&input) else { return Ok(()) };
        if let Some(Refusal::Usage(mistakes)) = error.downcast_mut() {
            for mistake in mistakes {
                if let Some(Place::Package { name }) = &mistake.place
                    && let Some(line) = shipping().find_map(|project| project.place_of(name))
                {
                    mistake.place = Some(line.clone());
                }
            }
        }
        Err(error)
    }

    fn check_work_folder(&self) -> Result<(), Diagnostic> {
        let work = self.work.path();
        let is_in_the_way = |project: &&Project| match &project.origin {
            Origin::CMake(source) => source == work,
            Origin::Tree(tree) => work.starts_with(tree),
        };
        let is_needed = self.projects.iter().any(|project| matches!(project.origin, Origin::CMake(_)));
        let cause = match self.projects.iter().find(is_in_the_way) {
            Some(project) => format!("would mix its files with those of {}", project.name),
            None if is_needed && work.to_string_lossy().contains([':', ';']) => {
                "has a `:` or `;`, which search paths cannot hold".to_owned()
            }
            None => return Ok(()),
        };
        let unfit =
            Diagnostic::error("invalid-work-dir", format!("the work folder {} {cause}", work.display()));
        Err(unfit.help("choose another with --work-dir"))
    }

    fn check_shippable(&self, goal: Goal) -> Result<()> {
        const CODE: &str = "unshippable-variant";
        if !self.projects.iter().any(|project| project.ships) {
            let none = Diagnostic::error("no-project", "every chosen project says package = false");
            return Err(Refusal::usage(none.help("use `rocpack build`, or ship one of them")));
        }
        match &self.release.unshippable {
            Some(place) if goal != Goal::AsStaged && !self.allows(CODE) => Err(Refusal::usage(
                Diagnostic::error(CODE, "this variant is not to be packaged")
                    .at(place.clone())
                    .help(format!("use `rocpack build`, or make test packages with --allow {CODE}")),
            )),
            _ => Ok(()),
        }
    }

    fn allows(&self, code: &str) -> bool {
        self.release.settings.allow.iter().any(|allowed| allowed == code)
    }
}

/// All but what only a build can tell.
fn for_planner(project: &Project) -> plan::Project {
    plan::Project {
        spec: project.spec.clone(),
        manifest_dir: project.manifest_dir.clone(),
        source: matches!(project.origin, Origin::CMake(_)).then(|| project.origin.folder().to_owned()),
        ..plan::Project::default()
    }
}
