//! Runs projects side by side, each once those that it comes after are staged, under one job limit.

use std::sync::{Condvar, Mutex, OnceLock};

use anyhow::Result;

use super::job::{self, Report};
use super::shared::Shared;
use crate::error::{Refusal, UNFORESEEN, diagnostics, failed};

const POISON: &str = "nothing panics under this lock";

/// A failure stops the projects that come after it, and no others.
pub fn run_all(shared: &Shared<'_>) -> Result<Vec<Report>> {
    let projects = &shared.workspace.projects;
    let results: Vec<OnceLock<Result<Option<Report>>>> = projects.iter().map(|_| OnceLock::new()).collect();
    let run = |position: usize| {
        let earlier =
            projects[position].upstream.iter().map(|&at| results[at].wait().as_ref().ok()?.as_ref());
        match (shared.goal(position), earlier.collect::<Option<Vec<_>>>()) {
            (Some(goal), Some(upstream)) => job::run(shared, position, goal, &upstream).map(Some),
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

/// The job limit. A step holds as many slots as it can keep busy.
pub struct Slots {
    total: usize,
    free: Mutex<usize>,
    freed: Condvar,
    /// Held while waiting, so that small steps cannot starve a large one.
    queue: Mutex<()>,
}

pub struct Held<'a> {
    slots: &'a Slots,
    pub count: usize,
}

impl Slots {
    pub fn new(total: usize) -> Self {
        Self { total, free: Mutex::new(total), freed: Condvar::new(), queue: Mutex::new(()) }
    }

    /// Waits for nearly all that is `wanted`: a build tool cannot be given more once it runs, so a long
    /// compilation that started on a small share would end later than one that waited.
    pub fn take(&self, wanted: usize) -> Held<'_> {
        let wanted = wanted.clamp(1, self.total);
        let _turn = self.queue.lock().expect(POISON);
        let free = self.free.lock().expect(POISON);
        let mut free = self.freed.wait_while(free, |free| *free < wanted - wanted / 8).expect(POISON);
        let count = wanted.min(*free);
        *free -= count;
        Held { slots: self, count }
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        *self.slots.free.lock().expect(POISON) += self.count;
        self.slots.freed.notify_all();
    }
}
