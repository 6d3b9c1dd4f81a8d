//! `rocpack repo`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use formats::model::Format;
use formats::repo;
use formats::repo::{PUBLIC_KEY, Repository};
use formats::signer::Signer;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of DEBs and RPMs, which is left as it is
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Sign the metadata and the RPMs with this gpg key
    #[arg(long, value_name = "KEY")]
    sign: Option<String>,
    /// Where the repositories go [default: DIR/repo]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let signer = args.sign.as_deref().map(Signer::new).transpose()?;
    let out = std::path::absolute(args.out.unwrap_or_else(|| args.folder.join("repo")))?;
    let repositories = repo::publish(&args.folder, &out, signer.as_ref(), console)?;
    let findings = Vec::from_iter(signer.is_none().then(|| {
        Diagnostic::new(codes::UNSIGNED_REPOSITORY, "apt and dnf refuse unsigned repositories by default")
    }));
    console.findings(&findings);
    let key = signer.as_ref().map(Signer::fingerprint);
    let result = serde_json::json!({ "repositories": repositories, "key": key, "findings": findings });
    console.result(&result, || {
        repositories.iter().map(|repository| usage(repository, key.is_some())).collect::<Vec<_>>().join("\n")
    })?;
    Ok(ExitCode::SUCCESS)
}

/// A source file that makes this machine's package manager use `repository`.
fn usage(repository: &Repository, is_signed: bool) -> String {
    let folder = repository.folder.display().to_string();
    let url = format!("file://{}", folder.replace('%', "%25").replace(' ', "%20"));
    let (file, source) = match (repository.format, is_signed) {
        (Format::Deb, true) => (APT_FILE, format!("deb [signed-by={folder}/{PUBLIC_KEY}] {url} ./")),
        (Format::Deb, false) => (APT_FILE, format!("deb [trusted=yes] {url} ./")),
        (_, true) => (DNF_FILE, dnf_source(&url, &format!("1\nrepo_gpgcheck=1\ngpgkey={url}/{PUBLIC_KEY}"))),
        (_, false) => (DNF_FILE, dnf_source(&url, "0")),
    };
    format!("# {file}\n{source}\n")
}

const APT_FILE: &str = "/etc/apt/sources.list.d/rocpack.list";
const DNF_FILE: &str = "/etc/yum.repos.d/rocpack.repo";

fn dnf_source(url: &str, gpgcheck: &str) -> String {
    format!("[rocpack]\nname=rocpack\nbaseurl={url}\ngpgcheck={gpgcheck}")
}
