//! `rocpack plan`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use builder::build::Built;
use formats::model::{Artifact, EntryKind, Format, Plan};
use formats::previous::Previous;
use formats::write;
use indicatif::HumanBytes;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::text::count;

use super::console::Console;
use super::source::SourceArgs;
use crate::report::text::name_of;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    formats: FormatArgs,
    #[command(flatten)]
    previous: PreviousArgs,
    /// List each package's files
    #[arg(long)]
    files: bool,
}

#[derive(clap::Args)]
pub struct FormatArgs {
    /// The formats to write [default: deb,rpm,tgz,stgz]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, help_heading = "Packages")]
    format: Vec<Output>,
}

#[derive(clap::Args)]
pub struct PreviousArgs {
    /// The release that users upgrade from; the packages get what that upgrade needs
    #[arg(long, value_name = "DIR", value_parser = super::verify::existing, help_heading = "Packages")]
    previous: Option<PathBuf>,
}

impl PreviousArgs {
    pub fn read(&self) -> Result<Previous> {
        Previous::read(self.previous.as_deref())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    Deb,
    Rpm,
    Tgz,
    Stgz,
    Wheel,
    // TheRock's artifact archives, which are made from the plan of the TGZ.
    Artifact,
}

impl FormatArgs {
    pub fn wants_therock_artifacts(&self) -> bool {
        self.format.contains(&Output::Artifact)
    }

    pub fn may_write_rpm(&self) -> bool {
        self.format.is_empty() || self.format.contains(&Output::Rpm)
    }

    /// What is built in another system comes back through its index, which does not list TheRock's artifacts.
    pub fn ensure_mergeable(&self) -> Result<()> {
        let refusal = || rocpack_core::error::bad_option("--build-in", "it cannot write --format artifact");
        if self.wants_therock_artifacts() { Err(refusal()) } else { Ok(()) }
    }

    /// Whether a planned artifact is to be written.
    pub fn wants(&self, artifact: &Artifact) -> bool {
        artifact.format != Format::Tgz
            || !self.wants_therock_artifacts()
            || self.format.contains(&Output::Tgz)
    }

    /// Plans what was built, in these formats, and shows the findings.
    pub fn plan(&self, built: &mut Built, console: &Console) -> Result<Plan> {
        if !self.format.is_empty() {
            let planned_as = |output: &Output| match output {
                Output::Deb => Format::Deb,
                Output::Rpm => Format::Rpm,
                Output::Tgz | Output::Artifact => Format::Tgz,
                Output::Stgz => Format::Stgz,
                Output::Wheel => Format::Wheel,
            };
            built.input.settings.formats = self.format.iter().map(planned_as).collect();
        }
        let mut plan = planner::plan(&built.input, console)?;
        console.findings(&plan.findings);
        plan.findings.append(&mut built.findings);
        Ok(plan)
    }
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let mut built = args.source.staged(console)?;
    built.input.previous = args.previous.read()?;
    let plan = args.formats.plan(&mut built, console)?;
    Refusal::unless_blocking(write::refusals(&plan))?;
    let wanted = plan.artifacts.iter().filter(|artifact| args.formats.wants(artifact));
    console.result(&plan, || wanted.map(|artifact| describe(&plan, artifact, args.files)).collect())?;
    Ok(ExitCode::SUCCESS)
}

fn describe(plan: &Plan, artifact: &Artifact, with_files: bool) -> String {
    let files = plan.entries_of(artifact).filter(|entry| !matches!(entry.kind, EntryKind::Directory { .. }));
    let names = files.clone().flat_map(|entry| entry.names());
    let size = HumanBytes(files.map(|entry| entry.body_size()).sum());
    let mut text = format!("{}: {}, {size}\n", artifact.file_name, count(names.clone().count(), "file"));
    let mut line = |label: &str, values: Vec<String>| {
        if !values.is_empty() {
            let _ = writeln!(text, "  {label}: {}", values.join(", "));
        }
    };
    for (kind, relations) in &artifact.metadata.relations {
        line(&name_of(kind), relations.iter().map(ToString::to_string).collect());
    }
    line("gpu-targets", artifact.gpu_targets.clone());
    if with_files && !artifact.format.is_archive() {
        let root = if artifact.format.is_native() { "/" } else { "" };
        text.extend(names.map(|name| format!("    {root}{name}\n")));
    }
    text
}
