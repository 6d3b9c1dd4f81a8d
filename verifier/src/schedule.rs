//! Decides which jobs run and in what order, and runs them side by side.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};
use sandbox::engine::{EngineKind, GPU_DEVICES};

use super::roots::Environment;
use super::runner::Runner;
use super::scenarios::{Cell, Job};
use super::{Options, Verdict, scenarios};

pub struct Schedule<'a> {
    options: &'a Options,
    logs: &'a Path,
    has_gpu: bool,
    runners: Vec<Runner<'a>>,
}

/// A job that has run.
pub struct Finished<'a> {
    pub runner: Runner<'a>,
    /// One for each of its tests.
    pub verdicts: Vec<Verdict>,
}

impl<'a> Schedule<'a> {
    pub fn new(options: &'a Options, logs: &'a Path, observer: &dyn Observer) -> Self {
        let has_gpu = options.gpu && GPU_DEVICES.iter().all(|device| Path::new(device).exists());
        if options.gpu && !has_gpu {
            let cause = "--gpu finds no /dev/kfd and /dev/dri, so GPU tests are not run";
            let help = "load the amdgpu driver, or pass the devices into this container";
            observer.findings(&[Diagnostic::new(codes::NO_GPU, cause).help(help)]);
        }
        Self { options, logs, has_gpu, runners: vec![] }
    }

    pub fn add(&mut self, env: &'a Environment<'a>) {
        let Self { options, logs, has_gpu, .. } = *self;
        let is_wanted =
            |cell: &Cell| options.scenarios.is_empty() || options.scenarios.contains(&cell.scenario);
        let jobs = scenarios::jobs(env, has_gpu).into_iter().filter_map(|job| job.narrowed(is_wanted));
        let jobs = jobs.filter(Job::has_purpose);
        let jobs = jobs.flat_map(|job| if options.isolate { job.isolated() } else { vec![job] });
        self.runners.extend(jobs.map(|job| Runner { env, job, has_gpu, logs }));
    }

    /// The first error ends them all. The result is in the order of their starts.
    pub fn run(mut self) -> Result<Vec<Finished<'a>>> {
        let finish = |runner: Runner<'a>| Ok(Finished { verdicts: runner.run()?, runner });
        self.runners.sort_by_key(|Runner { job, env, .. }| {
            (job.is_for_another_scenario(), env.is_stand_in(), job.tests.len())
        });
        // On the host, whatever is installed stays, so those that add least go first. Elsewhere the longest do.
        if self.options.engine == Some(EngineKind::Host) {
            return self.runners.into_iter().map(finish).collect();
        }
        let queue = self.runners.into_iter().rev().enumerate().par_bridge();
        let finished = queue.map(|(place, runner)| Ok((place, finish(runner)?)));
        Ok(finished.collect::<Result<BTreeMap<_, _>>>()?.into_values().collect())
    }
}
