//! One step, from its first command to its record.

use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use anyhow::Result;
use rocpack_core::allow::waive;
use rocpack_core::error::{Refusal, diagnostics};
use rocpack_core::{Fingerprint, process};
use sandbox::confine::{Enclosure, Policy};

use super::usage::Usage;
use super::{Runner, compiler_cache, environment};
use crate::build::rerun::{Inputs, State, StepRecord};
use crate::build::{Step, work_folder};
use crate::manifest::Generator;

/// The step has tried to write into the user's checkout. The project must start again in a copy.
#[derive(Debug, thiserror::Error)]
#[error("the project writes into its sources")]
pub struct NeedsSourceCopy;

pub struct StepRun<'a> {
    pub runner: &'a Runner<'a>,
    step: Step,
    enclosure: Enclosure,
    cache_variables: environment::Variables,
    started: SystemTime,
    /// What the build folder was made from already, for a step that adds to it.
    earlier: Option<StepRecord>,
}

impl<'a> StepRun<'a> {
    /// Voids the step's record, and empties its log.
    pub fn start(runner: &'a Runner<'a>, step: Step, state: &mut State) -> Result<Self> {
        let Runner { shared, project, .. } = runner;
        let folders = &project.folders;
        let started = SystemTime::now();
        let earlier = state.steps.insert(step, StepRecord::default()).filter(|_| step <= Step::Build);
        state.write(&folders.state())?;
        fs_err::write(runner.log(step), "")?;
        work_folder::empty(&folders.temporary())?;
        fs_err::create_dir_all(folders.stage())?;
        if let Some(copy) = &runner.copy {
            copy.update(&state.written_sources, step == Step::Configure, runner.hashes)?;
        }

        let mut writable = vec![folders.build(), folders.logs(), shared.jobs.path().to_owned()];
        writable.extend((step == Step::Stage).then(|| folders.stage()));
        writable.extend(runner.copy.as_ref().map(|_| folders.source_copy()));
        for folder in &project.recipe.writable {
            fs_err::create_dir_all(folder)?;
            writable.push(fs_err::canonicalize(folder)?);
        }
        let base = shared.workspace.base.iter().map(|base| base.folder());
        let policy = Policy {
            work: shared.workspace.work.path().to_owned(),
            writable,
            caches: compiler_cache::folders(runner),
            readable: base.chain([project.origin.folder(), &project.manifest_dir]).map(Into::into).collect(),
            covers: runner.copy.iter().flat_map(|copy| copy.covers()).collect(),
            temporary: folders.temporary(),
            offline: runner.is_offline(),
            // Tests talk to servers of their own.
            names_downloads: step != Step::Test,
            is_ninja: step == Step::Build && runner.tools.generator == Generator::Ninja,
        };
        let enclosure = Enclosure::new(shared.confinement, policy, folders.trace())?;
        let cache_variables = compiler_cache::variables(runner, state)?;
        Ok(Self { runner, step, enclosure, cache_variables, started, earlier })
    }

    pub fn announce(&self) {
        self.runner.shared.announce_confinement();
        self.runner.shared.observer.step(self.step.doing(), &self.runner.project.name);
        self.runner.ran.borrow_mut().push(self.step);
    }

    pub fn step(&self) -> Step {
        self.step
    }

    /// The folder that the step sees as /tmp.
    pub fn tmp(&self) -> &Path {
        self.enclosure.tmp()
    }

    /// The command as it will run, which may be in a copy of the sources.
    pub fn localized(&self, command: &mut Command) -> Option<Command> {
        command.envs(&self.cache_variables);
        self.runner.copy.as_ref()?.redirect(command, self.runner.shared.workspace.work.path())
    }

    /// Runs a command into the step's log, and tells whether it has succeeded.
    pub fn attempt(&self, command: &mut Command) -> Result<bool> {
        let localized = self.localized(command);
        let command = localized.as_ref().unwrap_or(command);
        self.runner.shared.observer.detail(&process::show(command));
        self.enclosure.run(command, &self.runner.log(self.step))
    }

    pub fn require(&self, succeeded: bool) -> Result<()> {
        if succeeded { Ok(()) } else { Err(self.runner.failure(self.step)?.into()) }
    }

    /// Records what the step has used. Gives its `outcome`, with what it was refused.
    pub fn finish(self, outcome: Result<()>, settings: Fingerprint, state: &mut State) -> Result<()> {
        let Self { runner, step, started, .. } = self;
        let mut usage = Usage::sort(self.enclosure.trace()?, runner, step, &self.enclosure, started);
        if runner.copy.is_none() && !usage.written_sources.is_empty() {
            return Err(NeedsSourceCopy.into());
        }
        let mut refusals = usage.refusals(runner, step, outcome.is_ok());
        if let Some(earlier) = self.earlier {
            usage.include(&earlier.inputs);
            refusals.extend(
                earlier.refusals.into_iter().filter(|old| !refusals.contains(old)).collect::<Vec<_>>(),
            );
        }
        let take = |paths, is_complete| {
            Inputs::take(paths, is_complete, (started, runner.shared.workspace.work.path()), runner.hashes)
        };
        usage.written_sources.extend(state.written_sources.used().map(|(path, how)| (path.to_owned(), how)));
        state.written_sources = take(usage.written_sources, true);
        state.reads_own_outputs |= usage.reads_own_outputs;
        let record = StepRecord {
            succeeded_with: outcome.is_ok().then_some(settings),
            inputs: take(usage.inputs, usage.is_complete),
            ended: Some(SystemTime::now()),
            refusals: refusals.clone(),
        };
        state.steps.insert(step, record);
        state.write(&runner.project.folders.state())?;
        match outcome {
            Err(error) if !refusals.is_empty() => {
                let refusals = waive(refusals, &runner.shared.workspace.release.settings.allow);
                Err(Refusal::Blocked([diagnostics(&error), refusals].concat()).into())
            }
            outcome => outcome.and_then(|()| runner.judge(refusals)),
        }
    }
}
