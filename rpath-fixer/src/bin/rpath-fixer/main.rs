//! The `rpath-fixer` command: patchelf's run path flags for files, and the run path rule for a tree.

mod args;
mod failure;
mod files;
mod manual;
mod tree;

use std::io;
use std::process::ExitCode;

use args::Args;

fn main() -> ExitCode {
    match Args::from_command_line() {
        Ok(args) => run(&args).unwrap_or_else(|error| failure::of_run(&error, args.json)),
        Err(error) => failure::of_usage(&error),
    }
}

fn run(args: &Args) -> io::Result<ExitCode> {
    // One file needs no threads, and starting them would take longer than the edit.
    let jobs = if args.names_files() && args.paths.len() == 1 { Some(1) } else { args.jobs.map(usize::from) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0)).use_current_thread();
    pool.build_global().map_err(io::Error::other)?;
    let out = &mut io::stdout().lock();
    match args.completions {
        Some(shell) => manual::completions(shell, out),
        None if args.man => manual::man(out),
        None if args.names_files() => files::run(args, out),
        None => tree::run(args, out),
    }
}
