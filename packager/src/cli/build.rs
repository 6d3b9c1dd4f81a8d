//! `rocpack build`.

use std::process::ExitCode;

use anyhow::Result;
use builder::build::{Goal, Report, Request, Step};
use rocpack_core::error::{Refusal, bad_option, did_you_mean};
use rocpack_core::text::count;
use rocpack_core::{Diagnostic, codes};

use super::console::Console;
use super::options::{ManifestArgs, TestArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    manifest: ManifestArgs,
    /// Stop after this step. Only `test` runs tests, and then even those that have passed
    #[arg(long, value_name = "STEP", ignore_case = true)]
    step: Option<Step>,
    /// Only these projects; those that they come after are staged, but not tested
    #[arg(long, value_name = "PROJECTS", value_delimiter = ',')]
    project: Vec<String>,
    #[command(flatten)]
    tests: TestArgs,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    if args.step == Some(Step::Test) && args.tests.no_test {
        return Err(bad_option("--no-test", "it cannot be used with --step test; leave out one of the two"));
    }
    let workspace = args.manifest.open(console)?;
    let names = || workspace.projects.iter().map(|project| project.name.as_str());
    if let Some(unknown) = args.project.iter().find(|name| !names().any(|known| known == *name)) {
        let help = did_you_mean(unknown, names()).unwrap_or("an optional one needs --with too".into());
        let cause = format!("no project `{unknown}` is to be built");
        return Err(Refusal::usage(Diagnostic::new(codes::UNKNOWN_PROJECT, cause).help(help)));
    }
    let request = args.tests.request(&workspace);
    let request = Request { goal: args.step.map_or(request.goal, Goal::UpTo), only: args.project, ..request };
    let outcome = workspace.build(&request, console)?;
    console.result(&outcome, || outcome.projects.iter().map(summary).collect())?;
    Ok(ExitCode::SUCCESS)
}

fn summary(report: &Report) -> String {
    let mut facts = Vec::from_iter((!report.stages.is_empty()).then(|| "staged".to_owned()));
    facts.push(match &report.tests {
        Some(tests) => format!("{} passed", count(tests.count, "test")),
        None => "no tests run".to_owned(),
    });
    facts.extend(
        report.tests.iter().filter_map(|tests| Some(format!("{}% of lines covered", tests.coverage?))),
    );
    facts.extend((report.cmake_warnings > 0).then(|| count(report.cmake_warnings, "CMake warning")));
    let version = report.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    format!("{}{version}: {}\n", report.name, facts.join(", "))
}
