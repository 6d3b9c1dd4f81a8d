//! `rocpack completions` and `rocpack man`, both made from the definition of the command line.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;
use serde_json::json;

use super::Cli;
use super::console::Console;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Where the pages go, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn completions(args: CompletionsArgs, console: &Console) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "rocpack", &mut script);
    let script = String::from_utf8(script)?;
    console.result(&json!({ "script": script }), || script.clone())?;
    Ok(ExitCode::SUCCESS)
}

pub fn man(args: ManArgs, console: &Console) -> Result<ExitCode> {
    fs_err::create_dir_all(&args.folder)?;
    clap_mangen::generate_to(Cli::command().disable_help_subcommand(true), &args.folder)
        .with_context(|| format!("cannot write into {}", args.folder.display()))?;
    console.result(&json!({ "folder": args.folder.to_string_lossy() }), String::new)?;
    Ok(ExitCode::SUCCESS)
}
