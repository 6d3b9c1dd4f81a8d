//! Configures, compiles, tests and stages a manifest's projects, and hands the planner its input.
//!
//! Each project builds against a sysroot of its own: the base and the stages of the projects that it comes after.
//! `schedule` runs projects side by side, `pipeline` takes one through its `steps`, `runner` confines and traces
//! their commands, and `rerun` decides from those traces what can be skipped.

mod base;
mod built;
mod cmake;
mod doctor;
mod jobserver;
mod pipeline;
mod record;
mod report;
mod request;
mod rerun;
mod runner;
mod schedule;
mod shared;
mod sources;
mod steps;
mod sysroot;
mod tools;
mod work_folder;

use anyhow::Result;
use rocpack_core::allow::allows;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};

pub use base::{Base, unpacked};
pub use built::Built;
pub use cmake::cache::Cache;
pub use cmake::install_script::InstallScripts;
pub use cmake::options::GPU_TARGET_OPTIONS;
pub use doctor::{Diagnosis, Scope};
pub use report::{Outcome, Report};
pub use request::{Goal, Isolation, Request, Step};
pub use runner::environment::recorded_names as recorded_variables;
pub use steps::dashboard::{Dashboard, Model};
pub use steps::test::TestReport;
pub use work_folder::WorkFolder;

use crate::manifest::{Origin, Project, Release};
use shared::Shared;

/// A manifest's projects, and all that building them needs. The work folder stays locked while it lives.
pub struct Workspace {
    pub release: Release,
    pub projects: Vec<Project>,
    pub base: Option<Base>,
    pub work: WorkFolder,
}

impl Workspace {
    pub fn build(&self, request: &Request, observer: &dyn Observer) -> Result<Outcome> {
        self.check_work_folder().map_err(Refusal::usage)?;
        let findings = match request.goal {
            Goal::AsStaged if self.absent().is_empty() => vec![],
            Goal::AsStaged => return Err(Refusal::Usage(self.absent()).into()),
            _ => self.diagnose(request, Scope::NewOrBlocking).unless_blocking()?,
        };
        self.preflight()?;
        observer.findings(&findings);
        let shared = Shared::new(self, request, observer)?;
        let _umask = runner::environment::Umask::standard();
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
            return Err(Diagnostic::new(codes::NO_TESTS, cause).help("check the arguments after --").into());
        }
        Ok(Outcome { projects: reports, findings, confinement: shared.confinement, base: shared.base })
    }

    pub fn check_work_folder(&self) -> Result<(), Diagnostic> {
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
            None if is_needed && work.to_str().is_none() => "has a path that is not UTF-8".to_owned(),
            None => return Ok(()),
        };
        let unfit =
            Diagnostic::new(codes::INVALID_WORK_DIR, format!("the work folder {} {cause}", work.display()));
        Err(unfit.help("choose another with --work-dir"))
    }

    fn allows(&self, code: codes::Code) -> bool {
        allows(&self.release.settings.allow, code)
    }
}
