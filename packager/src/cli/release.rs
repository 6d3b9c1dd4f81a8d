//! `rocpack release`: build, pack and verify.

use std::process::ExitCode;

use anyhow::Result;
use builder::clean_room;
use formats::previous::Previous;
use serde::Serialize;
use verifier::{GivenRoot, Report};

use super::build_in::{self, BuildInArgs};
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
    #[command(flatten)]
    place: BuildInArgs,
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
    // The work folder stays locked to the end.
    let (built, done);
    let (mut packed, settings, base_prefix, built_in) = match &args.place.build_in {
        Some(place) => {
            args.formats.ensure_mergeable()?;
            let request = args.tests.request(&Default::default());
            done = build_in::run(place, &args.manifest, &["release", "--no-verify"], &request, console)?;
            let packed = args.out.collect(&done, &args.manifest, signer.as_ref(), console)?;
            let base_prefix = done.release.base.is_some().then(|| done.release.base_prefix().clone());
            (packed, &done.release.settings, base_prefix, roots_to_verify_in(&done.targets))
        }
        None => {
            let mut fresh = args.manifest.build(Some(&args.tests), console)?;
            fresh.input.previous = previous;
            let packed =
                args.out.pack(&mut fresh, Some(&args.manifest), &args.formats, signer.as_ref(), console)?;
            built = fresh;
            (packed, &built.input.settings, built.input.bases.first().map(|base| base.prefix.clone()), vec![])
        }
    };

    let files: Vec<_> = packed.artifacts.iter().map(|written| out.join(&written.record.file_name)).collect();
    let mut verification = None;
    if !args.no_verify && !files.is_empty() {
        let target = Target {
            base: args.manifest.base()?,
            base_prefix,
            built_in,
            distros: settings.distros.clone(),
            allow: settings.allow.clone(),
        };
        verification = Some(args.sandbox.verify(&files, out, &target, console)?);
        packed.reread(out)?;
    }
    let accepted = verification.as_ref().is_none_or(Report::is_accepted);
    let listing = if accepted { packed.listing(out) } else { String::new() };
    console.result(&Released { packed, verification }, || listing)?;
    Ok(if accepted { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Each package is verified where it was built, unless it is for another distribution than that system.
fn roots_to_verify_in(targets: &[clean_room::Target]) -> Vec<GivenRoot> {
    let root = |distro, target: &clean_room::Target| GivenRoot { distro, source: target.source.clone() };
    let of_archives =
        targets.first().filter(|first| first.own.is_some() && first.distros == first.own.as_slice());
    targets.iter().map(|it| root(it.own, it)).chain(of_archives.map(|first| root(None, first))).collect()
}
