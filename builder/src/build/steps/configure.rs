//! The configure step, and the decision whether the build folder can be kept.
//!
//! CMake caches its searches and leaves stale files behind, and Ninja knows only the dependencies that a project has
//! declared. So a build folder is kept across one kind of change only: edits to files that nothing but the compiler
//! has read. Any other change gets a new folder, which the compiler cache refills.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use rocpack_core::text::count;
use rocpack_core::{Diagnostic, Fingerprint, codes};
use sandbox::confine::Access;

use super::{dashboard, stage};
use crate::build::cmake::log::Log;
use crate::build::cmake::{cache, options};
use crate::build::rerun::{State, StepRecord};
use crate::build::runner::{Runner, StepRun};
use crate::build::{Step, work_folder};

/// A compiler also reads files that it does not report to Ninja, as for `.incbin` or a list of sanitizer exceptions.
const SOURCE_EXTENSIONS: [&str; 15] =
    ["c", "cc", "cpp", "cxx", "cu", "cuh", "hip", "h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc"];

pub fn run(runner: &Runner<'_>, state: &mut State) -> Result<()> {
    let Runner { shared, project, .. } = runner;
    let build = project.folders.build();
    if let Some(reason) = reason_to_start_over(runner, state) {
        shared.observer.detail(&format!("{} gets a new build folder: {reason}", project.name));
        state.forget_build();
        state.write(&project.folders.state())?;
        work_folder::empty(&build)?;
    }
    let builds_tests =
        !project.recipe.test.build_options.0.is_empty() && shared.request.builds_tests_of(project);
    // Tests that are built already cost nothing, whereas turning them off would configure again.
    let with_tests = builds_tests || state.with_tests && stage::is_up_to_date(runner, state)?;
    let starts_dashboard = dashboard::start(runner, state)?;
    if state.steps.contains_key(&Step::Configure) && state.with_tests == with_tests && !starts_dashboard {
        return super::skip(runner, Step::Configure, state);
    }

    let _job = shared.jobs.take(1)?;
    state.with_tests = with_tests;
    if let Some(compiled) = state.steps.get_mut(&Step::Build) {
        compiled.succeeded_with = None;
    }
    let run = StepRun::start(runner, Step::Configure, state)?;
    run.announce();
    work_folder::remove(&build.join(cache::FILE_NAME))?;
    fs_err::write(project.folders.project_include(), options::PROJECT_INCLUDE)?;
    let outcome =
        dashboard::execute(&run, runner.command(&runner.tools.cmake).args(arguments(runner, with_tests)));
    let warnings = Log::read(&runner.log(Step::Configure))?.warnings(&project.recipe.options);
    state.cmake_warnings = warnings.len();
    run.finish(outcome, settings(runner), state)?;

    // A project that lacks something often only warns, and builds less.
    let cause = format!("CMake printed {} for {}", count(warnings.len(), "warning"), project.name);
    let help = format!("the whole log is {}", runner.log(Step::Configure).display());
    runner.judge(Vec::from_iter(
        Diagnostic::new(codes::CMAKE_WARNINGS, cause).details(warnings).help(help).if_any(),
    ))
}

fn arguments(runner: &Runner<'_>, with_tests: bool) -> Vec<String> {
    options::arguments(runner.project, &runner.shared.workspace.release.settings, runner.tools, with_tests)
}

/// Turning the tests on or off keeps what is compiled, so it does not count.
pub fn settings(runner: &Runner<'_>) -> Fingerprint {
    runner.settings(Step::Configure, &(arguments(runner, false), options::PROJECT_INCLUDE))
}

fn reason_to_start_over(runner: &Runner<'_>, state: &State) -> Option<String> {
    let has_cache = runner.project.folders.build().join(cache::FILE_NAME).exists();
    let Some(configured) =
        state.steps.get(&Step::Configure).filter(|it| has_cache && it.succeeded_with.is_some())
    else {
        return Some("it is not configured".to_owned());
    };
    let compiled = state.steps.get(&Step::Build);
    if configured.succeeded_with != Some(settings(runner)) {
        return Some("its options or environment have changed".to_owned());
    }
    if !configured.inputs.are_known || compiled.is_some_and(|compiled| !compiled.inputs.are_known) {
        return Some("its last build was killed, or was not traced".to_owned());
    }
    let mut changes = configured.inputs.changes(runner.hashes);
    changes.extend(state.written_sources.changes(runner.hashes));
    if let Some(compiled @ StepRecord { ended: Some(ended), .. }) = compiled {
        let source = runner.project.origin.folder();
        let is_left_to_ninja = |&(path, access): &(&Path, Access)| {
            access == Access::Compiled && !state.reads_own_outputs && is_edited_source(path, source, *ended)
        };
        changes.extend(compiled.inputs.changes(runner.hashes).into_iter().filter(|it| !is_left_to_ninja(it)));
    }
    changes.first().map(|(path, _)| format!("{} has changed", path.display()))
}

/// Ninja misses a file that `tar` or `cp -p` has dated before the last build.
fn is_edited_source(path: &Path, source: &Path, compiled: SystemTime) -> bool {
    let is_newer = path.metadata().and_then(|file| file.modified()).is_ok_and(|date| date > compiled);
    let is_source = path.extension().is_some_and(|kind| SOURCE_EXTENSIONS.iter().any(|known| kind == *known));
    path.starts_with(source) && is_source && is_newer
}
