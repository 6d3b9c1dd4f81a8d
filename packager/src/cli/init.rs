//! `rocpack init`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use components::Prefix;

use super::console::Console;
use crate::event::Observer;
use crate::init::{self, Request};
use crate::manifest::{self, DEFAULT_NAME, Define};
use crate::plan::{PackageName, Upstream};
use crate::save;

#[derive(clap::Args)]
pub struct Args {
    /// A CMake project, or an install tree
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Take DIR for an install tree, whatever it holds
    #[arg(long, conflicts_with = "defines")]
    tree: bool,
    /// The manifest to write; one that exists is never replaced
    #[arg(long, short, value_name = "FILE", default_value = DEFAULT_NAME)]
    out: PathBuf,
    /// The project's name [default: CPack's, CMake's or the folder's]
    #[arg(long)]
    name: Option<PackageName>,
    /// Its version [default: the project's own]
    #[arg(long)]
    version: Option<Upstream>,
    /// Where the packages install [default: CPack's, else /opt/rocm]
    #[arg(long, value_name = "DIR")]
    prefix: Option<Prefix>,
    /// A CMake cache entry to configure with, which the manifest keeps
    #[arg(short = 'D', value_name = "KEY=VALUE")]
    defines: Vec<Define>,
    /// Print the JSON Schema of a manifest, and write nothing
    #[arg(long)]
    schema: bool,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    if args.schema {
        let text = init::schema_text()?;
        console.result(&manifest::schema(), || text)?;
        return Ok(ExitCode::SUCCESS);
    }
    let Args { dir: folder, tree: is_tree, out, name, version, prefix, defines, .. } = args;
    let manifest = save::destination(out, DEFAULT_NAME);
    let version = version.map(|version| version.to_string());
    let written =
        init::write(&Request { folder, is_tree, manifest, name, version, prefix, defines }, console)?;
    console.findings(&written.findings);
    let path = written.manifest.display().to_string();
    let argument =
        if path == DEFAULT_NAME { String::new() } else { format!(" {}", shlex::try_quote(&path)?) };
    console
        .result(&written, || format!("Wrote {path}. Read it over, then run `rocpack release{argument}`."))?;
    Ok(ExitCode::SUCCESS)
}
