//! The build step.

use std::process::Command;

use anyhow::Result;
use rocpack_core::process;

use super::{configure, dashboard};
use crate::build::Step;
use crate::build::cmake::cache::Cache;
use crate::build::cmake::install_script::InstallScripts;
use crate::build::rerun::State;
use crate::build::runner::{Runner, StepRun, environment};
use crate::manifest::{Generator, Version};

pub fn run(runner: &Runner<'_>, state: &mut State, cache: &Cache) -> Result<()> {
    let settings = configure::settings(runner);
    if state.is_current(Step::Build, settings, runner.hashes) && !dashboard::awaits_build(runner) {
        return super::skip(runner, Step::Build, state);
    }
    let (jobs, tool) = (&runner.shared.jobs, cache.get("CMAKE_MAKE_PROGRAM").unwrap_or_default());
    let pending = (runner.tools.generator == Generator::Ninja).then(|| pending_jobs(runner, tool)).flatten();
    let (mut command, _jobs) = match runner.tools.generator {
        // Every version of make takes the pipe as a pair of descriptors.
        Generator::Make => {
            let mut shell = runner.command("/bin/sh");
            shell.args(["-c", r#"exec "$@" 8<>"$0" 9>&8"#]).arg(jobs.path()).arg(&runner.tools.cmake);
            shell.args(["--build", "."]).env("MAKEFLAGS", "-j --jobserver-auth=8,9 --jobserver-fds=8,9");
            (shell, jobs.take(1)?)
        }
        Generator::Ninja => {
            let mut cmake = runner.command(&runner.tools.cmake);
            cmake.args(["--build", "."]);
            let path = jobs.path().to_str().filter(|path| !path.contains([' ', '\t', '\\']));
            let tokens = if let Some(path) = path.filter(|_| joins_jobserver(tool)) {
                cmake.env("MAKEFLAGS", format!("-j --jobserver-auth=fifo:{path}"));
                jobs.take(1)?
            } else {
                let tokens = jobs.take(pending.unwrap_or(usize::MAX))?;
                cmake.args(["--parallel", &tokens.count.to_string()]);
                tokens
            };
            (cmake, tokens)
        }
    };
    prefer_built_libraries(runner, &mut command)?;
    let run = StepRun::start(runner, Step::Build, state)?;
    // Even a build with nothing to do is run, to learn what Ninja looks at.
    if pending != Some(0) || dashboard::awaits_build(runner) {
        run.announce();
    }
    let outcome = dashboard::execute(&run, &mut command);
    run.finish(outcome, settings, state)
}

/// Has a command that runs what was built load the built libraries.
pub fn prefer_built_libraries(runner: &Runner<'_>, command: &mut Command) -> Result<()> {
    let build = runner.project.folders.build();
    let path =
        environment::library_path(&runner.environment, InstallScripts::read(&build)?.libraries_in(&build))?;
    command.envs(path.map(|path| ("LD_LIBRARY_PATH", path)));
    Ok(())
}

/// Ninja does from 1.13. A make before 4.4, which a project may call, stops at the form that Ninja needs.
fn joins_jobserver(ninja: &str) -> bool {
    let is_at_least = |program: &str, oldest: &str| {
        let said = process::output(Command::new(program).arg("--version")).ok()?;
        let version = String::from_utf8_lossy(&said).split_whitespace().find_map(Version::leading)?;
        Some(version.is_at_least(&Version::leading(oldest)?))
    };
    is_at_least(ninja, "1.13") == Some(true) && is_at_least("make", "4.4") != Some(false)
}

/// How many commands Ninja has to run, if it can tell.
fn pending_jobs(runner: &Runner<'_>, ninja: &str) -> Option<usize> {
    let listing = process::output(runner.command(ninja).arg("-n").env("NINJA_STATUS", "job ")).ok()?;
    let listing = String::from_utf8_lossy(&listing);
    let count = listing.lines().filter(|line| line.starts_with("job ")).count();
    // It cannot see past a new run of CMake, nor edits that have yet to reach a copy of the sources.
    (!runner.uses_copy() && !listing.contains("Re-running CMake") && !listing.contains("Re-checking"))
        .then_some(count)
}
