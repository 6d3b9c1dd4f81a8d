//! The `rpath-fixer` command: patchelf's run path flags for files, and the run path rule for a tree.

mod args;
mod files;
mod tree;

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::ExitCode;

use args::Args;

fn main() -> ExitCode {
    let args = Args::from_command_line();
    // One file needs no threads, and starting them would take longer than the edit.
    let jobs = if args.names_files() && args.paths.len() == 1 { Some(1) } else { args.jobs.map(usize::from) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0)).use_current_thread();
    let result = pool.build_global().map_err(io::Error::other).and_then(|()| {
        let out = &mut io::stdout().lock();
        if args.names_files() { files::run(&args, out) } else { tree::run(&args, out) }
    });
    result.unwrap_or_else(|error| {
        if error.kind() != ErrorKind::BrokenPipe {
            eprintln!("rpath-fixer: {error}");
        }
        ExitCode::FAILURE
    })
}

fn complain(path: &Path, error: &impl Display) {
    eprintln!("rpath-fixer: {}: {error}", path.display());
}
