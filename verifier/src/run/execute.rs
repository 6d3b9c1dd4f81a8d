//! Runs the steps of one job in a sandbox.

use anyhow::Result;
use itertools::Itertools;
use sandbox::engine::{Access, Root};
use sandbox::{Role, Session, Step, StepResult};

use super::Runner;
use crate::roots::{Requirements, stand_in};
use crate::scenarios::TestStep;

/// For each test what its step did, or nothing if a required step before it failed.
pub type StepResults = Vec<Option<StepResult>>;

impl Runner<'_> {
    pub(super) fn execute(&self, root: &Root) -> Result<StepResults> {
        let (tests, sandbox) = (&self.job.tests[..], self.env.sandbox);
        let scenarios = tests.iter().map(|test| test.cell.scenario).unique().join(", ");
        let packages = self.job.needs.installs.last().map(|install| install.wanted.describe());
        let what = format!(
            "{} ({}): {scenarios}",
            packages.unwrap_or_else(|| self.env.current.describe()),
            self.env.format
        );
        self.env.externals.observer.step("Testing", &format!("{} {what}", self.context.progress()));

        let Some(online_from) = tests.iter().position(|test| test.network).filter(|_| !sandbox.is_host())
        else {
            return self.run_session(tests, root, None);
        };
        // The packages' own scripts do not get the network that a check has asked for.
        let (offline, online) = tests.split_at(online_from);
        let scratch = sandbox.cache.scratch()?;
        let installed = root.after(scratch.unique_key()?);
        let results = self.run_session(offline, root, Some(&installed)).and_then(|mut results| {
            if sandbox.engine.has(&installed) {
                results.extend(self.run_session(online, &installed, None)?);
            }
            results.resize(tests.len(), None);
            Ok(results)
        });
        sandbox.engine.discard(&installed);
        results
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

    /// The steps of `tests`, with those that come before and after them.
    pub(super) fn steps(&self, tests: &[TestStep]) -> Vec<Step> {
        let mut steps =
            self.preparation().into_iter().chain(tests.iter().map(|test| test.step.clone())).collect_vec();
        if self.env.sandbox.is_host() {
            let remove_packages = self.env.manager().map(|manager| manager.step("remove"));
            let remove_files = Step::new(["archive", "remove"]).args(&self.job.temporary_files);
            steps.extend(
                remove_packages.into_iter().chain([remove_files]).map(|step| step.role(Role::Cleanup)),
            );
        }
        steps
    }

    /// The host is not thrown away, so it notes what to remove afterwards, and is never disguised.
    fn preparation(&self) -> Option<Step> {
        match self.env.sandbox.is_host() {
            true => self.env.manager().map(|manager| manager.step("mark")),
            false => self.env.is_stand_in().then(|| stand_in::impersonate(self.env.distro)),
        }
    }

    fn session(&self, tests: &[TestStep]) -> Result<Session<'_>> {
        let packages = self.job.needs.installs.iter().flat_map(|install| install.closure.iter());
        let size: u64 = packages.flat_map(|package| &package.members).map(|member| member.size).sum();
        let access = Access {
            mounts: self.env.mounts()?,
            network: tests.iter().any(|test| test.network),
            gpu: self.context.has_gpu,
            bulky: !sandbox::fits_in_memory(size),
        };
        let session = Session::new(self.env.sandbox, &self.steps(tests), access)?;
        self.job.fixtures.iter().try_for_each(|(path, file)| session.add_fixture(path, file))?;
        Ok(session)
    }

    fn run_session(&self, tests: &[TestStep], root: &Root, keep_as: Option<&Root>) -> Result<StepResults> {
        let mut results = self.session(tests)?.run(root, keep_as)?;
        let preparation = self.preparation().and_then(|_| results.remove(0));
        results.truncate(tests.len());
        // A sandbox that did not start shows in the first step.
        if let Some(first @ None) = results.first_mut() {
            *first = preparation;
        }
        Ok(results)
    }
}
