//! Decides which jobs run and in what order, and runs them side by side.

mod execute;
mod reuse;
mod runner;
mod unmoved;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use formats::model::Format;
use rayon::prelude::*;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, allow, codes};
use sandbox::cache::{Cache, Key};
use sandbox::engine::{EngineKind, GPU_DEVICES};

pub use runner::Runner;

use super::roots::Environment;
use super::scenarios::{Cell, Job, Purpose};
use super::{Options, Verdict, scenarios};

/// What all jobs of a run share.
pub struct RunContext<'a> {
    options: &'a Options,
    cache: &'a Cache,
    /// The cache entry for the logs of failures, unless the user has named a folder.
    logs: Key,
    has_gpu: bool,
    fresh: bool,
    started: AtomicUsize,
    total: AtomicUsize,
}

/// A job that has run.
pub struct Finished<'a> {
    pub runner: Runner<'a>,
    /// Each with the position of its test.
    pub verdicts: Vec<(usize, Verdict)>,
}

impl<'a> RunContext<'a> {
    pub fn new(options: &'a Options, cache: &'a Cache, logs: Key, observer: &dyn Observer) -> Self {
        let has_gpu = options.gpu && GPU_DEVICES.iter().all(|device| Path::new(device).exists());
        if options.gpu && !has_gpu {
            let cause = "--gpu finds no /dev/kfd and /dev/dri, so GPU tests are not run";
            let help = "load the amdgpu driver, or pass the devices into this container";
            let finding = Diagnostic::new(codes::NO_GPU, cause).help(help);
            observer.findings(&allow::waive(vec![finding], &options.policy.allow));
        }
        Self { options, cache, logs, has_gpu, fresh: options.fresh, started: 0.into(), total: 0.into() }
    }

    /// Runs every job of `environments`. The first error ends them all.
    pub fn run(
        &'a self,
        environments: impl Iterator<Item = &'a Environment<'a>>,
    ) -> Result<Vec<Finished<'a>>> {
        let mut runners: Vec<_> = environments.flat_map(|env| self.runners(env)).collect();
        self.total.store(runners.len(), Ordering::Relaxed);
        runners.sort_by_key(|Runner { job, env, .. }| {
            (job.is_for_another_scenario(), !env.format.is_native(), env.is_stand_in(), job.tests.len())
        });
        // On the host, whatever is installed stays, so those that add least go first. Elsewhere the longest do.
        if self.options.engine == Some(EngineKind::Host) {
            return runners.into_iter().map(|runner| self.finish(runner, &HashMap::new())).collect();
        }
        // RPMs and installers usually hold the same files as a DEB or a tarball, and wait for its consumers.
        let (followers, leaders) = runners.into_iter().rev().partition(|Runner { job, env, .. }| {
            job.purpose == Purpose::Consumers && matches!(env.format, Format::Rpm | Format::Stgz)
        });
        let mut finished = self.in_parallel(leaders, &HashMap::new())?;
        let mut built = HashMap::new();
        for job in finished.iter().filter(|job| !job.verdicts.iter().any(|(_, verdict)| verdict.is_blocked()))
        {
            built.extend(job.runner.consumers_key()?.map(|key| (key, job)));
        }
        let followers = self.in_parallel(followers, &built)?;
        finished.extend(followers);
        Ok(finished)
    }

    fn runners(&'a self, env: &'a Environment<'a>) -> impl Iterator<Item = Runner<'a>> {
        let Options { policy, isolate, extra_checks, .. } = self.options;
        let is_wanted = |cell: &Cell| policy.includes(cell.scenario);
        let jobs = scenarios::jobs(env, &extra_checks.for_all, self.has_gpu).into_iter();
        let jobs = jobs.filter_map(move |job| job.narrowed(is_wanted)).filter(Job::has_purpose);
        let jobs = jobs.flat_map(move |job| if *isolate { job.isolated() } else { vec![job] });
        jobs.map(move |job| Runner { env, job, context: self })
    }

    /// The result is in the order of `runners`, in which they also start.
    fn in_parallel(
        &self,
        runners: Vec<Runner<'a>>,
        built: &HashMap<Key, &Finished>,
    ) -> Result<Vec<Finished<'a>>> {
        let queue = runners.into_iter().enumerate().par_bridge();
        let finished = queue.map(|(place, runner)| Ok((place, self.finish(runner, built)?)));
        Ok(finished.collect::<Result<BTreeMap<_, _>>>()?.into_values().collect())
    }

    /// `built` has the jobs whose consumers need not be built again.
    fn finish(&self, runner: Runner<'a>, built: &HashMap<Key, &Finished>) -> Result<Finished<'a>> {
        self.started.fetch_add(1, Ordering::Relaxed);
        let key = if built.is_empty() { None } else { runner.consumers_key()? };
        let Some(twin) = key.and_then(|key| built.get(&key)) else {
            return Ok(Finished { verdicts: runner.run()?.into_iter().enumerate().collect(), runner });
        };
        let same_as = Some(twin.runner.env.format);
        let verdicts =
            twin.runner.consumer_tests().map(|(at, _)| Verdict { same_as, ..twin.verdicts[at].1.clone() });
        Ok(Finished { verdicts: runner.consumer_tests().map(|(at, _)| at).zip(verdicts).collect(), runner })
    }

    fn progress(&self) -> String {
        format!("[{}/{}]", self.started.load(Ordering::Relaxed), self.total.load(Ordering::Relaxed))
    }

    fn log_folder(&self) -> Result<PathBuf> {
        let folder = self.options.logs.clone().unwrap_or(self.cache.path(&self.logs));
        fs_err::create_dir_all(&folder)?;
        if self.options.logs.is_none() {
            self.cache.describe(&self.logs, "logs of failures")?;
        }
        Ok(folder)
    }
}
