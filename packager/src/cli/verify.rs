//! `rocpack verify`, and the options that `release` shares with it.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use formats::distro::Distro;
use formats::index;
use formats::index::Outcome;
use formats::model::Format;
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::{Allow, Diagnostic, Prefix, allow, codes};
use sandbox::SystemSource;
use sandbox::engine::EngineKind;
use verifier::{Base, Options, Repo, Report, Scenario, WaiverOption};

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// Packages, or folders of them
    #[arg(default_value = "out", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Verify only these formats
    #[arg(long = "format", value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    formats: Vec<Format>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

/// What `release` knows already from the manifest and its options.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Target {
    /// The rest of ROCm, as a tarball or a folder to lay in the root
    #[arg(long, value_name = "DIR_OR_TARBALL", value_parser = existing)]
    pub base: Option<PathBuf>,
    /// Where the base lives once installed [default: the packages' prefix]
    #[arg(long, value_name = "DIR", requires = "base")]
    pub base_prefix: Option<Prefix>,
    /// Verify on each of these distributions, in its usual image
    #[arg(long = "distro", value_name = "LIST", value_delimiter = ',', value_parser = Distro::from_option)]
    pub distros: Vec<Distro>,
    /// Accept findings with this code, or with CODE:GLOB only those about some files or packages
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub allow: Vec<Allow>,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Verification")]
pub struct SandboxArgs {
    /// What runs the sandboxes [default: bwrap, and for an image podman or docker]
    #[arg(long, ignore_case = true)]
    engine: Option<EngineKind>,
    /// A container image to install in
    #[arg(long, value_name = "NAME", conflicts_with = "rootfs")]
    image: Option<String>,
    /// A root file system to install in a copy of [default: a minimal one like the host's]
    #[arg(long, value_name = "TAR_OR_DIR", value_parser = existing)]
    rootfs: Option<PathBuf>,
    /// More packages for the resolver: a folder, a URL, `deb URL SUITE COMPONENT` or `rpm URL`
    #[arg(long = "repo", value_name = "URL_OR_DIR")]
    repos: Vec<Repo>,
    /// Names of packages that the base stands for, beside ROCm's
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    base_provides: Vec<String>,
    /// An earlier release, to upgrade from or to install beside
    #[arg(long, value_name = "DIR", value_parser = existing)]
    previous: Option<PathBuf>,
    /// Pass /dev/kfd and /dev/dri through, and run the tests that need them
    #[arg(long)]
    gpu: bool,
    /// Run only these scenarios
    #[arg(long = "scenario", value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    scenarios: Vec<Scenario>,
    /// Expect a failure. PACKAGE is a glob, and WHERE a format or a distribution
    #[arg(long = "waive", value_name = "PACKAGE:SCENARIO[:WHERE]=REASON")]
    waivers: Vec<WaiverOption>,
    /// Give every scenario a sandbox of its own, which is slower
    #[arg(long)]
    isolate: bool,
    /// Fail if any scenario could not run, or a waiver matches no failure
    #[arg(long)]
    strict: bool,
    /// The time limit of each step
    #[arg(long, value_name = "SECONDS", default_value = "1200")]
    timeout: NonZeroU32,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Where to keep the logs of failures [default: in the cache]
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,
    /// After a failure, open a shell in its root
    #[arg(long, conflicts_with = "json")]
    shell: bool,
}

fn existing(text: &str) -> Result<PathBuf, std::io::Error> {
    std::fs::metadata(text).map(|_| text.into())
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    let options = Options { formats: args.formats, ..args.sandbox.options(&args.target) };
    let release = match args.paths.as_slice() {
        [folder] if options.formats.is_empty() && folder.join(index::FILE_NAME).is_file() => {
            Some(folder.as_path())
        }
        _ => None,
    };
    let report = verifier::verify(&args.paths, &options, console, |report| {
        args.sandbox.conclude(report, release, &args.target, console)?;
        console.result(report, || report.table())
    })?;
    Ok(if args.sandbox.accepts(&report) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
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
        verifier::verify(files, &self.options(target), console, |report| {
            self.conclude(report, Some(out), target, console)?;
            if console.is_json() { Ok(()) } else { console.result(report, || report.table()) }
        })
    }

    /// Whether the exit status may be 0: nothing has failed, and something has been proven.
    pub fn accepts(&self, report: &Report) -> bool {
        self.has_passed(report) && self.never_run(report).is_empty()
    }

    fn has_passed(&self, report: &Report) -> bool {
        let has = |outcome| report.count(outcome) > 0;
        let is_complete = !has(Outcome::NotRun) && report.unused_waivers.is_empty();
        has(Outcome::Passed) && !has(Outcome::Failed) && (is_complete || !self.strict)
    }

    /// Those of `--scenario` that ran for no package.
    fn never_run(&self, report: &Report) -> Vec<Scenario> {
        let ran = |scenario| {
            report
                .verdicts()
                .any(|(.., verdict)| verdict.scenario == scenario && verdict.outcome != Outcome::NotRun)
        };
        self.scenarios.iter().copied().filter(|scenario| !ran(*scenario)).collect()
    }

    fn options(&self, target: &Target) -> Options {
        let (prefix, provides) = (target.base_prefix.clone(), self.base_provides.clone());
        let source =
            self.image.clone().map(SystemSource::Image).or(self.rootfs.clone().map(SystemSource::Rootfs));
        Options {
            engine: self.engine,
            source: source.unwrap_or(SystemSource::LikeHost),
            distros: target.distros.clone(),
            formats: vec![],
            scenarios: self.scenarios.clone(),
            waivers: self.waivers.clone(),
            repos: self.repos.clone(),
            base: target.base.clone().map(|path| Base { path, prefix, provides }),
            previous: self.previous.clone(),
            gpu: self.gpu,
            isolate: self.isolate,
            timeout: Duration::from_secs(self.timeout.get().into()),
            logs: self.logs.clone(),
            shell: self.shell,
        }
    }

    /// Saves the report where it is wanted, and tells its findings.
    fn conclude(
        &self,
        report: &Report,
        release: Option<&Path>,
        target: &Target,
        console: &Console,
    ) -> Result<()> {
        // A part of the scenarios proves too little to be recorded as a release's verification.
        if let Some(folder) = release.filter(|_| self.scenarios.is_empty())
            && let Err(error) = report.record(folder, console)
        {
            // The folder may well be read-only where it is verified.
            let cause = format!("the result is not saved: {error:#}");
            console.findings(&[Diagnostic::new(codes::NOT_RECORDED, cause)]);
        }
        if let Some(path) = &self.junit {
            report.save_junit(path)?;
        }
        console.findings(&allow::waive(report.findings(), &target.allow));
        let never_run = self.never_run(report);
        if !never_run.is_empty() && self.has_passed(report) {
            let cause =
                format!("--scenario asks for {}, which ran for no package", never_run.iter().join(", "));
            let help = "leave out a scenario that does not apply; upgrade and side-by-side need --previous";
            console.findings(&[Diagnostic::new(codes::NOTHING_VERIFIED, cause).help(help)]);
        }
        Ok(())
    }
}
