//! The man page and the completion scripts, both made from the definition of the command line.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::args::Args;

pub fn man(out: &mut impl Write) -> io::Result<ExitCode> {
    clap_mangen::Man::new(Args::command()).render(out)?;
    Ok(ExitCode::SUCCESS)
}

pub fn completions(shell: Shell, out: &mut impl Write) -> io::Result<ExitCode> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "rpath-fixer", &mut script);
    out.write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
