//! `rocpack verify`, and the same step of `release`.

mod args;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::Result;
use formats::distro::Distro;
use formats::index;
use formats::model::Format;
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};
use sandbox::SystemSource;
use verifier::{GivenRoot, Input, Options, Repo, Report};

pub use args::{SandboxArgs, Target, existing};

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// Packages, or folders of them; with --from, the names of packages [default: out]
    #[arg(value_name = "PATH")]
    packages: Vec<PathBuf>,
    /// Install the named packages from this published repository, written as for --repo
    #[arg(long, value_name = "URL", requires_all = ["key", "packages"])]
    from: Option<Repo>,
    /// Verify only these formats
    #[arg(long = "format", value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    formats: Vec<Format>,
    /// Verify on each of these distributions, in its usual image, or as DISTRO=ROOT in a root or image of yours
    #[arg(long = "distro", value_name = "LIST", value_delimiter = ',')]
    systems: Vec<DistroOption>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

/// `DISTRO[=ROOT]`.
#[derive(Clone)]
struct DistroOption(Distro, Option<SystemSource>);

impl FromStr for DistroOption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((name, root)) = text.split_once('=') else {
            return Ok(Self(Distro::from_option(text)?, None));
        };
        let source = if Path::new(root).exists() {
            SystemSource::Rootfs(root.into())
        } else if root.is_empty() || root.starts_with(['/', '.', '~']) || root.contains(".tar") {
            return Err(format!(
                "the root `{root}` does not exist; name a tar archive, a folder or an image"
            ));
        } else {
            SystemSource::Image(root.to_owned())
        };
        Ok(Self(Distro::from_option(name)?, Some(source)))
    }
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let mut options = Options { formats: args.formats, ..args.sandbox.options(&args.target)? };
    for DistroOption(distro, source) in args.systems {
        options.distros.push(distro);
        options.roots.extend(source.map(|source| GivenRoot { distro: Some(distro), source }));
    }
    let input = match args.from {
        Some(repo) => Input::Published {
            repo,
            names: args.packages.iter().map(|name| name.display().to_string()).unique().collect(),
        },
        None if args.packages.is_empty() => Input::Files(vec!["out".into()]),
        None => Input::Files(args.packages),
    };
    let whole_folder = match &input {
        Input::Files(paths) if paths.len() == 1 && paths[0].is_dir() && options.formats.is_empty() => {
            Some(&*paths[0])
        }
        _ => None,
    };
    let report = verifier::verify(&input, &options, console, |report| {
        args.sandbox.conclude(report, whole_folder, console)?;
        console.result(report, || report.table())
    })?;
    Ok(if report.is_accepted() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl SandboxArgs {
    /// Verifies `files` of the release in `out`, and records the outcome there. Prints the table, unless the
    /// result is JSON, which is the caller's to print.
    pub fn verify(
        &self,
        files: &[PathBuf],
        out: &Path,
        target: &Target,
        console: &Console,
    ) -> Result<Report> {
        verifier::verify(&Input::Files(files.to_vec()), &self.options(target)?, console, |report| {
            self.conclude(report, Some(out), console)?;
            if console.is_json() { Ok(()) } else { console.result(report, || report.table()) }
        })
    }

    /// Saves the report where it is wanted, and prints its findings.
    fn conclude(&self, report: &Report, folder: Option<&Path>, console: &Console) -> Result<()> {
        let saved = match folder.filter(|_| self.runs_every_scenario()) {
            Some(release) if release.join(index::FILE_NAME).is_file() => report.record(release, console),
            Some(foreign) => report.remember(foreign),
            None => Ok(()),
        };
        // The folder may well be read-only where it is verified.
        if let Err(error) = saved {
            console.findings(&[Diagnostic::new(
                codes::NOT_RECORDED,
                format!("the result is not saved: {error:#}"),
            )]);
        }
        if let Some(path) = &self.junit {
            report.save_junit(path)?;
        }
        console.findings(&report.findings);
        Ok(())
    }
}
