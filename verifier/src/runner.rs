//! Runs one job in its sandbox, and has each of its trials judged.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::index::Outcome;
use itertools::Itertools;
use rocpack_core::process;
use sandbox::engine::{Access, Root};
use sandbox::{Ran, Role, Session, Step, Unsupplied};

use super::judge::{Findings, Judge};
use super::roots::{Needs, Site};
use super::scenarios::{About, Cell, Job, Trial};
use super::{Scenario, Verdict};

/// Up to this many installed bytes, a sandbox may keep its changes in memory.
const IN_MEMORY_LIMIT: u64 = 256 << 20;

pub struct Runner<'a> {
    pub site: &'a Site<'a>,
    pub job: Job,
    pub has_gpu: bool,
    /// Where the logs of failures are kept.
    pub logs: &'a Path,
}

impl Runner<'_> {
    /// A verdict on each trial.
    pub fn run(&self) -> Result<Vec<Verdict>> {
        let mut verdicts = self.run_once()?;
        self.repeat_unmoved(&mut verdicts)?;
        Ok(verdicts)
    }

    /// An archive that works where it was built for may be fine, so what fails only elsewhere is a warning.
    /// Its files and run paths are the packager's work, and must hold anywhere.
    fn repeat_unmoved(&self, verdicts: &mut [Verdict]) -> Result<()> {
        let may_pass = |verdict: &Verdict| {
            let timed_out = verdict.cause.as_ref().is_some_and(|cause| cause.starts_with(Ran::TIMED_OUT));
            let must_move = matches!(verdict.scenario, Scenario::Install | Scenario::Files | Scenario::Loads);
            verdict.outcome == Outcome::Failed && !must_move && !timed_out
        };
        let cells = || self.job.trials.iter().map(|trial| &trial.cell);
        let failed = cells()
            .zip(&*verdicts)
            .filter(|(_, verdict)| may_pass(verdict))
            .map(|(cell, _)| cell)
            .collect_vec();
        let Some(job) = self.job.unmoved.as_ref().and_then(|job| job.narrowed(|cell| failed.contains(&cell)))
        else {
            return Ok(());
        };
        let runner = Self { job, ..*self };
        // Both jobs have the same trials for a cell, in the same order.
        let repeated = runner.job.trials.iter().map(|trial| &trial.cell).zip(runner.run_once()?);
        let mut repeated = repeated.rev().into_group_map();
        for (cell, verdict) in cells().zip(verdicts) {
            let again = repeated.get_mut(cell).and_then(Vec::pop);
            if let Some(again) = again.filter(|again| may_pass(verdict) && !again.is_blocked()) {
                let when_moved = verdict.cause.take().filter(|_| again.outcome != Outcome::Failed);
                *verdict = Verdict { when_moved, ..again };
            }
        }
        Ok(())
    }

    fn run_once(&self) -> Result<Vec<Verdict>> {
        let root = match self.site.root_for(&self.job.needs) {
            Ok(root) => root,
            Err(error) => return self.unsupplied(error.downcast()?),
        };
        let (trials, sandbox) = (&self.job.trials[..], self.site.sandbox);
        let Some(online_from) = trials.iter().position(|trial| trial.network).filter(|_| !sandbox.is_host())
        else {
            return self.run_trials(trials, &root, None);
        };
        // The packages' own scripts do not get the network that a check has asked for.
        let (offline, online) = trials.split_at(online_from);
        let scratch = sandbox.cache.scratch()?;
        let installed = root.after(scratch.unique_key()?);
        let verdicts = self.run_trials(offline, &root, Some(&installed)).and_then(|mut verdicts| {
            if sandbox.engine.has(&installed) {
                verdicts.extend(self.run_trials(online, &installed, None)?);
            } else {
                verdicts.extend(online.iter().map(blocked));
            }
            Ok(verdicts)
        });
        sandbox.engine.discard(&installed);
        verdicts
    }

    /// Repeats the job up to trial `failed`, and leaves the user in its sandbox.
    pub fn open_shell(&self, failed: usize) -> Result<()> {
        let (root, trials) = match self.site.root_for(&self.job.needs) {
            Ok(root) => (root, &self.job.trials[..=failed]),
            Err(_) => (self.site.root_for(&Needs::default())?, &[][..]),
        };
        // The replay includes the packages' own scripts, which never get the network.
        let trials: Vec<_> = trials.iter().map(|trial| Trial { network: false, ..trial.clone() }).collect();
        self.session(&trials)?.open_shell(&root)
    }

    /// The steps before and after the trials, which on the host take away again what those install.
    fn housekeeping(&self) -> (Option<Step>, Vec<Step>) {
        if !self.site.sandbox.is_host() {
            return (None, vec![]);
        }
        let managed = |verb| self.site.manager().map(|manager| manager.step(verb));
        let cleanup =
            managed("remove").into_iter().chain([Step::new(["archive", "remove"]).args(&self.job.litter)]);
        (managed("mark"), cleanup.map(|step| step.role(Role::Cleanup)).collect())
    }

    fn session(&self, trials: &[Trial]) -> Result<Session<'_>> {
        let (before, after) = self.housekeeping();
        let steps =
            itertools::chain!(before, trials.iter().map(|trial| trial.step.clone()), after).collect_vec();
        let packages = self.job.needs.installs.iter().flat_map(|install| install.closure.iter());
        let size: u64 = packages.flat_map(|subject| &subject.members).map(|member| member.size).sum();
        let access = Access {
            mounts: self.site.mounts(),
            network: trials.iter().any(|trial| trial.network),
            gpu: self.has_gpu,
            bulky: size > IN_MEMORY_LIMIT,
        };
        let session = Session::new(self.site.sandbox, &steps, access)?;
        for (path, file) in self.job.brings.iter().flat_map(|subject| &subject.checks.brought) {
            session.bring(path, file)?;
        }
        Ok(session)
    }

    fn run_trials(&self, trials: &[Trial], root: &Root, keep_as: Option<&Root>) -> Result<Vec<Verdict>> {
        let (session, (before, _)) = (self.session(trials)?, self.housekeeping());
        let answers = session.run(root, keep_as)?.into_iter().skip(before.iter().len());
        let judge = |(trial, answer): (&Trial, Option<Ran>)| match answer {
            Some(ran) => self.verdict(trial, &ran),
            None => Ok(blocked(trial)),
        };
        trials.iter().zip(answers).map(judge).collect()
    }

    fn verdict(&self, trial: &Trial, ran: &Ran) -> Result<Verdict> {
        let mut verdict = trial.cell.verdict(trial.judge.judge(ran));
        verdict.milliseconds = ran.time.as_millis() as u64;
        let (step, outcome) = (trial.step.words.iter().take(2).join(" "), verdict.outcome);
        let said = format!("{} {step}: {outcome:?} in {} ms", self.site.format, verdict.milliseconds);
        self.site.around.observer.detail(&said);
        if outcome == Outcome::Failed {
            if ran.status != 0 {
                verdict.details = process::log_tail(&ran.log)?;
            }
            verdict.log = Some(self.keep_log(&trial.cell, fs_err::File::open(&ran.log)?)?);
        }
        Ok(verdict)
    }

    /// Blames the step that installs, or for a job with needs of its own, the scenario that has them.
    fn unsupplied(&self, failure: Unsupplied) -> Result<Vec<Verdict>> {
        let trials = &self.job.trials;
        let installs = trials.iter().position(|trial| matches!(trial.judge, Judge::Install { .. }));
        let packages_alone = Needs { installs: self.job.needs.installs.clone(), ..Needs::default() };
        let is_own_need = self.job.is_for_another_scenario() && self.site.root_for(&packages_alone).is_ok();
        let blamed = if is_own_need { trials.len() - 1 } else { installs.unwrap_or_default() };
        let mut verdicts: Vec<_> = trials.iter().map(blocked).collect();
        let Trial { cell, judge, .. } = &trials[blamed];
        let log = self.keep_log(cell, failure.log.join("\n").as_bytes())?;
        let failed = cell.verdict(Findings::fault(judge.explain(failure.cause)));
        verdicts[blamed] = Verdict { details: failure.log, log: Some(log), ..failed };
        Ok(verdicts)
    }

    fn keep_log(&self, cell: &Cell, mut log: impl Read) -> Result<PathBuf> {
        let package = match cell.about {
            About::Package(index) => self.site.current[index].name(),
            About::AllTogether(_) => "all",
        };
        let name = format!("{}-{}-{}-", self.site.format, package.replace('/', "_"), cell.scenario);
        fs_err::create_dir_all(self.logs)?;
        let (mut file, path) =
            tempfile::Builder::new().prefix(&name).suffix(".log").tempfile_in(self.logs)?.keep()?;
        std::io::copy(&mut log, &mut file)?;
        Ok(path)
    }
}

fn blocked(trial: &Trial) -> Verdict {
    trial.cell.verdict(Findings::not_run(Verdict::BLOCKED))
}
