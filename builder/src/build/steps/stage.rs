//! The stage step: each install component goes into a new DESTDIR of its own, so that no stale file survives.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use planner::Stage;
use rocpack_core::fingerprint::Snapshot;
use rocpack_core::{Diagnostic, Fingerprint, codes};

use super::{compile, configure, own_folders};
use crate::build::cmake::install_script::InstallScripts;
use crate::build::rerun::{Staged, State};
use crate::build::runner::{Runner, StepRun};
use crate::build::{Step, work_folder};

pub fn run(runner: &Runner<'_>, state: &mut State) -> Result<()> {
    let scripts = InstallScripts::read(&runner.project.folders.build())?;
    let components = components(runner, &scripts);
    let settings = runner.settings(Step::Stage, &components);
    if state.is_current(Step::Stage, settings, runner.hashes) && is_intact(runner, state) {
        return super::skip(runner, Step::Stage, state);
    }

    let _job = runner.shared.jobs.take(1)?;
    state.staged = None;
    let run = StepRun::start(runner, Step::Stage, state)?;
    run.announce();
    work_folder::empty(&runner.project.folders.stage())?;
    let outcome = own_folders::without(&scripts, || {
        stages(runner, &components).iter().try_for_each(|stage| install(&run, stage))
    });
    state.staged = outcome.is_ok().then(|| Staged { files: staged_files(runner), components });
    run.finish(outcome, settings, state)
}

fn install(run: &StepRun<'_>, stage: &Stage) -> Result<()> {
    fs_err::create_dir_all(&stage.folder)?;
    let mut command = run.runner.command(&run.runner.tools.cmake);
    compile::prefer_built_libraries(run.runner, &mut command)?;
    command.args(["--install", "."]).args(stage.component.iter().flat_map(|name| ["--component", name]));
    run.require(run.attempt(command.envs(stage.destdir.iter().map(|destdir| ("DESTDIR", destdir))))?)
}

/// Runs nothing, and warns if the stage is out of date.
pub fn take_as_staged(runner: &Runner<'_>, state: &State) -> Result<()> {
    let name = &runner.project.name;
    let has_prefix = |staged: &Staged| stages(runner, &staged.components).iter().all(|it| it.folder.exists());
    if !state.staged.as_ref().is_some_and(has_prefix) || !is_intact(runner, state) {
        let missing = Diagnostic::new(codes::NOT_STAGED, format!("{name} is not staged"));
        return Err(missing.help("run `rocpack build` with the same options first").into());
    }
    let was_traced = state.steps.get(&Step::Stage).is_some_and(|staged| staged.inputs.are_known);
    if was_traced && !is_up_to_date(runner, state)? {
        let stale = Diagnostic::new(codes::STALE_STAGE, format!("{name} has changed since it was staged"));
        runner.judge(vec![stale.help("`rocpack build`, `pack` and `release` bring it up to date")])?;
    }
    Ok(())
}

/// Whether this step and all that lead to it are current.
pub fn is_up_to_date(runner: &Runner<'_>, state: &State) -> Result<bool> {
    let components = components(runner, &InstallScripts::read(&runner.project.folders.build())?);
    let (building, staging) = (configure::settings(runner), runner.settings(Step::Stage, &components));
    let steps = [(Step::Configure, building), (Step::Build, building), (Step::Stage, staging)];
    Ok(steps.into_iter().all(|(step, settings)| state.is_current(step, settings, runner.hashes)))
}

fn staged_files(runner: &Runner<'_>) -> Fingerprint {
    Snapshot::take(&runner.project.folders.stage(), runner.hashes, |_| false).fingerprint()
}

fn is_intact(runner: &Runner<'_>, state: &State) -> bool {
    state.staged.as_ref().is_some_and(|staged| staged.files == staged_files(runner))
}

/// One plain install where no package tells components apart, since `install(CODE)` may rely on that. Also
/// where there is no component to install: without any stage, the planner would take it for a metapackage.
fn components(runner: &Runner<'_>, scripts: &InstallScripts) -> Vec<Option<String>> {
    let (claimed, spec) = (&runner.project.components, &runner.project.spec);
    if claimed.is_empty() && spec.exclude_components.is_empty() && !spec.split {
        return vec![None];
    }
    let wanted = scripts.components.iter().filter(|(name, is_in_all)| **is_in_all || claimed.contains(*name));
    wanted.map(|(name, _)| Some(name.clone())).pad_using(1, |_| None).collect()
}

pub fn stages(runner: &Runner<'_>, components: &[Option<String>]) -> Vec<Stage> {
    let prefix = runner.shared.workspace.release.settings.prefix.below_root();
    let stages = components.iter().map(|component| {
        let destdir = runner.project.folders.stage().join(folder_name(component.as_deref()));
        Stage { folder: destdir.join(prefix), destdir: Some(destdir), component: component.clone() }
    });
    stages.collect()
}

/// A component's name may be any text.
fn folder_name(component: Option<&str>) -> PathBuf {
    match component {
        None => "all".into(),
        Some(name)
            if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) =>
        {
            name.into()
        }
        Some(name) => Fingerprint::of(&name).to_string().into(),
    }
}
