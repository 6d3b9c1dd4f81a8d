//! `rocpack build`.

use std::process::ExitCode;

use anyhow::Result;
use builder::build::{Goal, Request, Step, TestReport};
use rocpack_core::error::{Refusal, bad_option, did_you_mean};
use rocpack_core::text::count;
use rocpack_core::{Diagnostic, codes};

use super::build_in::{self, BuildInArgs};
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
    #[command(flatten)]
    place: BuildInArgs,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    if args.step == Some(Step::Test) && args.tests.no_test {
        return Err(bad_option("--no-test", "it cannot be used with --step test; leave out one of the two"));
    }
    if let Some(place) = &args.place.build_in {
        let done = build_in::run(
            place,
            &args.manifest,
            &["build"],
            &args.tests.request(&Default::default()),
            console,
        )?;
        return show(&done.joined(), console);
    }
    let workspace = args.manifest.open(console)?;
    let names = || workspace.projects.iter().map(|project| project.name.as_str());
    if let Some(unknown) = args.project.iter().find(|name| !names().any(|known| known == *name)) {
        let help = did_you_mean(unknown, names()).unwrap_or("an optional one needs --with too".into());
        let cause = format!("no project `{unknown}` is to be built");
        return Err(Refusal::usage(Diagnostic::new(codes::UNKNOWN_PROJECT, cause).help(help)));
    }
    let request = args.tests.request(&workspace.release);
    let request = Request { goal: args.step.map_or(request.goal, Goal::UpTo), only: args.project, ..request };
    let outcome = workspace.build(&args.manifest.isolated(request), console)?;
    show(&serde_json::to_value(outcome)?, console)
}

/// What is shown of a project's result, which may come from a rocpack in another system.
#[derive(serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Summary {
    name: String,
    version: Option<String>,
    stages: Vec<String>,
    tests: Option<TestReport>,
    cmake_warnings: usize,
}

fn show(outcome: &serde_json::Value, console: &Console) -> Result<ExitCode> {
    let projects: Vec<Summary> = serde_json::from_value(outcome["projects"].clone())?;
    console.result(outcome, || projects.iter().map(summary).collect())?;
    Ok(ExitCode::SUCCESS)
}

fn summary(report: &Summary) -> String {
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
