//! Runs one project's commands: confined, traced, logged, and with the project's environment.

mod compiler_cache;
pub mod environment;
mod source_copy;
mod step_run;
mod usage;

use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use rocpack_core::allow::waive;
use rocpack_core::error::Refusal;
use rocpack_core::fingerprint::HashCache;
use rocpack_core::{Diagnostic, Fingerprint, codes, process};
use sandbox::confine::Method;

pub use step_run::{NeedsSourceCopy, StepRun};

use super::Step;
use super::cmake::log;
use super::shared::Shared;
use super::sources::UNDATED;
use super::tools::Tools;
use crate::manifest::Project;
use environment::Variables;
use source_copy::SourceCopy;

pub struct Runner<'a> {
    pub shared: &'a Shared<'a>,
    pub project: &'a Project,
    pub tools: &'a Tools,
    pub hashes: &'a HashCache,
    pub environment: Variables,
    copy: Option<SourceCopy>,
    ran: RefCell<Vec<Step>>,
    findings: RefCell<Vec<Diagnostic>>,
}

impl<'a> Runner<'a> {
    pub fn new(
        shared: &'a Shared<'a>,
        project: &'a Project,
        tools: &'a Tools,
        hashes: &'a HashCache,
        writes_sources: bool,
    ) -> Result<Self> {
        let confinement = shared.confinement;
        // Without both, a write to the user's checkout could not be stopped, or not be told from other failures.
        let is_guarded = confinement.traces_files && confinement.method != Method::Off;
        let copy = (writes_sources || !is_guarded).then(|| SourceCopy::new(project, confinement.method));
        let date = planner::source_date_epoch()?.or(project.revision.as_ref().map(|it| it.date));
        let environment = environment::of(project, shared.base.is_some(), date.unwrap_or(UNDATED))?;
        let (ran, findings) = Default::default();
        Ok(Self { shared, project, tools, hashes, environment, copy, ran, findings })
    }

    pub fn uses_copy(&self) -> bool {
        self.copy.is_some()
    }

    pub fn is_offline(&self) -> bool {
        let isolation = &self.shared.request.isolation;
        isolation.offline || isolation.is_clean_system && !self.shared.request.downloads(self.project)
    }

    /// A command in the build folder, with the project's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for variable in environment::WITHHELD {
            command.env_remove(variable);
        }
        command.envs(&self.environment).current_dir(self.project.folders.build());
        command
    }

    /// The fingerprint of all that `step` is run with, beside files. `own` is its arguments.
    pub fn settings(&self, step: Step, own: &impl std::hash::Hash) -> Fingerprint {
        let isolation = (self.shared.confinement.method, self.is_offline(), &self.project.recipe.writable);
        let variables = environment::fingerprint(&self.environment, step);
        Fingerprint::of(&(own, variables, isolation, &self.tools.cmake, env!("CARGO_PKG_VERSION")))
    }

    pub fn log(&self, step: Step) -> PathBuf {
        self.project.folders.logs().join(format!("{}.log", step.name()))
    }

    /// The steps that have run so far.
    pub fn ran(&self) -> Vec<Step> {
        self.ran.borrow().clone()
    }

    /// Those steps, and the findings that were shown.
    pub fn into_history(self) -> (Vec<Step>, Vec<Diagnostic>) {
        (self.ran.into_inner(), self.findings.into_inner())
    }

    /// Fails if one of the findings blocks and is not waived, and otherwise shows them.
    pub fn judge(&self, findings: Vec<Diagnostic>) -> Result<()> {
        if !findings.is_empty() {
            let findings =
                Refusal::unless_blocking(waive(findings, &self.shared.workspace.release.settings.allow))?;
            self.shared.observer.findings(&findings);
            self.findings.borrow_mut().extend(findings);
        }
        Ok(())
    }

    pub fn failure(&self, step: Step) -> Result<Diagnostic> {
        let log: &Path = &self.log(step);
        let cause = format!("{} {} failed", step.doing().to_lowercase(), self.project.name);
        // ctest ends with the list of failures, and a test may well print an error that it expects.
        let details = if step == Step::Test { process::log_tail(log)? } else { log::causes(log)? };
        let code = match step {
            Step::Configure => codes::CONFIGURE_FAILED,
            Step::Build => codes::BUILD_FAILED,
            Step::Test => codes::TEST_FAILED,
            Step::Stage => codes::STAGE_FAILED,
        };
        let help = format!("the whole log is {}", log.display());
        Ok(Diagnostic::new(code, cause).details(details).help(help))
    }
}
