//! The command line: one module to a command, each with its `Args` and its `run`.

mod build;
mod build_in;
mod cache;
mod check;
mod console;
mod diagnostics;
mod diff;
mod distro;
mod doctor;
mod explain;
mod init;
mod inspect;
mod manual;
mod matrix;
mod merge;
mod meter;
mod options;
mod pack;
mod paths;
mod plan;
mod rebuild;
mod release;
mod repo;
mod report;
mod source;
mod therock;
mod typed;
mod usage;
mod verify;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::{FromArgMatches, Parser, Subcommand};
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes, interrupt};

use console::{Console, OutputArgs};

/// Builds ROCm's profiler stack and writes DEB, RPM, TGZ and STGZ packages that are proven to install.
#[derive(Parser)]
#[command(name = "rocpack", version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads, compilers and sandboxes at once [default: all cores]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    output: OutputArgs,
}

const EXIT_STATUS: &str =
    "Exit status: 0 done, 1 a step failed or a finding blocks, 2 wrong usage or manifest.";

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a process has one")]
enum Command {
    /// Build, test, pack and verify a manifest's projects
    Release(release::Args),
    /// List all that is missing to build a manifest's projects
    Doctor(doctor::Args),
    /// Configure, compile, test and stage a manifest's projects
    Build(build::Args),
    /// Write packages, first building what is not yet staged
    Pack(pack::Args),
    /// Build a release again from its record, and compare the bytes
    Rebuild(rebuild::Args),
    /// Show what pack would write
    Plan(plan::Args),
    /// Report findings for a tree, or for anybody's packages
    Check(check::Args),
    /// Install packages in a throwaway root and test them
    Verify(verify::Args),
    /// Show a package's metadata, relations, files, run paths and GPU targets
    Inspect(inspect::Args),
    /// Compare two packages or two releases
    Diff(diff::Args),
    /// Write one HTML page that describes a release
    Report(report::Args),
    /// Add packages to apt, dnf and zypper repositories, promote them or remove them
    Repo(repo::Args),
    /// Assemble TheRock's artifacts, tarballs and native packages
    Therock(therock::Args),
    /// Write a manifest for a CMake project or an install tree
    Init(init::Args),
    /// Print a manifest's variants, distributions and GPU families as a GitHub Actions matrix
    Matrix(matrix::Args),
    /// Gather the output folders of several runs into one
    Merge(merge::Args),
    /// List the known distributions, or describe a root or an image as one for a manifest
    Distro(distro::Args),
    /// Show or empty the cache of roots, downloads and test results
    Cache(cache::Args),
    /// Say what the code of a finding means, or list the codes
    Explain(explain::Args),
    /// Print a completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Write the man pages into a folder
    Man(manual::ManArgs),
}

/// The definition of the command line, which the manual is tested against.
pub fn command() -> clap::Command {
    <Cli as clap::CommandFactory>::command()
}

pub fn main() -> ExitCode {
    if let Some(status) = sandbox::confine::supervise_if_asked() {
        return status;
    }
    let matches = match command().try_get_matches() {
        Ok(matches) => matches,
        Err(error) => return usage::refuse(&error),
    };
    let cli = Cli::from_arg_matches(&matches).expect("the matches are of this definition");
    let console = Console::new(cli.output);
    paths::ensure_reachable(&matches)
        .and_then(|()| run(cli, &console))
        .unwrap_or_else(|error| fail(&error, &console))
}

fn run(cli: Cli, console: &Console) -> Result<ExitCode> {
    interrupt::watch()?;
    // Every module takes its job limit from this pool: `rayon::current_num_threads()`.
    rayon::ThreadPoolBuilder::new().num_threads(cli.jobs.map_or(0, NonZeroUsize::get)).build_global()?;
    match cli.command {
        Command::Release(args) => release::run(args, console),
        Command::Doctor(args) => doctor::run(args, console),
        Command::Build(args) => build::run(args, console),
        Command::Pack(args) => pack::run(args, console),
        Command::Rebuild(args) => rebuild::run(args, console),
        Command::Plan(args) => plan::run(args, console),
        Command::Merge(args) => merge::run(args, console),
        Command::Check(args) => check::run(args, console),
        Command::Verify(args) => verify::run(args, console),
        Command::Inspect(args) => inspect::run(args, console),
        Command::Diff(args) => diff::run(args, console),
        Command::Report(args) => report::run(args, console),
        Command::Repo(args) => repo::run(args, console),
        Command::Therock(args) => therock::run(args, console),
        Command::Init(args) => init::run(args, console),
        Command::Matrix(args) => matrix::run(args, console),
        Command::Distro(args) => distro::run(args, console),
        Command::Cache(args) => cache::run(args, console),
        Command::Explain(args) => explain::run(args, console),
        Command::Completions(args) => manual::completions(args, console),
        Command::Man(args) => manual::man(args, console),
    }
}

fn fail(error: &anyhow::Error, console: &Console) -> ExitCode {
    if let Some(build_in::Reported { status, findings }) = error.downcast_ref() {
        console.failure(findings);
        return ExitCode::from(*status);
    }
    let diagnostics = if interrupt::is_requested() {
        vec![Diagnostic::new(codes::INTERRUPTED, "stopped by a signal")]
    } else {
        rocpack_core::error::diagnostics(error)
    };
    console.findings(&diagnostics);
    console.failure(&diagnostics);
    match error.downcast_ref() {
        _ if interrupt::is_requested() => ExitCode::from(130),
        Some(Refusal::Usage(_)) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_two_options_of_a_command_clash() {
        super::Cli::command().debug_assert();
    }
}
