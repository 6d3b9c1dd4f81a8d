//! `rocpack therock`. The commands take the arguments of the TheRock scripts that they replace.

mod artifact;
mod dist;
mod fileset;
mod packages;
mod split;
mod wheels;

use std::process::ExitCode;

use anyhow::Result;
use formats::model::{Codec, Compression};
use rocpack_core::error::bad_option;
use rocpack_core::event::Observer;
use rocpack_core::{Allow, Diagnostic};

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Slice stage folders into a folder for each component of an artifact
    Artifact(artifact::SliceArgs),
    /// Write artifact folders as one reproducible archive
    ArtifactArchive(artifact::ArchiveArgs),
    /// Merge artifact folders and archives into one install tree
    ArtifactFlatten(artifact::FlattenArgs),
    /// Split an artifact into one for the host and one for each GPU target, as kpack does
    Split(split::Args),
    /// Merge the folders that kpack has split artifacts into
    ArtifactFlattenSplit(artifact::FlattenSplitArgs),
    /// Print the paths that match
    List(fileset::Selection),
    /// Link or copy the files that match into a folder
    Copy(fileset::CopyArgs),
    /// Stream artifacts into the distribution tarball, or lay a release over one
    Dist(dist::Args),
    /// Write the DEB or RPM packages that package.json describes
    Packages(packages::Args),
    /// Write TheRock's Python packages: its wheels, and the rocm sdist
    Wheels(wheels::Args),
}

#[derive(clap::Args)]
struct Waivers {
    /// Let findings with this code pass; CODE:GLOB lets them pass for some files only
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<Allow>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    match args.command {
        Command::Artifact(args) => args.run(console),
        Command::ArtifactArchive(args) => args.run(console),
        Command::ArtifactFlatten(args) => args.run(console),
        Command::ArtifactFlattenSplit(args) => args.run(console),
        Command::Split(args) => args.run(console),
        Command::List(args) => args.list(console),
        Command::Copy(args) => args.run(console),
        Command::Dist(args) => args.run(console),
        Command::Packages(args) => args.run(console),
        Command::Wheels(args) => args.run(console),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// The result of a command that prints nothing else.
fn report(findings: &[Diagnostic], console: &Console) -> Result<()> {
    console.findings(findings);
    console.result(&serde_json::json!({ "findings": findings }), String::new)
}

fn lines(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    items.into_iter().map(|item| format!("{item}\n")).collect()
}

/// TheRock's scripts take lists with spaces, commas or semicolons.
fn words(lists: &[String]) -> impl Iterator<Item = &str> {
    let words =
        lists.iter().flat_map(|list| list.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';')));
    words.filter(|word| !word.is_empty())
}

fn compression(codec: Codec, level: Option<u32>) -> Result<Compression> {
    let compression = level.map_or(Ok(codec.into()), |level| Compression::new(codec, level));
    compression.map_err(|why| bad_option("--compression-level", why))
}
