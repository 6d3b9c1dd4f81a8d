//! `rocpack report`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rocpack_core::save;

use super::console::Console;
use crate::report::{ReleaseFolder, page};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of packages
    #[arg(default_value = "out")]
    dir: PathBuf,
    /// The folder of an earlier release, to show what has changed
    #[arg(long, value_name = "DIR")]
    previous: Option<PathBuf>,
    /// Where to write the page [default: DIR/report.html]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let release = ReleaseFolder::open(&args.dir)?;
    let previous = args.previous.as_deref().map(ReleaseFolder::open).transpose()?;
    let path = save::destination(args.out.unwrap_or(args.dir), formats::output::REPORT);
    page::write(&release, previous.as_ref(), &path, console)?;
    let shown = path.display().to_string();
    console.result(&serde_json::json!({ "page": shown }), || shown.clone())?;
    Ok(ExitCode::SUCCESS)
}
