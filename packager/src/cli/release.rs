//! `rocpack release`: build, pack and verify.

use std::process::ExitCode;

use anyhow::Result;
use formats::previous::Previous;
use serde::Serialize;
use verifier::Report;

use super::console::Console;
use super::options::{ManifestArgs, TestArgs};
use super::pack::{OutArgs, Packed};
use super::plan::FormatArgs;
use super::verify::{SandboxArgs, Target};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    manifest: ManifestArgs,
    #[command(flatten)]
    formats: FormatArgs,
    #[command(flatten)]
    out: OutArgs,
    #[command(flatten)]
    tests: TestArgs,
    /// Do not install the packages; the index records that
    #[arg(long, help_heading = "Verification")]
    no_verify: bool,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

#[derive(Serialize)]
struct Released {
    #[serde(flatten)]
    packed: Packed,
    verification: Option<Report>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let out = &args.out.out;
    let signer = args.out.signer_for(Some(&args.manifest), &args.formats, console)?;
    let previous = Previous::read(args.sandbox.previous_files())?;
    let mut built = args.manifest.build(Some(&args.tests), console)?;
    built.input.previous = previous;
    let mut packed = args.out.pack(&mut built, &args.formats, signer.as_ref(), console)?;

    let files: Vec<_> = packed.artifacts.iter().map(|written| out.join(&written.record.file_name)).collect();
    let mut verification = None;
    if !args.no_verify && !files.is_empty() {
        let target = Target {
            base: args.manifest.base()?,
            base_prefix: built.input.bases.first().map(|base| base.prefix.clone()),
            distros: built.input.settings.distros.clone(),
            allow: built.input.settings.allow.clone(),
        };
        verification = Some(args.sandbox.verify(&files, out, &target, console)?);
        packed.reread(out)?;
    }
    let accepted = verification.as_ref().is_none_or(Report::is_accepted);
    let listing = if accepted { packed.listing(out) } else { String::new() };
    console.result(&Released { packed, verification }, || listing)?;
    Ok(if accepted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
