//! `rocpack init`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use builder::init::Request;
use builder::manifest::{DEFAULT_NAME, Define};
use builder::{init, manifest};
use planner::{PackageName, Upstream};
use rocpack_core::event::Observer;
use rocpack_core::{Prefix, save};

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// An install tree, or CMake projects, each of which is built against those before it
    #[arg(default_value = ".", value_name = "DIR")]
    dirs: Vec<PathBuf>,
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
    /// The ROCm to build against and to depend on, which the manifest keeps
    #[arg(long, value_name = "DIR_OR_TARBALL")]
    base: Option<PathBuf>,
    /// Where a base is unpacked and earlier projects are built, for the release to go on from
    #[arg(long, value_name = "DIR", default_value = planner::DEFAULT_WORK_DIR)]
    work_dir: PathBuf,
    /// A CMake cache entry for one project or for all, which the manifest keeps
    #[arg(short = 'D', value_name = "[DIR:]KEY=VALUE")]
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
    let Args { dirs: folders, tree: is_tree, out, name, version, prefix, base, work_dir, defines, .. } = args;
    let manifest = save::destination(out, DEFAULT_NAME);
    let version = version.map(|version| version.to_string());
    let base = base.map(std::path::absolute).transpose()?.map(rpath_fixer::normalize);
    let request = Request { folders, is_tree, manifest, name, version, prefix, base, work_dir, defines };
    let written = init::write(&request, console)?;
    console.findings(&written.findings);
    let path = written.manifest.display().to_string();
    let argument =
        if path == DEFAULT_NAME { String::new() } else { format!(" {}", shlex::try_quote(&path)?) };
    console
        .result(&written, || format!("Wrote {path}. Read it over, then run `rocpack release{argument}`."))?;
    Ok(ExitCode::SUCCESS)
}
