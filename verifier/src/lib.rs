//! Proves that packages install: the real package managers, loader and CMake test them in a throwaway root.
//!
//! Data flows one way:
//!
//! 1. [`packages`] reads the files and sorts them into builds, and [`pairing`] gives those their distributions.
//! 2. [`targets`] finds each pair an [`engine`] and an origin, which makes it a [`batch`].
//! 3. [`scenarios`] writes each batch's jobs, as values, and the [`schedule`] orders them.
//! 4. For each job the [`runner`] gets a cached root from [`roots`], runs the steps in one [`sandbox`], and has
//!    each step checked by its [`assertions`]. What runs inside the root is in `scripts/`.
//! 5. Each batch gathers its verdicts into a group of the [`report`], and [`waivers`] marks the expected failures.

mod assertions;
mod batch;
mod names;
mod packages;
mod pairing;
mod report;
mod roots;
mod runner;
mod scenarios;
mod schedule;
mod targets;
mod waivers;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use formats::distro::Distro;
use formats::model::Format;
use rocpack_core::event::Observer;
use rocpack_core::interrupt::SignalGuard;
use sandbox::SystemSource;
use sandbox::cache::{Cache, Key};
use sandbox::engine::EngineKind;

pub use report::{FILE_NAME, Group, Report, Row, UnusedWaiver, Verdict, worst};
pub use roots::{Base, Repo};
pub use waivers::WaiverOption;

pub use formats::model::Scenario;

use batch::Batch;
use roots::{Externals, UnpackedBase};
use schedule::Schedule;
use targets::{Sandboxes, Targets};
use waivers::Waivers;

#[derive(Clone, Debug)]
pub struct Options {
    /// By default bubblewrap, and for an image podman or docker.
    pub engine: Option<EngineKind>,
    pub source: SystemSource,
    pub distros: Vec<Distro>,
    /// All, if empty.
    pub formats: Vec<Format>,
    /// All, if empty.
    pub scenarios: Vec<Scenario>,
    pub waivers: Vec<WaiverOption>,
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
    let _signal_guard = SignalGuard::hold();
    let cache = Cache::open()?;
    let scratch = cache.scratch()?;
    let builds = packages::select(paths, &options.formats, &scratch, observer)?;
    let previous =
        packages::select(options.previous.as_slice(), &[Format::Deb, Format::Rpm], &scratch, observer)?;
    let pairs = pairing::pair(&builds, &options.distros)?;

    let base = options.base.as_ref().map(|base| UnpackedBase::open(base, &cache, observer)).transpose()?;
    let externals = Externals {
        base: base.as_ref(),
        repos: &options.repos,
        has_previous: options.previous.is_some(),
        observer,
    };
    let sandboxes = Sandboxes::default();
    let mut targets = Targets::new(&sandboxes, options, &cache, observer);
    let open = |(build, distro)| Batch::open(build, distro, &previous, &mut targets, externals);
    let batches = pairs.iter().copied().map(open).collect::<Result<Vec<_>>>()?;

    let logs = options.logs.clone().unwrap_or(cache.path(&Key::of(("logs", &*scratch))));
    let mut schedule = Schedule::new(options, &logs, observer);
    for (batch, env) in batches.iter().filter_map(|batch| Some((batch, batch.env.as_ref()?))) {
        observer.step("Verifying", &batch.title());
        schedule.add(env);
    }
    let finished = schedule.run()?;
    let mut groups: Vec<_> = batches.iter().map(|batch| batch.finish(&finished)).collect();
    let mut waivers = Waivers::new(&options.waivers, &options.scenarios);
    groups.iter_mut().zip(&pairs).for_each(|(group, (build, _))| waivers.apply(group, &build.set));
    let report = Report { unused_waivers: waivers.unused(), ..Report::new(groups) };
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
