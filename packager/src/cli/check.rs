//! `rocpack check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use formats::distro::Distro;
use formats::read::{Package, packages_in};
use planner::check::Options;
use planner::{Settings, check};
use rocpack_core::event::Observer;
use rocpack_core::install_tree::{is_prefix, unwrapped};
use rocpack_core::interrupt::SignalGuard;
use rocpack_core::{Allow, Diagnostic, Prefix, Severity, codes};

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// Install trees, packages, or folders of packages
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Where the files install [default: what the packages show, else /opt/rocm]
    #[arg(long, value_name = "DIR")]
    prefix: Option<Prefix>,
    /// The ROCm that the files are installed into
    #[arg(long, value_name = "DIR_OR_TARBALL")]
    base: Option<PathBuf>,
    /// Distributions that must be able to load the files
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = Distro::from_option)]
    distro: Vec<Distro>,
    /// Do not fail on findings with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<Allow>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let _signal_guard = SignalGuard::hold();
    let scratch = tempfile::Builder::new().prefix("rocpack-check-").tempdir()?;
    let options = Options {
        settings: Settings { distros: args.distro, allow: args.allow, ..Settings::default() },
        prefix: args.prefix,
        base: args.base.map(|base| base_folder(base, scratch.path(), console)).transpose()?,
    };
    let (trees, packages) = sort_out(args.paths)?;
    let mut findings = Vec::new();
    // The formats of one release hold the same files, and their faults are told once.
    let mut report = |mut new: Vec<Diagnostic>| {
        new.retain(|finding| !findings.contains(finding));
        console.findings(&new);
        findings.extend(new);
    };
    for tree in trees {
        console.step("Checking", &tree.display().to_string());
        report(check::tree(&tree, &options, &())?);
    }
    for set in check::sets(&packages)? {
        let names: Vec<_> = set.packages.iter().map(|package| package.metadata.name.as_str()).collect();
        let kind =
            set.distro.as_ref().map_or(set.format.to_string(), |distro| format!("{}, {distro}", set.format));
        console.step("Checking", &format!("{} ({kind})", names.join(", ")));
        report(check::packages(&set, &options, tempfile::tempdir_in(&scratch)?.path(), console)?);
    }
    console.result(&serde_json::json!({ "findings": findings }), || summary(&findings))?;
    Ok(if findings.iter().any(Diagnostic::blocks) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn base_folder(base: PathBuf, scratch: &Path, console: &Console) -> Result<PathBuf> {
    if base.is_dir() {
        return Ok(base);
    }
    Package::open(&base)?.unpack(&scratch.join("base"), console)?;
    Ok(unwrapped(scratch.join("base"))?)
}

/// Trees, and packages. A folder is a tree if it has `bin` or the like, or if it holds no package.
fn sort_out(paths: Vec<PathBuf>) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut trees, mut packages) = (vec![], vec![]);
    for path in paths {
        let found = if path.is_dir() && !is_prefix(&path) { packages_in(&path)? } else { vec![] };
        if !found.is_empty() {
            packages.extend(found);
        } else if path.is_dir() {
            if fs_err::read_dir(&path)?.next().is_none() {
                let empty =
                    Diagnostic::new(codes::NO_PACKAGES, format!("the folder {} is empty", path.display()));
                return Err(empty.help("name an install tree, a package, or a folder of packages").into());
            }
            trees.push(path);
        } else {
            packages.push(path);
        }
    }
    Ok((trees, packages))
}

fn summary(findings: &[Diagnostic]) -> String {
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note].map(count);
    format!("errors: {errors}, warnings: {warnings}, notes: {notes}")
}
