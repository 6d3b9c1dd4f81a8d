//! The options that `verify` and `release` share.

use std::io;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use formats::distro::Distro;
use rocpack_core::{Allow, Prefix};
use sandbox::SystemSource;
use sandbox::engine::EngineKind;
use verifier::{
    Base, ExtraChecks, GivenRoot, Options, Policy, PreviousRelease, Repo, Scenario, WaiverOption,
};

use crate::cli::cache::gigabytes;

/// What `release` knows already from the manifest and its options.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Target {
    /// The systems of `--build-in`, which the packages are verified in unless others are named.
    #[arg(skip)]
    pub built_in: Vec<GivenRoot>,
    /// The rest of ROCm, as a tarball or a folder to install in the root
    #[arg(long, value_name = "DIR_OR_TARBALL", value_parser = existing)]
    pub base: Option<PathBuf>,
    /// Where the base lives once installed [default: the packages' prefix]
    #[arg(long, value_name = "DIR", requires = "base")]
    pub base_prefix: Option<Prefix>,
    #[arg(skip)]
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
    /// A container image to install in, for one distribution or for any. May be repeated
    #[arg(long = "image", value_name = "[DISTRO=]NAME", value_parser = image)]
    images: Vec<GivenRoot>,
    /// A root file system to install in a copy of. May be repeated [default: a minimal one like the host's]
    #[arg(long, value_name = "[DISTRO=]TAR_OR_DIR", value_parser = rootfs)]
    rootfs: Vec<GivenRoot>,
    /// More packages for the resolver: a folder, a URL, `deb URL SUITE COMPONENT` or `rpm URL`
    #[arg(long = "repo", value_name = "URL_OR_DIR")]
    repos: Vec<Repo>,
    /// Names of packages that the base stands for, beside ROCm's
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    base_provides: Vec<String>,
    /// An earlier release, to upgrade from or to install beside: its folder, or a repository as for --repo
    #[arg(long, value_name = "DIR_OR_URL", value_parser = previous)]
    previous: Option<PreviousRelease>,
    /// The public key that the repositories of --from and --previous must be signed with
    #[arg(long, value_name = "FILE", value_parser = existing)]
    key: Option<PathBuf>,
    /// A command that must succeed once all packages, or those that PACKAGE matches, are installed
    #[arg(long, value_name = "[PACKAGE:]COMMAND")]
    smoke: Vec<String>,
    /// A TOML file with further smoke commands, checks and waivers
    #[arg(long, value_name = "FILE")]
    checks: Vec<PathBuf>,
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
    /// Run every test, even if nothing has changed since its last result
    #[arg(long)]
    fresh: bool,
    /// Afterwards, remove the least recently used entries of the cache beyond this many gigabytes
    #[arg(long, value_name = "GB", default_value = "20", value_parser = gigabytes)]
    cache_limit: u64,
    /// Also fail if a test needs absent hardware or follows a waived failure, or if a waiver is unused
    #[arg(long)]
    strict: bool,
    /// The time limit of each step
    #[arg(long, value_name = "SECONDS", default_value = "1200")]
    timeout: NonZeroU32,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    /// Where to keep the logs of failures [default: in the cache]
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,
    /// After a failure, open a shell in its root
    #[arg(long, conflicts_with = "json")]
    shell: bool,
}

pub fn existing(text: &str) -> io::Result<PathBuf> {
    std::fs::metadata(text).map(|_| text.into())
}

fn previous(text: &str) -> io::Result<PreviousRelease> {
    let files = existing(text).map(PreviousRelease::Files);
    files.or_else(|_| text.parse().map(PreviousRelease::Published).map_err(io::Error::other))
}

fn image(text: &str) -> Result<GivenRoot, String> {
    let (distro, name) = split_distro(text)?;
    Ok(GivenRoot { distro, source: SystemSource::Image(name.to_owned()) })
}

fn rootfs(text: &str) -> io::Result<GivenRoot> {
    let (distro, path) =
        if Path::new(text).exists() { (None, text) } else { split_distro(text).map_err(io::Error::other)? };
    Ok(GivenRoot { distro, source: SystemSource::Rootfs(existing(path)?) })
}

fn split_distro(text: &str) -> Result<(Option<Distro>, &str), String> {
    text.split_once('=')
        .map_or(Ok((None, text)), |(distro, rest)| Ok((Some(Distro::from_option(distro)?), rest)))
}

impl SandboxArgs {
    /// The previous release, unless it is in a repository.
    pub fn previous_files(&self) -> Option<&std::path::Path> {
        if let Some(PreviousRelease::Files(path)) = &self.previous { Some(path) } else { None }
    }

    pub(super) fn options(&self, target: &Target) -> Result<Options> {
        let (prefix, provides) = (target.base_prefix.clone(), self.base_provides.clone());
        Ok(Options {
            engine: self.engine,
            roots: match [&self.rootfs[..], &self.images].concat() {
                none if none.is_empty() => target.built_in.clone(),
                given => given,
            },
            distros: target.distros.clone(),
            formats: vec![],
            policy: Policy {
                scenarios: self.scenarios.clone(),
                strict: self.strict,
                allow: target.allow.clone(),
            },
            waivers: self.waivers.clone(),
            extra_checks: ExtraChecks::read(&self.smoke, &self.checks)?,
            repos: self.repos.clone(),
            base: target.base.clone().map(|path| Base { path, prefix, provides }),
            previous: self.previous.clone(),
            key: self.key.clone(),
            gpu: self.gpu,
            isolate: self.isolate,
            fresh: self.fresh,
            timeout: Duration::from_secs(self.timeout.get().into()),
            cache_limit: self.cache_limit,
            logs: self.logs.clone(),
            shell: self.shell,
        })
    }

    /// A part of the scenarios proves too little to be recorded as a release's verification.
    pub(super) fn runs_every_scenario(&self) -> bool {
        self.scenarios.is_empty()
    }
}
