//! Proves that packages install: the real package managers, loader and CMake judge them in a throwaway root.
//!
//! [`packages`] reads the files and sorts them into cuts, and [`venues`] finds each cut an [`engine`] and an
//! origin. [`scenarios`] then writes jobs, as values. For each job the [`runner`] gets a cached root from
//! [`roots`], runs the job's steps in one [`sandbox`], and has each step [`judge`]d. What runs inside the
//! root is in `scripts/`.

mod batch;
mod cache;
mod checks;
mod engine;
mod judge;
mod names;
mod packages;
mod report;
mod roots;
mod runner;
mod sandbox;
mod scenarios;
mod venues;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use components::Diagnostic;

pub use checks::{BroughtFile, CacheValue, Check, Checks, CmakeProject, FindPackage, Needed};
pub use engine::EngineKind;
pub use report::{FILE_NAME, Group, Report, Row, Scenario, Verdict, worst};
pub use roots::{Base, Repo, Source};

use crate::error::Refusal;
use crate::event::Observer;
use crate::index::Outcome;
use crate::interrupt::Shield;
use crate::model::Format;
use crate::plan::Distro;
use batch::Batch;
use cache::{Cache, Key};
use roots::{LaidBase, Surroundings};
use runner::Runner;
use venues::{Sandboxes, Venues};

#[derive(Clone, Debug)]
pub struct Options {
    /// By default bubblewrap, and for an image podman or docker.
    pub engine: Option<EngineKind>,
    pub source: Source,
    pub distros: Vec<Distro>,
    /// All, if empty.
    pub formats: Vec<Format>,
    /// All, if empty.
    pub scenarios: Vec<Scenario>,
    pub repos: Vec<Repo>,
    pub base: Option<Base>,
    /// The packages to upgrade from.
    pub previous: Option<PathBuf>,
    pub gpu: bool,
    /// Whether every scenario gets a sandbox of its own.
    pub isolate: bool,
    /// For each step.
    pub timeout: Duration,
    /// Where the logs of failures go. By default, into the cache.
    pub logs: Option<PathBuf>,
    /// Whether to open a shell at the first failure, once the report has been presented.
    pub shell: bool,
}

/// Verifies `paths`, which are packages or folders of them. `present` gets the report before any shell opens.
pub fn verify(
    paths: &[PathBuf],
    options: &Options,
    observer: &dyn Observer,
    present: impl FnOnce(&Report) -> Result<()>,
) -> Result<Report> {
    let _shield = Shield::raise();
    let cache = Cache::open()?;
    let scratch = cache.scratch()?;
    let cuts = packages::select(paths, &options.formats, &scratch)?;
    let previous = packages::select(options.previous.as_slice(), &[Format::Deb, Format::Rpm], &scratch)?;
    let pairings = batch::pairings(&cuts, &options.distros);
    let is_unserved = |distro: &&Distro| pairings.iter().all(|(_, served)| served.as_ref() != Some(distro));
    let unserved = options.distros.iter().find(is_unserved).map(Distro::to_string);
    if let Some(what) = unserved.or(pairings.is_empty().then(|| "these formats".to_owned())) {
        let none = Diagnostic::error("no-packages", format!("no package is for {what}"));
        return Err(Refusal::usage(none.help("leave it out of --distro or --format")));
    }

    let base = options.base.as_ref().map(|base| LaidBase::open(base, &cache, observer)).transpose()?;
    let around = Surroundings {
        base: base.as_ref(),
        repos: &options.repos,
        has_previous: options.previous.is_some(),
        observer,
    };
    let sandboxes = Sandboxes::default();
    let mut venues = Venues { sandboxes: &sandboxes, options, cache: &cache, observer, origins: [].into() };
    let open = |(cut, distro)| Batch::open(cut, distro, &previous, &mut venues, around);
    let batches = pairings.into_iter().map(open).collect::<Result<Vec<_>>>()?;

    let logs = options.logs.clone().unwrap_or(cache.path(&Key::of(("logs", &*scratch))));
    let runners = runners(&batches, options, &logs, observer);
    let at_once = if options.engine == Some(EngineKind::Host) { 1 } else { rayon::current_num_threads() };
    let verdicts = runner::run_all(&runners, at_once)?;
    let report = Report::new(batches.iter().map(|batch| batch.finish(&runners, &verdicts)).collect());
    present(&report)?;

    let failure = |(runner, verdicts): (_, &Vec<Verdict>)| {
        Some((runner, verdicts.iter().position(|verdict| verdict.outcome == Outcome::Failed)?))
    };
    if let Some((runner, trial)) = runners.iter().zip(&verdicts).find_map(failure).filter(|_| options.shell) {
        observer.step("Opening", "a shell in the root of a failure; `exit` throws the root away");
        Runner::open_shell(runner, trial)?;
    }
    Ok(report)
}

fn runners<'a>(
    batches: &'a [Batch],
    options: &Options,
    logs: &Path,
    observer: &dyn Observer,
) -> Vec<Runner<'a>> {
    let has_gpu = options.gpu && engine::GPU_DEVICES.iter().all(|device| Path::new(device).exists());
    if options.gpu && !has_gpu {
        let missing =
            Diagnostic::warning("no-gpu", "--gpu finds no /dev/kfd and /dev/dri, so GPU tests are not run");
        observer.findings(&[missing.help("load the amdgpu driver, or pass the devices into this container")]);
    }
    let is_wanted =
        |cell: &scenarios::Cell| options.scenarios.is_empty() || options.scenarios.contains(&cell.scenario);
    let mut runners = Vec::new();
    for (batch, site) in batches.iter().filter_map(|batch| Some((batch, batch.site.as_ref()?))) {
        observer.step("Verifying", &batch.title());
        let jobs = scenarios::jobs(site, has_gpu).into_iter().filter_map(|job| job.narrowed(is_wanted));
        let jobs = jobs.filter(scenarios::Job::has_purpose);
        let jobs = jobs.flat_map(|job| if options.isolate { job.isolated() } else { vec![job] });
        runners.extend(jobs.map(|job| Runner { site, job, has_gpu, logs: logs.to_owned() }));
    }
    // The longest start first. On the host, whatever is installed stays, so those that add least do.
    runners.sort_by_key(|runner| {
        (runner.job.is_for_another_scenario(), runner.site.is_stand_in(), runner.job.trials.len())
    });
    if options.engine != Some(EngineKind::Host) {
        runners.reverse();
    }
    runners
}
