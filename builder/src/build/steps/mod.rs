//! The steps of a project, and the checks between them. Each step first asks whether it is still current.

pub mod compile;
pub mod configure;
pub mod coverage;
pub mod dashboard;
pub mod expectations;
pub mod foreign;
mod leftovers;
mod own_folders;
pub mod sanitizers;
pub mod stage;
pub mod test;

use anyhow::Result;

use super::Step;
use super::rerun::State;
use super::runner::Runner;

/// A step that is skipped still fails for what it was refused, unless that is waived.
fn skip(runner: &Runner<'_>, step: Step, state: &State) -> Result<()> {
    runner.judge(state.steps[&step].refusals.clone())
}
