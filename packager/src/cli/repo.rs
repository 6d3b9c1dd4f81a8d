//! `rocpack repo`.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use formats::distro::Distro;
use formats::index::Outcome;
use formats::model::Format;
use formats::repo;
use formats::repo::{BaseUrl, Changes, FolderName, Published, Repository, Request, Selector};
use formats::signer::Signer;
use itertools::Itertools;
use rocpack_core::error::{Advise, bad_option};
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};

use super::console::Console;
use crate::report::text::name_of;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of packages to add, which are left as they are
    #[arg(value_name = "DIR", required_unless_present = "out")]
    folders: Vec<PathBuf>,
    /// The repository's folder [default: DIR/repo]
    #[arg(long, short, value_name = "REPO")]
    out: Option<PathBuf>,
    /// The suite to add to, promote to or remove from
    #[arg(long, value_name = "NAME", default_value = "stable")]
    suite: FolderName,
    /// The apt component to add to
    #[arg(long, value_name = "NAME", default_value = "main")]
    component: FolderName,
    /// Publish the packages that were built for no particular distribution for these
    #[arg(long = "distro", value_name = "LIST", value_delimiter = ',')]
    distros: Vec<Distro>,
    /// Keep only the newest N versions of each package in the suite, and those that they depend on
    #[arg(long, value_name = "N")]
    keep: Option<NonZeroUsize>,
    /// Take packages out of the suite. NAME is a glob of package or project names
    #[arg(long, value_name = "NAME[=VERSION]")]
    remove: Vec<Selector>,
    /// Put verified packages of another suite into this one, byte for byte
    #[arg(long, value_name = "NAME[=VERSION]")]
    promote: Vec<Selector>,
    /// The suite to promote from
    #[arg(long, value_name = "SUITE", default_value = "testing", requires = "promote")]
    from: FolderName,
    /// The output of `rocpack verify --json`, for packages whose release.json does not record it
    #[arg(long, value_name = "FILE")]
    verification: Vec<PathBuf>,
    /// How long files stay for clients with an older index, once no index names them
    #[arg(long, value_name = "HOURS", default_value = "48")]
    grace: u32,
    /// Where REPO is served, for its .sources and .repo files; later runs remember it
    #[arg(long, value_name = "URL")]
    url: Option<BaseUrl>,
    /// Who publishes the repository; later runs remember it [default: the first project's name]
    #[arg(long, value_name = "TEXT", value_parser = one_line)]
    origin: Option<String>,
    /// What apt calls the repository; later runs remember it [default: the origin]
    #[arg(long, value_name = "TEXT", value_parser = one_line)]
    label: Option<String>,
    /// Sign the indexes and the RPMs with this gpg key
    #[arg(long, value_name = "KEY")]
    sign: Option<String>,
    /// Let --sign replace the repository's key; every client must then import the new one
    #[arg(long, requires = "sign")]
    change_key: bool,
    /// Show what is published, and change nothing
    #[arg(long, conflicts_with_all = ["folders", "keep", "remove", "promote", "verification"])]
    list: bool,
}

fn one_line(text: &str) -> Result<String, &'static str> {
    let is_line = !text.trim().is_empty() && !text.contains(char::is_control);
    is_line.then(|| text.trim().to_owned()).ok_or("it is empty or has a line break; write one line of text")
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let out = match (&args.out, args.folders.as_slice()) {
        (Some(out), _) => std::path::absolute(out)?,
        (None, [folder]) => std::path::absolute(folder.join("repo"))?,
        (None, _) => {
            return Err(bad_option("--out", "it has no default with several folders; name the repository"));
        }
    };
    if args.list {
        let packages = repo::list(&out)?;
        console
            .result(&serde_json::json!({ "packages": packages }), || packages.iter().map(line).collect())?;
        return Ok(ExitCode::SUCCESS);
    }
    if !args.promote.is_empty() && args.from == args.suite {
        return Err(bad_option(
            "--from",
            "it names the same suite as --suite; promote from one suite to another",
        ));
    }
    let signer = args.sign.as_deref().map(Signer::new).transpose()?;
    let request = Request {
        out: &out,
        suite: &args.suite,
        folders: &args.folders,
        component: &args.component,
        distros: &args.distros,
        promote: &args.promote,
        from: &args.from,
        remove: &args.remove,
        keep: args.keep,
        verdicts: &verdicts(&args.verification)?,
        grace: Duration::from_hours(args.grace.into()),
        origin: args.origin.as_deref(),
        label: args.label.as_deref(),
        url: args.url.as_ref(),
        signer: signer.as_ref(),
        may_change_key: args.change_key,
    };
    let updated = repo::update(&request, console)?;

    let Changes { added, promoted, removed } = &updated.changes;
    for (verb, packages) in [("Added", added), ("Promoted", promoted), ("Removed", removed)] {
        packages.iter().for_each(|package| console.step(verb, &package.to_string()));
    }
    // pip knows no signatures.
    let needs_key = updated.repositories.iter().any(|repository| repository.format.is_native());
    let findings = Vec::from_iter((needs_key && signer.is_none()).then(|| {
        Diagnostic::new(codes::UNSIGNED_REPOSITORY, "apt and dnf refuse unsigned repositories by default")
    }));
    console.findings(&findings);
    let mut result = serde_json::to_value(&updated)?;
    result["key"] = signer.as_ref().map(Signer::fingerprint).into();
    result["findings"] = serde_json::to_value(&findings)?;
    let of_suite = updated.repositories.iter().filter(|repository| repository.suite == args.suite);
    console.result(&result, || of_suite.map(source).join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// How each package fared in the reports, by its SHA-256. One failure outweighs any number of passes.
fn verdicts(reports: &[PathBuf]) -> Result<HashMap<String, Outcome>> {
    let mut verdicts = HashMap::new();
    for path in reports {
        for group in read_report(path)?.groups.iter().filter(|group| group.outcome() != Outcome::NotRun) {
            for sha256 in group.rows.iter().filter_map(|row| row.sha256.clone()) {
                let verdict = verdicts.entry(sha256).or_insert(Outcome::Passed);
                if group.outcome() == Outcome::Failed {
                    *verdict = Outcome::Failed;
                }
            }
        }
    }
    Ok(verdicts)
}

fn read_report(path: &Path) -> Result<verifier::Report> {
    let report = serde_json::from_slice(&fs_err::read(path)?);
    let report = report.with_context(|| format!("{} is not a rocpack verification", path.display()));
    Ok(report.advise("name a verification.json, or the output of `rocpack verify --json`")?)
}

fn line(package: &Published) -> String {
    format!("{:<10} {:<8} {}\n", package.section.suite, name_of(&package.verification), package.path)
}

/// The source file, below the name that it takes on a machine.
fn source(repository: &Repository) -> String {
    let name = repository.source_file.file_name();
    let place = match repository.format {
        Format::Deb => format!("/etc/apt/sources.list.d/{name}"),
        Format::Wheel => "pip.conf".to_owned(),
        _ => format!("/etc/yum.repos.d/{name}"),
    };
    format!("# {place}\n{}", repository.source)
}
