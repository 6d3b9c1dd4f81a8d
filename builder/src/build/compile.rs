//! The build step. The build tool decides what is out of date; this learns whether anything was.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use rocpack_core::process;

use super::digest::Digest;
use super::job::Job;
use super::snapshot::Snapshot;
use super::{Step, snapshot};
use crate::manifest::Generator;

/// Stands for the end of a compilation until it is known, in case this process is killed.
const LONGEST_BUILD: Duration = Duration::from_hours(24);
/// File times come from a clock that runs up to one tick of the kernel behind ours.
const FILE_CLOCK_LAG: Duration = Duration::from_millis(20);

impl Job<'_> {
    pub fn compile(&mut self) -> Result<()> {
        let pending = self.pending_jobs();
        if pending == Some(0) && !self.dashboard_awaits_build() {
            return Ok(());
        }
        let slots = self.shared.slots.take(pending.unwrap_or(usize::MAX));
        let before = self.outputs();
        self.state.generation += 1;
        self.state.compiled_at = Some(SystemTime::now() + LONGEST_BUILD);
        self.begin(Step::Build)?;
        let mut command = self.command(&self.tools.cmake);
        command.args(["--build", ".", "--parallel", &slots.count.to_string()]);
        let outcome = self.execute(Step::Build, &mut command);
        drop(slots);

        self.state.compiled_at = Some(SystemTime::now());
        // Otherwise an edit just after the build would look older than it, and cost a new build folder.
        std::thread::sleep(FILE_CLOCK_LAG);
        // The build tool may have run CMake again.
        self.read_cache();
        // Some builds write among their sources.
        self.state.sources = Snapshot::of_sources(self.project.origin.folder(), &self.state.sources)?;
        if outcome.is_ok() && self.outputs() == before {
            self.state.generation -= 1;
        }
        self.save().and(outcome)
    }

    /// How many commands are to be run, where the build tool can tell.
    fn pending_jobs(&self) -> Option<usize> {
        let ninja =
            self.cache.get("CMAKE_MAKE_PROGRAM").filter(|_| self.tools.generator == Generator::Ninja)?;
        let listing = process::output(self.command(ninja).arg("-n").env("NINJA_STATUS", "job ")).ok()?;
        let listing = String::from_utf8_lossy(&listing);
        // Ninja cannot see past a new run of CMake.
        (!listing.contains("Re-running CMake"))
            .then(|| listing.lines().filter(|line| line.starts_with("job ")).count())
    }

    /// A digest of the build folder, less the bookkeeping of CMake, ctest and Ninja.
    fn outputs(&self) -> Digest {
        snapshot::stamps(&self.project.folders.build(), |entry| {
            ["CMakeFiles", "Testing", ".ninja_log", ".ninja_deps"]
                .iter()
                .any(|name| entry.file_name() == *name)
        })
    }

    /// Changes whenever the tests or the stage may come out differently.
    pub fn compiled(&self) -> Digest {
        Digest::of(&(self.state.configured, self.state.sources.digest(), self.state.generation))
    }
}
