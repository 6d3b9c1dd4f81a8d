//! CDash. When it is asked for, the steps run under ctest, which records them and submits the records.

use std::io::Write;
use std::process::Command;

use anyhow::Result;
use rocpack_core::{Diagnostic, Fingerprint, codes, process};

use crate::build::rerun::State;
use crate::build::runner::{Runner, StepRun};
use crate::build::{Goal, Step, work_folder};

/// The environment variable that holds CDash's bearer token.
pub const TOKEN: &str = "CDASH_TOKEN";

#[derive(Clone, Debug, Hash)]
pub struct Dashboard {
    /// Such as `https://cdash.example.org/submit.php?project=widget`.
    pub url: String,
    pub site: String,
    /// Follows the project's name in the name of each build.
    pub name: String,
    pub model: Model,
}

#[derive(Clone, Copy, Debug, Default, Hash, clap::ValueEnum)]
pub enum Model {
    #[default]
    Experimental,
    Continuous,
    Nightly,
}

/// Starts a build on the dashboard, unless this run adds a later step to one. Tells whether it did.
pub fn start(runner: &Runner<'_>, state: &mut State) -> Result<bool> {
    let request = runner.shared.request;
    let Some(dashboard) = &request.dashboard else { return Ok(false) };
    let is_later_step = matches!(request.goal, Goal::UpTo(Step::Build | Step::Test));
    if is_later_step && state.dashboard == Some(Fingerprint::of(dashboard)) {
        return Ok(false);
    }
    work_folder::empty(&runner.project.folders.build().join("Testing"))?;
    process::output(&mut ctest(runner, "Start"))?;
    state.dashboard = Some(Fingerprint::of(dashboard));
    Ok(true)
}

/// A build on the dashboard has this step even if there was nothing to compile.
pub fn awaits_build(runner: &Runner<'_>) -> bool {
    let request = runner.shared.request;
    let is_new = runner.ran().contains(&Step::Configure);
    request.dashboard.is_some() && (is_new || request.goal == Goal::UpTo(Step::Build))
}

/// What makes ctest record an `action`. There is nothing without a dashboard.
pub fn arguments(runner: &Runner<'_>, action: &str) -> Vec<String> {
    let Some(dashboard) = &runner.shared.request.dashboard else { return vec![] };
    let settings = [
        format!("Site={}", dashboard.site),
        format!("BuildName={}", build_name(runner, dashboard)),
        "NightlyStartTime=00:00:00 UTC".to_owned(),
    ];
    [vec!["-M".to_owned(), format!("{:?}", dashboard.model)], action_arguments(runner, action, &settings)]
        .concat()
}

/// ctest, for an `action` that it takes with or without a dashboard.
pub fn ctest(runner: &Runner<'_>, action: &str) -> Command {
    let mut command = runner.command(&runner.tools.ctest);
    match runner.shared.request.dashboard {
        Some(_) => command.args(arguments(runner, action)),
        None => command.args(action_arguments(runner, action, &[])),
    };
    command
}

fn action_arguments(runner: &Runner<'_>, action: &str, settings: &[String]) -> Vec<String> {
    let folders = [
        format!("SourceDirectory={}", runner.project.origin.folder().display()),
        format!("BuildDirectory={}", runner.project.folders.build().display()),
    ];
    let settings = folders.iter().chain(settings).flat_map(|setting| ["--overwrite", setting]);
    ["-T", action].into_iter().chain(settings).map(str::to_owned).collect()
}

fn build_name(runner: &Runner<'_>, dashboard: &Dashboard) -> String {
    format!("{}-{}", runner.project.name, dashboard.name)
}

/// Runs the command of a configure or build step, under ctest if there is a dashboard.
/// ctest's own verdict comes from patterns in the output, so a script keeps the real one.
pub fn execute(run: &StepRun<'_>, command: &mut Command) -> Result<()> {
    let (runner, step) = (run.runner, run.step());
    if runner.shared.request.dashboard.is_none() {
        return run.require(run.attempt(command)?);
    }
    let folder = runner.project.folders.build().join("Testing/rocpack");
    work_folder::empty(&folder)?;
    let shown = process::show(run.localized(command).as_ref().unwrap_or(command));
    let script = format!("{shown} >\"$0.log\" 2>&1 && : >\"$0.ok\"\ncat \"$0.log\"\ntest -e \"$0.ok\"\n");
    fs_err::write(folder.join("step"), script)?;
    let (action, setting) =
        if step == Step::Configure { ("Configure", "ConfigureCommand") } else { ("Build", "MakeCommand") };
    let mut ctest = ctest(runner, action);
    ctest.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    run.attempt(ctest.args(["--overwrite", &format!("{setting}=sh Testing/rocpack/step")]))?;

    let mut log = fs_err::File::options().append(true).open(runner.log(step))?;
    writeln!(log, "$ {shown}")?;
    std::io::copy(&mut fs_err::File::open(folder.join("step.log"))?, &mut log)?;
    run.require(folder.join("step.ok").exists())
}

/// Submits the steps of this run.
pub fn submit(runner: &Runner<'_>) -> Result<()> {
    let parts = runner.ran().into_iter().filter_map(|step| match step {
        Step::Configure => Some("Configure"),
        Step::Build => Some("Build"),
        Step::Test => Some("Test;Coverage"),
        Step::Stage => None,
    });
    let parts = parts.collect::<Vec<_>>().join(";");
    let Some(dashboard) = runner.shared.request.dashboard.as_ref().filter(|_| !parts.is_empty()) else {
        return Ok(());
    };
    let build = runner.project.folders.build();
    let (script, log) = (build.join("Testing/submit.cmake"), runner.project.folders.logs().join("cdash.log"));
    fs_err::write(&script, include_str!("submit.cmake"))?;
    fs_err::write(&log, "")?;
    runner.shared.observer.step("Submitting", &build_name(runner, dashboard));
    let mut command = runner.command(&runner.tools.ctest);
    command
        .arg("-S")
        .arg(script)
        .env("ROCPACK_SOURCE", runner.project.origin.folder())
        .env("ROCPACK_BUILD", build);
    command
        .env("ROCPACK_URL", &dashboard.url)
        .env("ROCPACK_SITE", &dashboard.site)
        .env("ROCPACK_PARTS", parts);
    command
        .env("ROCPACK_NAME", build_name(runner, dashboard))
        .envs(std::env::var_os(TOKEN).map(|token| (TOKEN, token)));
    if process::run_logged(&mut command, &log, None)?.success() {
        return Ok(());
    }
    Err(Diagnostic::new(
        codes::CDASH_FAILED,
        format!("CDash has not taken the results of {}", runner.project.name),
    )
    .details(process::log_tail(&log)?)
    .help(format!("check the address, and set {TOKEN} if the server asks for one"))
    .into())
}
