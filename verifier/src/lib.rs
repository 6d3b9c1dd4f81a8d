//! Proves that packages install: the real package managers, loader and CMake test them in a throwaway root.
//!
//! Data flows one way:
//!
//! 1. `packages` reads the files, which `published` may have downloaded, and sorts them by format and distribution.
//! 2. `matrix` gives each such build its `targets`, the systems to verify it in. Each pair is a `batch`.
//! 3. `scenarios` writes each batch's jobs, as values.
//! 4. `run` gets each job a cached root from `roots`, runs its steps in one sandbox unless their results are known,
//!    and checks them with `assertions`. What runs inside the root is in `scripts/`.
//! 5. Each batch gathers its verdicts into a group of the `report`, and `waivers` marks the expected failures.

mod assertions;
mod batch;
mod matrix;
mod names;
mod packages;
mod previous;
mod published;
mod report;
mod roots;
mod run;
mod scenarios;
mod targets;
mod waivers;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use formats::distro::Distro;
use formats::model::Format;
use itertools::Itertools;
use rocpack_core::event::Observer;
use rocpack_core::interrupt::SignalGuard;
use sandbox::cache::{Cache, Key};
use sandbox::engine::EngineKind;

pub use formats::model::Scenario;
pub use matrix::GivenRoot;
pub use packages::ExtraChecks;
pub use previous::PreviousRelease;
pub use report::{FILE_NAME, Group, Obstacle, Overview, Policy, Report, Row, UnusedWaiver, Verdict, worst};
pub use roots::{Base, Repo};
pub use waivers::WaiverOption;

use batch::Batch;
use previous::Previous;
use published::Downloader;
use roots::{Externals, UnpackedBase};
use run::RunContext;
use targets::{Sandboxes, Targets};
use waivers::Waivers;

/// What to verify.
#[derive(Clone, Debug)]
pub enum Input {
    /// Packages, or folders of them.
    Files(Vec<PathBuf>),
    Published {
        repo: Repo,
        names: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Options {
    /// By default bubblewrap, and for an image podman or docker.
    pub engine: Option<EngineKind>,
    pub roots: Vec<GivenRoot>,
    pub distros: Vec<Distro>,
    /// All, if empty.
    pub formats: Vec<Format>,
    pub policy: Policy,
    pub waivers: Vec<WaiverOption>,
    pub extra_checks: ExtraChecks,
    pub repos: Vec<Repo>,
    pub base: Option<Base>,
    pub previous: Option<PreviousRelease>,
    /// The public key that published repositories must be signed with.
    pub key: Option<PathBuf>,
    pub gpu: bool,
    /// Whether every scenario gets a sandbox of its own.
    pub isolate: bool,
    /// Whether to run even the tests whose results are known from an earlier run.
    pub fresh: bool,
    /// For each step.
    pub timeout: Duration,
    /// In bytes.
    pub cache_limit: u64,
    /// Where the logs of failures go. By default, into the cache.
    pub logs: Option<PathBuf>,
    /// Whether to open a shell at the first failure, once the report has been presented.
    pub shell: bool,
}

/// `present` gets the report before any shell opens.
pub fn verify(
    input: &Input,
    options: &Options,
    observer: &dyn Observer,
    present: impl FnOnce(&Report) -> Result<()>,
) -> Result<Report> {
    let _signal_guard = SignalGuard::hold();
    let cache = Cache::open()?;
    let report = verify_with(&cache, input, options, observer, present)?;
    if let Err(error) = cache.trim(options.cache_limit) {
        observer.detail(&format!("the cache was not trimmed: {error:#}"));
    }
    Ok(report)
}

fn verify_with(
    cache: &Cache,
    input: &Input,
    options: &Options,
    observer: &dyn Observer,
    present: impl FnOnce(&Report) -> Result<()>,
) -> Result<Report> {
    let (scratch, sandboxes) = (cache.scratch()?, Sandboxes::default());
    let downloader = Downloader { options, cache, scratch: &scratch, observer };
    let mut targets = Targets::new(&sandboxes, options, cache, observer);
    let previous = Previous::open(options, &downloader)?;
    let assignments = match input {
        Input::Files(paths) => {
            let builds = packages::select(paths, &options.formats, &options.extra_checks, cache, observer)?;
            matrix::assign(&builds, options, &mut targets)?
        }
        Input::Published { repo, names } => downloader.assign(repo, names, &mut targets)?,
    };
    let names =
        assignments.iter().flat_map(|assignment| assignment.build.set.iter()).map(|package| package.name());
    options.extra_checks.ensure_all_match(&names.unique().collect_vec())?;

    let base = options.base.as_ref().map(|base| UnpackedBase::open(base, cache, observer)).transpose()?;
    let (repos, has_previous) = (options.repos.clone(), options.previous.is_some());
    let asks_beside_rocm = options.policy.scenarios.contains(&Scenario::BesideRocm);
    let externals = Externals { base: base.as_ref(), repos, has_previous, asks_beside_rocm, observer };
    let batches: Vec<_> = assignments
        .iter()
        .map(|assignment| Batch::open(assignment, &previous, externals.clone()))
        .try_collect()?;
    batches
        .iter()
        .filter(|batch| batch.env.is_some())
        .for_each(|batch| observer.step("Verifying", &batch.title()));

    let context = RunContext::new(options, cache, Key::of(("logs", &*scratch)), observer);
    let finished = context.run(batches.iter().filter_map(|batch| batch.env.as_ref()))?;
    let mut groups: Vec<_> = batches.iter().map(|batch| batch.finish(&finished)).collect();
    let mut waivers = Waivers::new(&options.waivers, &options.policy);
    groups
        .iter_mut()
        .zip(&assignments)
        .for_each(|(group, assignment)| waivers.apply(group, &assignment.build.set));
    let report = Report::new(groups, waivers.unused(), &options.policy);
    present(&report)?;

    let mut results = batches.iter().zip(&report.groups);
    if options.shell
        && let Some((job, test)) = results.find_map(|(batch, group)| batch.first_failure(group, &finished))
    {
        observer.step("Opening", "a shell in the root of a failure; `exit` throws the root away");
        job.runner.open_shell(test)?;
    }
    Ok(report)
}
