//! Repeats an archive's failures at the prefix that it was built for.

use anyhow::Result;
use formats::index::Outcome;
use itertools::Itertools;
use sandbox::StepResult;

use super::Runner;
use crate::{Scenario, Verdict};

impl Runner<'_> {
    /// An archive that works where it was built for may be fine, so what fails only elsewhere is a warning.
    /// Its files and run paths are the packager's work, and must hold anywhere.
    pub(super) fn repeat_unmoved(&self, verdicts: &mut [Verdict]) -> Result<()> {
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
}
