//! `rocpack inspect`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use formats::read::progress_through;

use super::console::Console;
use crate::report::text::Detail;
use crate::report::{Inventory, text};

#[derive(clap::Args)]
pub struct Args {
    /// A DEB, RPM, wheel, tarball or STGZ, whoever made it
    package: PathBuf,
    /// Leave out the lists of binaries and files
    #[arg(long, short)]
    summary: bool,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let mut inventory = Inventory::read(&args.package, &progress_through([&args.package], console))?;
    if args.summary && console.is_json() {
        inventory.files.clear();
    }
    let detail = Detail { files: !args.summary, scripts: console.is_verbose() };
    console.result(&inventory, || text::inventory(&inventory, detail))?;
    Ok(ExitCode::SUCCESS)
}
