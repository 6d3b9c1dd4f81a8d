//! `rocpack init`.

use std::process::ExitCode;

use anyhow::Result;

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Console) -> Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
