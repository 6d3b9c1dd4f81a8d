//! Runs jobs side by side, and collects their verdicts.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;

use super::Verdict;
use super::cache::Key;
use super::engine::{Access, Root};
use super::judge::{Findings, Judge};
use super::roots::{Needs, Site, Unsupplied};
use super::sandbox::{Ran, Role, Session, Step};
use super::scenarios::{Cell, Job, Trial};
use crate::index::Outcome;
use crate::process;

/// Up to this many installed bytes, a sandbox may keep its changes in memory.
const IN_MEMORY_LIMIT: u64 = 256 << 20;
const DETAILS_LIMIT: usize = 200;

pub struct Runner<'a> {
    pub site: &'a Site<'a>,
    pub job: Job,
    pub has_gpu: bool,
    /// Where the logs of failures are kept.
    pub logs: PathBuf,
}

/// A verdict on each trial of each runner. Runners start in order, and the first error ends them all.
pub fn run_all(runners: &[Runner], at_once: usize) -> Result<Vec<Vec<Verdict>>> {
    let mut results: Vec<_> = runners.iter().map(|_| Ok(vec![])).collect();
    let queue = Mutex::new(runners.iter().zip(&mut results).rev().collect::<Vec<_>>());
    let waiting = || queue.lock().expect("nothing panics under this lock");
    std::thread::scope(|scope| {
        for _ in 0..at_once {
            scope.spawn(|| {
                while let Some((runner, result)) = { waiting().pop() } {
                    *result = runner.run().inspect_err(|_| waiting().clear());
                }
            });
        }
    });
    drop(queue);
    results.into_iter().collect()
}

impl Runner<'_> {
    fn run(&self) -> Result<Vec<Verdict>> {
        let root = match self.site.root_for(&self.job.needs) {
            Ok(root) => root,
            Err(error) => return self.unsupplied(error.downcast()?),
        };
        let trials = &self.job.trials[..];
        let online_from = trials.iter().position(|trial| trial.network);
        let Some(online_from) = online_from.filter(|_| !self.site.sandbox.is_host()) else {
            return self.run_trials(trials, &root, None);
        };
        // The packages' own scripts do not get the network that a check has asked for.
        let (offline, online) = trials.split_at(online_from);
        let unique = self.site.sandbox.cache.scratch()?;
        let installed = root.after(Key::of_files(&unique)?);
        let verdicts = self.run_trials(offline, &root, Some(&installed)).and_then(|mut verdicts| {
            if self.site.sandbox.engine.has(&installed) {
                verdicts.extend(self.run_trials(online, &installed, None)?);
            } else {
                verdicts.extend(online.iter().map(|trial| blocked(&trial.cell)));
            }
            Ok(verdicts)
        });
        self.site.sandbox.engine.discard(&installed);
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

    fn session(&self, trials: &[Trial]) -> Result<Session<'_>> {
        let mut steps: Vec<_> = trials.iter().map(|trial| trial.step.clone()).collect();
        if self.site.sandbox.is_host() {
            steps.splice(0..0, self.site.manager().map(|manager| manager.step("mark")));
            let cleanup = self.site.manager().map(|manager| manager.step("remove")).into_iter();
            let cleanup = cleanup.chain([Step::new(["archive", "remove"]).args(&self.job.litter)]);
            steps.extend(cleanup.map(|step| step.role(Role::Cleanup)));
        }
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
        let session = self.session(trials)?;
        let judge = |(trial, ran): (&Trial, Option<Ran>)| match ran {
            Some(ran) => self.verdict(trial, &ran),
            None => Ok(blocked(&trial.cell)),
        };
        let marks = usize::from(self.site.sandbox.is_host() && self.site.manager().is_some());
        trials.iter().zip(session.run(root, keep_as)?.into_iter().skip(marks)).map(judge).collect()
    }

    fn verdict(&self, trial: &Trial, ran: &Ran) -> Result<Verdict> {
        let mut verdict = verdict(&trial.cell, trial.judge.judge(ran));
        verdict.milliseconds = ran.time.as_millis() as u64;
        let outcome = verdict.outcome;
        let step = trial.step.words.iter().take(2).cloned().collect::<Vec<_>>().join(" ");
        let said = format!("{} {step}: {outcome:?} in {} ms", self.site.format, verdict.milliseconds);
        self.site.around.observer.detail(&said);
        if outcome == Outcome::Failed {
            if ran.status != 0 {
                verdict.details = process::log_tail(&ran.log)?;
            }
            verdict.log = Some(
                self.keep_log(&trial.cell, |log| std::io::copy(&mut std::fs::File::open(&ran.log)?, log))?,
            );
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
        let mut verdicts: Vec<_> = trials.iter().map(|trial| blocked(&trial.cell)).collect();
        let Trial { cell, judge, .. } = &trials[blamed];
        let log = self.keep_log(cell, |log| std::io::copy(&mut failure.log.join("\n").as_bytes(), log))?;
        let failed = verdict(cell, Findings::fault(judge.explain(failure.cause)));
        verdicts[blamed] = Verdict { details: failure.log, log: Some(log), ..failed };
        Ok(verdicts)
    }

    fn keep_log(
        &self,
        cell: &Cell,
        write: impl FnOnce(&mut std::fs::File) -> std::io::Result<u64>,
    ) -> Result<PathBuf> {
        let package = self.site.current.get(cell.row).map_or("all", |subject| subject.name());
        let name = format!("{}-{}-{}-", self.site.format, package.replace('/', "_"), cell.scenario);
        fs_err::create_dir_all(&self.logs)?;
        let (mut file, path) =
            tempfile::Builder::new().prefix(&name).suffix(".log").tempfile_in(&self.logs)?.keep()?;
        write(&mut file)?;
        Ok(path)
    }
}

fn blocked(cell: &Cell) -> Verdict {
    verdict(cell, Findings::not_run(Verdict::BLOCKED))
}

pub fn verdict(cell: &Cell, findings: Findings) -> Verdict {
    let outcome = findings.outcome();
    let Findings { mut faults, warnings, not_run } = findings;
    let cause = match faults.len() {
        0 => not_run,
        1 => faults.pop(),
        count => Some(format!("{} (and {} more)", faults[0], count - 1)),
    };
    faults.truncate(DETAILS_LIMIT);
    let (scenario, check) = (cell.scenario, cell.check.clone());
    Verdict { scenario, check, outcome, cause, details: faults, warnings, log: None, milliseconds: 0 }
}
