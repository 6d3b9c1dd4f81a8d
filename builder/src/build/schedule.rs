//! Runs projects side by side, each once those that it comes after are staged.

use std::sync::OnceLock;

use anyhow::Result;
use rocpack_core::error::{Refusal, UNFORESEEN, diagnostics, failed};

use super::shared::Shared;
use super::{Report, pipeline};

/// A failure stops the projects that come after it, and no others.
pub fn run_all(shared: &Shared<'_>) -> Result<Vec<Report>> {
    let projects = &shared.workspace.projects;
    let results: Vec<OnceLock<Result<Option<Report>>>> = projects.iter().map(|_| OnceLock::new()).collect();
    let run = |position: usize| {
        let earlier =
            projects[position].upstream.iter().map(|&at| results[at].wait().as_ref().ok()?.as_ref());
        match (shared.request.goal_of(projects, position), earlier.collect::<Option<Vec<_>>>()) {
            (Some(goal), Some(upstream)) => pipeline::run(shared, position, goal, &upstream).map(Some),
            _ => Ok(None),
        }
    };
    std::thread::scope(|scope| {
        for (position, result) in results.iter().enumerate() {
            scope.spawn(move || {
                // Those who wait for a result get one even after a panic.
                let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(position)));
                result.get_or_init(|| {
                    outcome.unwrap_or_else(|_| Err(failed("internal error", UNFORESEEN).into()))
                });
            });
        }
    });
    let (mut reports, mut errors) = (vec![], vec![]);
    for result in results.into_iter().filter_map(OnceLock::into_inner) {
        result.map_or_else(|error| errors.push(error), |report| reports.extend(report));
    }
    match errors.len() {
        0 => Ok(reports),
        1 => Err(errors.remove(0)),
        _ => Err(Refusal::Blocked(errors.iter().flat_map(diagnostics).collect()).into()),
    }
}
