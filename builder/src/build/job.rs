//! Takes one project through its steps. Each step is a module of its own, which adds its method to [`Job`].

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use planner::Stage;
use rocpack_core::allow::waive;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes, process};

use super::cache::Cache;
use super::digest::Digest;
use super::environment::Variables;
use super::install_script::InstallScripts;
use super::shared::Shared;
use super::snapshot::Snapshot;
use super::state::State;
use super::tools::Tools;
use super::view::Layer;
use super::{Goal, Report, Step, Workspace, environment, foreign, view};
use crate::manifest::{Project, no_version};

pub struct Job<'a> {
    pub shared: &'a Shared<'a>,
    pub project: &'a Project,
    pub tools: &'a Tools,
    pub state: State,
    pub report: Report,
    pub cache: Cache,
    pub environment: Variables,
}

pub fn run(shared: &Shared<'_>, position: usize, goal: Goal, upstream: &[&Report]) -> Result<Report> {
    let project = &shared.workspace.projects[position];
    fs_err::create_dir_all(project.folders.logs())?;
    let mut state = State::read(&project.folders.state());
    let mut report =
        Report { name: project.name.clone(), version: project.version.clone(), ..Report::default() };
    let is_built_against = shared.request.builds_against(&shared.workspace.projects, position);
    let Some(tools) = &shared.tools[position] else {
        report.stages = vec![Stage { folder: project.origin.folder().to_owned(), ..Stage::default() }];
        if is_built_against && goal != Goal::AsStaged {
            state = State {
                installed: Snapshot::of_install_tree(project.origin.folder(), &state.installed)?,
                ..State::default()
            };
            state.write(&project.folders.state())?;
        }
        return Ok(Report { installed: state.installed, ..report });
    };
    let mut job =
        Job { shared, project, tools, state, report, cache: Cache::default(), environment: Variables::new() };
    if goal == Goal::AsStaged {
        job.take_as_staged()?;
    } else {
        let outcome = job.advance(goal, is_built_against, upstream);
        // A dashboard is there to show failures too.
        let submitted = job.submit();
        outcome.and(submitted)?;
    }
    if job.report.ran.is_empty() && goal != Goal::AsStaged {
        shared.observer.step("Up to date", &project.name);
    }
    Ok(Report { installed: job.state.installed, cmake_warnings: job.state.cmake_warnings, ..job.report })
}

