//! `rocpack diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rocpack_core::error::{Refusal, diagnostics};
use rocpack_core::{Diagnostic, codes};
use serde::Serialize;

use super::console::Console;
use crate::report::diff::{PackageDiff, Status};
use crate::report::{ReleaseFolder, diff, text};

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 the same, 1 they differ, 2 one of them cannot be read.")]
pub struct Args {
    /// A DEB, RPM, tarball or STGZ, or a folder of them
    old: PathBuf,
    /// The package or folder to compare it with, in any format
    new: PathBuf,
}

#[derive(Serialize)]
struct Comparison {
    same: bool,
    packages: Vec<PackageDiff>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    // Status 1 means "they differ" here, so trouble has status 2, as it has in diff and cmp.
    let packages = compare(&args, console).map_err(|error| Refusal::Usage(diagnostics(&error)))?;
    let comparison = Comparison { same: packages.iter().all(|diff| diff.status == Status::Same), packages };
    console.result(&comparison, || match comparison.packages.as_slice() {
        [only] if !args.old.is_dir() => text::package_diff(only),
        all => text::release_diff(all),
    })?;
    Ok(if comparison.same { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn compare(Args { old, new }: &Args, console: &Console) -> Result<Vec<PackageDiff>> {
    if (old.is_dir() && new.is_file()) || (old.is_file() && new.is_dir()) {
        let cause = format!(
            "cannot compare {} with {}, because only one of them is a folder",
            old.display(),
            new.display()
        );
        Err(Diagnostic::new(codes::NO_PACKAGES, cause)
            .help("name two packages, or two folders of packages")
            .into())
    } else if old.is_dir() || new.is_dir() {
        diff::releases(&ReleaseFolder::open(old)?, &ReleaseFolder::open(new)?, console)
    } else {
        Ok(vec![diff::packages(old, new, console)?])
    }
}
