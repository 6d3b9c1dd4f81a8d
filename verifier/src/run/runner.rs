//! Runs one job, and turns the result of each of its steps into a verdict.

use std::path::PathBuf;

use anyhow::Result;
use formats::index::Outcome;
use itertools::Itertools;
use regex::regex;
use sandbox::engine::EngineKind;
use sandbox::{SetupError, StepResult};

use super::RunContext;
use crate::Verdict;
use crate::assertions::{Assertion, Findings};
use crate::report::{Obstacle, Skip};
use crate::roots::{Environment, Requirements};
use crate::scenarios::{Cell, Job, RowId, TestStep};

pub struct Runner<'a> {
    pub env: &'a Environment<'a>,
    pub job: Job,
    pub context: &'a RunContext<'a>,
}

impl Runner<'_> {
    /// A verdict on each test.
    pub fn run(&self) -> Result<Vec<Verdict>> {
        let mut verdicts = self.run_once()?;
        self.repeat_unmoved(&mut verdicts)?;
        Ok(verdicts)
    }

    pub(super) fn run_once(&self) -> Result<Vec<Verdict>> {
        let root = match self.env.root_for(&self.job.needs) {
            Ok(root) => root,
            Err(error) => return self.setup_failed(error.downcast()?),
        };
        let (results, reused) = self.reuse_or_execute(&root)?;
        let verdict = |(test, result): (&TestStep, Option<StepResult>)| {
            let verdict = result.map_or(Ok(blocked(test)), |result| self.verdict(test, &result))?;
            Ok(Verdict { reused, ..verdict })
        };
        self.job.tests.iter().zip(results).map(verdict).collect()
    }

    fn verdict(&self, test: &TestStep, result: &StepResult) -> Result<Verdict> {
        let findings = self.needs_other_users(result).unwrap_or_else(|| test.assertion.evaluate(result));
        let mut verdict = test.cell.verdict(findings);
        verdict.milliseconds = result.time.as_millis() as u64;
        let (step, outcome) = (test.step.words.iter().take(2).join(" "), verdict.outcome);
        let said = format!("{} {step}: {outcome:?} in {} ms", self.env.format, verdict.milliseconds);
        self.env.externals.observer.detail(&said);
        if outcome == Outcome::Failed
            || matches!(verdict.obstacle, Some(Obstacle::PreviousRelease | Obstacle::Setup))
        {
            if result.status != 0 {
                verdict.details = result.log_tail();
            }
            verdict.log = Some(self.keep_log(&test.cell, &result.log)?);
        }
        Ok(verdict)
    }

    /// bubblewrap has one user, so a script that checks an owner or changes its user fails through no fault of its own.
    fn needs_other_users(&self, result: &StepResult) -> Option<Findings> {
        let cause =
            (result.status != 0 && self.env.sandbox.kind == EngineKind::Bwrap).then(|| result.cause())?;
        regex!(r"not owned by|cannot set (user|group) id|\bset(res)?[ug]id\b.*Invalid argument")
            .is_match(&cause)
            .then(|| {
                let reason =
                    format!("a script needs more than one user, which takes --engine podman: {cause}");
                Findings::skipped(Skip::because(Obstacle::Setup, reason))
            })
    }

    /// Blames the installation whose dependencies cannot be met, or else the scenario that wanted more than those.
    fn setup_failed(&self, error: SetupError) -> Result<Vec<Verdict>> {
        let (tests, installs) = (&self.job.tests, &self.job.needs.installs);
        let fails = |count: &usize| {
            let needs = Requirements { installs: installs[..*count].to_vec(), ..Requirements::default() };
            // The whole of a plain job is known to fail.
            *count == installs.len() && !self.job.is_for_another_scenario()
                || self.env.root_for(&needs).is_err()
        };
        let blamed = (1..=installs.len()).find(fails).map_or(tests.len() - 1, |count| {
            let mut installing =
                tests.iter().positions(|test| matches!(test.assertion, Assertion::Install { .. }));
            installing.nth(count - 1).unwrap_or_default()
        });
        let TestStep { cell, assertion, .. } = &tests[blamed];
        let findings = match error.is_unresolvable {
            true => assertion.failure(error.cause),
            false => Findings::skipped(Skip::because(
                Obstacle::Setup,
                format!("a tool or a dependency does not install: {}", error.cause),
            )),
        };
        let log = self.keep_log(cell, &error.log.join("\n"))?;
        let mut verdicts: Vec<_> = tests.iter().map(blocked).collect();
        verdicts[blamed] = Verdict { details: error.log, log: Some(log), ..cell.verdict(findings) };
        Ok(verdicts)
    }

    fn keep_log(&self, cell: &Cell, log: &str) -> Result<PathBuf> {
        let package = match cell.about {
            RowId::Package(index) => self.env.current[index].name(),
            RowId::AllTogether(_) => "all",
        };
        let name = format!("{}-{}-{}-", self.env.format, package.replace('/', "_"), cell.scenario);
        let folder = self.context.log_folder()?;
        let (_, path) = tempfile::Builder::new().prefix(&name).suffix(".log").tempfile_in(folder)?.keep()?;
        fs_err::write(&path, log)?;
        Ok(path)
    }
}

fn blocked(test: &TestStep) -> Verdict {
    test.cell.verdict(Findings::skipped(Skip::new(Verdict::BLOCKED)))
}
