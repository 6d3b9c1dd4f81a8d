//! Takes one project through its steps.

use anyhow::Result;
use planner::Stage;
use rocpack_core::Fingerprint;
use rocpack_core::error::Refusal;
use rocpack_core::fingerprint::{HashCache, Snapshot};
use sandbox::confine::Method;

use super::cmake::cache::Cache;
use super::rerun::State;
use super::runner::{NeedsSourceCopy, Runner};
use super::shared::Shared;
use super::steps::{compile, configure, coverage, dashboard, expectations, foreign, stage, test};
use super::tools::Tools;
use super::{Goal, Report, Step, sysroot};
use crate::manifest::{Project, no_version};

pub fn run(shared: &Shared<'_>, position: usize, goal: Goal, upstream: &[&Report]) -> Result<Report> {
    let project = &shared.workspace.projects[position];
    fs_err::create_dir_all(project.folders.logs())?;
    let hashes = HashCache::open(project.folders.hashes());
    let is_built_against = shared.request.builds_against(&shared.workspace.projects, position);
    let last = match goal {
        Goal::UpTo(step) if !is_built_against => step,
        _ => Step::Stage,
    };
    let report = match &shared.tools[position] {
        Some(tools) => Pipeline { shared, project, tools, hashes: &hashes, goal, last }.run(upstream),
        None => {
            let folder = project.origin.folder();
            let installed =
                is_built_against.then(|| Snapshot::take(folder, &hashes, |_| false).fingerprint());
            let stages = vec![Stage { folder: folder.to_owned(), ..Stage::default() }];
            Ok(Report { stages, installed, ..Report::of(project) })
        }
    };
    hashes.save().and(report)
}

struct Pipeline<'a> {
    shared: &'a Shared<'a>,
    project: &'a Project,
    tools: &'a Tools,
    hashes: &'a HashCache,
    goal: Goal,
    last: Step,
}

impl Pipeline<'_> {
    fn run(&self, upstream: &[&Report]) -> Result<Report> {
        let Self { shared, project, tools, hashes, goal, .. } = *self;
        let mut state = State::read(&project.folders.state());
        if goal != Goal::AsStaged {
            self.update_sysroot(&mut state, upstream)?;
        }
        let mut runner = Runner::new(shared, project, tools, hashes, state.writes_sources)?;
        let mut outcome = self.steps(&runner, &mut state);
        if outcome.as_ref().is_err_and(|error| error.is::<NeedsSourceCopy>()) {
            shared
                .observer
                .step("Copying", &format!("the sources of {}, which writes into them", project.name));
            state.writes_sources = true;
            state.forget_build();
            runner = Runner::new(shared, project, tools, hashes, true)?;
            outcome = self.steps(&runner, &mut state);
        }
        // A dashboard is there to show failures too.
        let submitted = dashboard::submit(&runner);
        let report = outcome.and_then(|report| submitted.map(|()| report))?;
        let (ran, findings) = runner.into_history();
        if ran.is_empty() && goal != Goal::AsStaged {
            shared.observer.step("Up to date", &project.name);
        }
        Ok(Report { ran, findings, cmake_warnings: state.cmake_warnings, ..report })
    }

    fn steps(&self, runner: &Runner<'_>, state: &mut State) -> Result<Report> {
        let mut report = Report { network: !runner.is_offline(), ..Report::of(self.project) };
        if self.goal == Goal::AsStaged {
            stage::take_as_staged(runner, state)?;
        } else {
            configure::run(runner, state)?;
        }
        let cache = Cache::read(&self.project.folders.build());
        report.version = report.version.or(cache.get("CMAKE_PROJECT_VERSION").map(str::to_owned));
        if self.project.ships && report.version.is_none() {
            return Err(Refusal::usage(no_version(&self.project.name).at(self.project.place.clone())));
        }
        runner.judge(Vec::from_iter(foreign::finding(&cache, self.project, self.shared.workspace)))?;
        runner.judge(expectations::of_cache(self.project, state.with_tests, &cache))?;

        if self.goal != Goal::AsStaged {
            if self.project.recipe.coverage {
                coverage::reader(&cache)?;
            }
            if self.last >= Step::Build {
                compile::run(runner, state, &cache)?;
            }
            if matches!(self.goal, Goal::Tested | Goal::UpTo(Step::Test)) {
                report.tests = test::run(runner, state, &cache, self.goal != Goal::Tested)?;
            }
            if self.last == Step::Stage {
                stage::run(runner, state)?;
            }
        }
        if let Some(staged) = state.staged.as_ref().filter(|_| self.last == Step::Stage) {
            report.stages = stage::stages(runner, &staged.components);
            report.installed = Some(staged.files);
            runner.judge(expectations::of_links(self.project, state.with_tests, &report.stages))?;
        }
        Ok(report)
    }

    fn update_sysroot(&self, state: &mut State, upstream: &[&Report]) -> Result<()> {
        let (workspace, folders) = (self.shared.workspace, &self.project.folders);
        let stages: Vec<_> =
            upstream.iter().flat_map(|earlier| &earlier.stages).map(|it| &*it.folder).collect();
        let hidden: Vec<_> =
            workspace.projects.iter().map(|project| project.spec.replaces.patterns()).collect();
        let staged: Vec<_> = upstream.iter().map(|earlier| earlier.installed).collect();
        let places =
            (folders.sysroot(), &stages, &workspace.release.settings.prefix, workspace.release.base_prefix());
        let wanted = Some(Fingerprint::of(&(self.shared.base, hidden, staged, places)));
        if state.sysroot != wanted || !folders.sysroot().exists() {
            state.sysroot = None;
            state.write(&folders.state())?;
            sysroot::merge(&folders.sysroot(), workspace, self.shared.base, &stages)?;
            // An unconfined build may write into it.
            state.sysroot = wanted.filter(|_| self.shared.confinement.method != Method::Off);
            state.write(&folders.state())?;
        }
        Ok(())
    }
}
