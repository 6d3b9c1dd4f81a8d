//! `rocpack doctor`.

use std::process::ExitCode;

use anyhow::Result;
use builder::build::{Goal, Request, Scope};
use rocpack_core::error::Refusal;
use rocpack_core::text::count;
use rocpack_core::{Diagnostic, Severity};

use super::console::Console;
use super::options::ManifestArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    manifest: ManifestArgs,
    /// Leave out what only the projects' tests need
    #[arg(long, help_heading = "Tests")]
    no_test: bool,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let workspace = args.manifest.open(console)?;
    workspace.check_work_folder().map_err(Refusal::usage)?;
    let request = Request { builds_tests: !args.no_test, ..Goal::Tested.into() };
    let diagnosis = workspace.diagnose(&request, Scope::Everything);
    if !diagnosis.is_usage_error {
        workspace.preflight()?;
    }
    console.findings_in_full(&diagnosis.findings);
    let number = |severity| diagnosis.findings.iter().filter(|finding| finding.severity == severity).count();
    let projects = count(workspace.projects.len(), "project");
    let verdict = match (number(Severity::Error), number(Severity::Warning)) {
        (0, 0) => format!("Ready to build {projects}"),
        (0, warnings) => format!("Ready to build {projects}, with {}", count(warnings, "warning")),
        (errors, _) => format!("Not ready to build: {}", count(errors, "error")),
    };
    let install =
        diagnosis.install.iter().map(|command| format!("\nTo install what is missing, as root: {command}"));
    console.result(&diagnosis, || install.fold(verdict, |text, line| text + &line))?;
    Ok(match diagnosis.findings.iter().any(Diagnostic::blocks) {
        true if diagnosis.is_usage_error => ExitCode::from(2),
        true => ExitCode::FAILURE,
        false => ExitCode::SUCCESS,
    })
}