impl Job<'_> {
    fn advance(&mut self, goal: Goal, is_built_against: bool, upstream: &[&Report]) -> Result<()> {
        let last = match goal {
            Goal::UpTo(step) if !is_built_against => step,
            _ => Step::Stage,
        };
        let mut stages = Snapshot::default();
        upstream.iter().for_each(|earlier| stages.include(&earlier.name, &earlier.installed));
        self.merge_view(upstream, &stages)?;
        self.environment = environment::of(self.project, self.shared.base.is_some())?;
        self.configure(stages)?;
        self.inspect_cache()?;
        if self.project.recipe.coverage {
            self.coverage_reader()?;
        }
        if last >= Step::Build {
            let build = self.project.folders.build();
            environment::prefer_libraries(
                &mut self.environment,
                InstallScripts::read(&build)?.libraries_in(&build),
            )?;
            self.compile()?;
        }
        if matches!(goal, Goal::Tested | Goal::UpTo(Step::Test)) {
            self.test(goal != Goal::Tested)?;
        }
        if last == Step::Stage {
            self.stage()?;
            self.save()?;
            return self.check_link_expectations();
        }
        self.save()
    }

    fn merge_view(&mut self, upstream: &[&Report], stages: &Snapshot) -> Result<()> {
        let Workspace { release, projects, base, .. } = self.shared.workspace;
        let prefix = &release.settings.prefix;
        let base_prefix = release.base_prefix();
        let hidden: Vec<_> = projects.iter().map(|project| &project.spec.replaces).collect();
        let patterns: Vec<_> =
            hidden.iter().filter(|_| base.is_some()).flat_map(|globs| globs.patterns()).collect();
        let folder = self.project.folders.view();
        let staged = upstream.iter().flat_map(|earlier| &earlier.stages);
        let places =
            (&folder, staged.clone().map(|stage| &stage.folder).collect::<Vec<_>>(), prefix, base_prefix);
        let digest = Digest::of(&(self.shared.base, patterns, stages.digest(), places));
        if self.state.view == Some(digest) && folder.exists() {
            return Ok(());
        }
        self.state.view = None;
        self.save()?;
        let base = base.iter().map(|base| Layer {
            folder: base.folder(),
            prefix: base_prefix,
            hidden: &hidden,
            copies: base.copies(),
        });
        let layers = base.chain(staged.map(|stage| Layer {
            folder: &stage.folder,
            prefix,
            hidden: &[],
            copies: None,
        }));
        view::merge(&folder, &layers.collect::<Vec<_>>())?;
        self.state.view = Some(digest);
        Ok(())
    }

    pub fn read_cache(&mut self) {
        self.cache = Cache::read(&self.project.folders.build());
        let version = self.project.version.as_deref().or(self.cache.get("CMAKE_PROJECT_VERSION"));
        self.report.version = version.map(str::to_owned);
    }

    /// Judges what CMake has found.
    pub fn inspect_cache(&mut self) -> Result<()> {
        self.read_cache();
        if self.project.ships && self.report.version.is_none() {
            return Err(Refusal::usage(no_version(&self.project.name).at(self.project.place.clone())));
        }
        let foreign = foreign::finding(&self.cache, self.project, self.shared.workspace);
        self.judge(Vec::from_iter(foreign))?;
        self.check_cache_expectations()
    }

    /// Fails if one of the findings blocks and is not waived, and otherwise shows them.
    pub fn judge(&mut self, findings: Vec<Diagnostic>) -> Result<()> {
        if findings.is_empty() {
            return Ok(());
        }
        for finding in
            Refusal::unless_blocking(waive(findings, &self.shared.workspace.release.settings.allow))?
        {
            self.warn(finding);
        }
        Ok(())
    }

    pub fn warn(&mut self, finding: Diagnostic) {
        self.shared.observer.findings(std::slice::from_ref(&finding));
        self.report.findings.push(finding);
    }

    pub fn save(&self) -> Result<()> {
        self.state.write(&self.project.folders.state())
    }

    /// Announces a step, and empties its log.
    pub fn begin(&mut self, step: Step) -> Result<()> {
        self.shared.observer.step(step.doing(), &self.project.name);
        self.report.ran.push(step);
        fs_err::write(self.log(step), "")?;
        self.save()
    }

    /// A command in the build folder, with the project's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        // An outer make's job server and DESTDIR would undo the job limit and the stages, and
        // CMAKE_INSTALL_MODE would stage links to the sources.
        for variable in ["MAKEFLAGS", "MFLAGS", "DESTDIR", "CMAKE_INSTALL_MODE", super::dashboard::TOKEN] {
            command.env_remove(variable);
        }
        command.envs(&self.environment).current_dir(self.project.folders.build());
        command
    }

    pub fn log(&self, step: Step) -> PathBuf {
        self.project.folders.logs().join(format!("{}.log", step.name()))
    }

    /// Runs a command into the step's log, and tells whether it has succeeded.
    pub fn attempt(&self, step: Step, command: &mut Command) -> Result<bool> {
        self.shared.observer.detail(&process::show(command));
        Ok(process::run_logged(command, &self.log(step), None)?.success())
    }

    /// Runs a command that the step stands or falls with.
    pub fn execute(&self, step: Step, command: &mut Command) -> Result<()> {
        let succeeded = match step {
            Step::Configure | Step::Build if self.shared.request.dashboard.is_some() => {
                self.record(step, command)?
            }
            _ => self.attempt(step, command)?,
        };
        if succeeded { Ok(()) } else { Err(self.failure(step, &self.log(step))?.into()) }
    }

    pub fn failure(&self, step: Step, log: &Path) -> Result<Diagnostic> {
        let cause = format!("{} {} failed", step.doing().to_lowercase(), self.project.name);
        // ctest ends with the list of failures, and a test may well print an error that it expects.
        let details = if step == Step::Test { process::log_tail(log)? } else { super::log::causes(log)? };
        let code = match step {
            Step::Configure => codes::CONFIGURE_FAILED,
            Step::Build => codes::BUILD_FAILED,
            Step::Test => codes::TEST_FAILED,
            Step::Stage => codes::STAGE_FAILED,
        };
        Ok(Diagnostic::new(code, cause).details(details).help(format!("the whole log is {}", log.display())))
    }
}
