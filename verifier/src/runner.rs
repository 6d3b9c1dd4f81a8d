//! Runs one job in its sandbox, and evaluates each of its tests.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::index::Outcome;
use itertools::Itertools;
use rocpack_core::process;
use sandbox::engine::{Access, Root};
use sandbox::{Role, Session, SetupError, Step, StepResult};

use super::assertions::{Assertion, Findings};
use super::roots::{Environment, Requirements};
use super::scenarios::{Cell, Job, RowId, TestStep};
use super::{Scenario, Verdict};

/// Up to this many installed bytes, a sandbox may keep its changes in memory.
const IN_MEMORY_LIMIT: u64 = 256 << 20;

pub struct Runner<'a> {
    pub env: &'a Environment<'a>,
    pub job: Job,
    pub has_gpu: bool,
    /// Where the logs of failures are kept.
    pub logs: &'a Path,
}

impl Runner<'_> {
    /// A verdict on each test.
    pub fn run(&self) -> Result<Vec<Verdict>> {
        let mut verdicts = self.run_once()?;
        self.repeat_unmoved(&mut verdicts)?;
        Ok(verdicts)
    }

    /// An archive that works where it was built for may be fine, so what fails only elsewhere is a warning.
    /// Its files and run paths are the packager's work, and must hold anywhere.
    fn repeat_unmoved(&self, verdicts: &mut [Verdict]) -> Result<()> {
        let may_pass = |verdict: &Verdict| {
            let timed_out =
                verdict.cause.as_ref().is_some_and(|cause| cause.starts_with(StepResult::TIMED_OUT));
            let must_move = matches!(verdict.scenario, Scenario::Install | Scenario::Files | Scenario::Loads);
            verdict.outcome == Outcome::Failed && !must_move && !timed_out
        };
        let cells = || self.job.tests.iter().map(|test| &test.cell);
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
        // Both jobs have the same tests for a cell, in the same order.
        let repeated = runner.job.tests.iter().map(|test| &test.cell).zip(runner.run_once()?);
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
        let root = match self.env.root_for(&self.job.needs) {
            Ok(root) => root,
            Err(error) => return self.setup_failed(error.downcast()?),
        };
        let (tests, sandbox) = (&self.job.tests[..], self.env.sandbox);
        let Some(online_from) = tests.iter().position(|test| test.network).filter(|_| !sandbox.is_host())
        else {
            return self.run_tests(tests, &root, None);
        };
        // The packages' own scripts do not get the network that a check has asked for.
        let (offline, online) = tests.split_at(online_from);
        let scratch = sandbox.cache.scratch()?;
        let installed = root.after(scratch.unique_key()?);
        let verdicts = self.run_tests(offline, &root, Some(&installed)).and_then(|mut verdicts| {
            if sandbox.engine.has(&installed) {
                verdicts.extend(self.run_tests(online, &installed, None)?);
            } else {
                verdicts.extend(online.iter().map(blocked));
            }
            Ok(verdicts)
        });
        sandbox.engine.discard(&installed);
        verdicts
    }

    /// Repeats the job up to test `failed`, and leaves the user in its sandbox.
    pub fn open_shell(&self, failed: usize) -> Result<()> {
        let (root, tests) = match self.env.root_for(&self.job.needs) {
            Ok(root) => (root, &self.job.tests[..=failed]),
            Err(_) => (self.env.root_for(&Requirements::default())?, &[][..]),
        };
        // The replay includes the packages' own scripts, which never get the network.
        let tests: Vec<_> = tests.iter().map(|test| TestStep { network: false, ..test.clone() }).collect();
        self.session(&tests)?.open_shell(&root)
    }

    /// The steps before and after the tests, which on the host take away again what those install.
    fn housekeeping(&self) -> (Option<Step>, Vec<Step>) {
        if !self.env.sandbox.is_host() {
            return (None, vec![]);
        }
        let managed = |verb| self.env.manager().map(|manager| manager.step(verb));
        let cleanup = managed("remove")
            .into_iter()
            .chain([Step::new(["archive", "remove"]).args(&self.job.temporary_files)]);
        (managed("mark"), cleanup.map(|step| step.role(Role::Cleanup)).collect())
    }

    fn session(&self, tests: &[TestStep]) -> Result<Session<'_>> {
        let (before, after) = self.housekeeping();
        let steps =
            itertools::chain!(before, tests.iter().map(|test| test.step.clone()), after).collect_vec();
        let packages = self.job.needs.installs.iter().flat_map(|install| install.closure.iter());
        let size: u64 = packages.flat_map(|package| &package.members).map(|member| member.size).sum();
        let access = Access {
            mounts: self.env.mounts(),
            network: tests.iter().any(|test| test.network),
            gpu: self.has_gpu,
            bulky: size > IN_MEMORY_LIMIT,
        };
        let session = Session::new(self.env.sandbox, &steps, access)?;
        for (path, file) in self.job.fixtures_of.iter().flat_map(|package| &package.checks.fixtures) {
            session.add_fixture(path, file)?;
        }
        Ok(session)
    }

    fn run_tests(&self, tests: &[TestStep], root: &Root, keep_as: Option<&Root>) -> Result<Vec<Verdict>> {
        let (session, (before, _)) = (self.session(tests)?, self.housekeeping());
        let answers = session.run(root, keep_as)?.into_iter().skip(before.iter().len());
        let assertion = |(test, answer): (&TestStep, Option<StepResult>)| match answer {
            Some(result) => self.verdict(test, &result),
            None => Ok(blocked(test)),
        };
        tests.iter().zip(answers).map(assertion).collect()
    }

    fn verdict(&self, test: &TestStep, result: &StepResult) -> Result<Verdict> {
        let mut verdict = test.cell.verdict(test.assertion.evaluate(result));
        verdict.milliseconds = result.time.as_millis() as u64;
        let (step, outcome) = (test.step.words.iter().take(2).join(" "), verdict.outcome);
        let said = format!("{} {step}: {outcome:?} in {} ms", self.env.format, verdict.milliseconds);
        self.env.externals.observer.detail(&said);
        if outcome == Outcome::Failed {
            if result.status != 0 {
                verdict.details = process::log_tail(&result.log)?;
            }
            verdict.log = Some(self.keep_log(&test.cell, fs_err::File::open(&result.log)?)?);
        }
        Ok(verdict)
    }

    /// Blames the step that installs, or for a job with needs of its own, the scenario that has them.
    fn setup_failed(&self, failure: SetupError) -> Result<Vec<Verdict>> {
        let tests = &self.job.tests;
        let installs = tests.iter().position(|test| matches!(test.assertion, Assertion::Install { .. }));
        let packages_alone =
            Requirements { installs: self.job.needs.installs.clone(), ..Requirements::default() };
        let is_own_need = self.job.is_for_another_scenario() && self.env.root_for(&packages_alone).is_ok();
        let blamed = if is_own_need { tests.len() - 1 } else { installs.unwrap_or_default() };
        let mut verdicts: Vec<_> = tests.iter().map(blocked).collect();
        let TestStep { cell, assertion, .. } = &tests[blamed];
        let log = self.keep_log(cell, failure.log.join("\n").as_bytes())?;
        let failed = cell.verdict(Findings::fault(assertion.explain(failure.cause)));
        verdicts[blamed] = Verdict { details: failure.log, log: Some(log), ..failed };
        Ok(verdicts)
    }

    fn keep_log(&self, cell: &Cell, mut log: impl Read) -> Result<PathBuf> {
        let package = match cell.about {
            RowId::Package(index) => self.env.current[index].name(),
            RowId::AllTogether(_) => "all",
        };
        let name = format!("{}-{}-{}-", self.env.format, package.replace('/', "_"), cell.scenario);
        fs_err::create_dir_all(self.logs)?;
        let (mut file, path) =
            tempfile::Builder::new().prefix(&name).suffix(".log").tempfile_in(self.logs)?.keep()?;
        std::io::copy(&mut log, &mut file)?;
        Ok(path)
    }
}

fn blocked(test: &TestStep) -> Verdict {
    test.cell.verdict(Findings::not_run(Verdict::BLOCKED))
}
