//! Keeps a job from running if an earlier run, or another format of this one, has done the same.

use anyhow::Result;
use formats::model::{Format, Hook};
use itertools::Itertools;
use sandbox::cache::Key;
use sandbox::engine::Root;
use sandbox::{SetupError, StepResult};

use super::Runner;
use super::execute::StepResults;
use crate::Scenario;
use crate::packages::TestPackage;
use crate::roots::LocalRepo;
use crate::scenarios::{Purpose, TestStep};

impl Runner<'_> {
    /// Also says whether the results are those of an earlier run.
    pub(super) fn reuse_or_execute(&self, root: &Root) -> Result<(StepResults, bool)> {
        let (cache, key) = (&self.env.sandbox.cache, self.inputs_key(root));
        if let Some(results) = key.as_ref().filter(|_| !self.context.fresh).and_then(|key| cache.load(key)) {
            return Ok((results, true));
        }
        let results = self.execute(root)?;
        match key {
            Some(key) if results.iter().flatten().all(StepResult::is_reproducible) => {
                cache.store(&key, "test results", &results)?
            }
            Some(key) => cache.forget(&key),
            None => {}
        }
        Ok((results, false))
    }

    /// All that the job's results depend on. There is none for the host, the network or a GPU.
    fn inputs_key(&self, root: &Root) -> Option<Key> {
        let (env, job) = (self.env, &self.job);
        if env.sandbox.is_host() || self.context.has_gpu || job.tests.iter().any(|test| test.network) {
            return None;
        }
        // Packages that are only offered count by what the resolver sees of them, except in an upgrade.
        let is_upgrade = job.needs.installs.iter().any(|install| install.repo == LocalRepo::Previous);
        let offered = env.current.iter().chain(env.previous.iter().filter(|_| is_upgrade)).map(|package| {
            let is_used = is_upgrade || job.needs.installs.iter().any(|install| install.closure.has(package));
            (
                is_used.then_some(&package.sha256),
                package.name(),
                &package.metadata.version,
                &package.metadata.relations,
            )
        });
        let base = env.externals.base.map(|base| &base.given.provides);
        let session = env.sandbox.key_of_session(root, &self.steps(&job.tests));
        Some(Key::of((session, offered.collect_vec(), base, &job.fixtures)))
    }

    /// Equal for jobs that build the same consumers against the same files, beside the same system packages.
    pub(super) fn consumers_key(&self) -> Result<Option<Key>> {
        let packages =
            self.job.needs.installs.iter().flat_map(|install| install.closure.iter()).collect_vec();
        let has_script = |package: &TestPackage| {
            [Hook::PostInstall, Hook::PostTransaction]
                .iter()
                .any(|hook| package.metadata.scripts.contains_key(hook))
        };
        // rocpack gives its DEBs a script that keeps ROCm's links. If it does more, the RPM has a script too.
        let is_own_deb =
            |package: &TestPackage| package.format == Format::Deb && package.released_with(package.name());
        let is_comparable = self.job.purpose == Purpose::Consumers
            && !self.env.sandbox.is_host()
            && (self.env.externals.repos.is_empty() || !self.env.format.is_native())
            && !packages.iter().any(|package| has_script(package) && !is_own_deb(package));
        if !is_comparable {
            return Ok(None);
        }
        let root = match self.env.root_without_rpm(&self.job.needs) {
            Err(error) if error.is::<SetupError>() => return Ok(None),
            root => root?,
        };
        let contents = packages.iter().map(|package| &package.content_digest).sorted().collect_vec();
        let steps = self.consumer_tests().map(|(_, test)| &test.step).collect_vec();
        Ok(Some(Key::of((root.key(), contents, steps))))
    }

    /// The tests beyond the installation, each with its position.
    pub(super) fn consumer_tests(&self) -> impl Iterator<Item = (usize, &TestStep)> {
        self.job.tests.iter().enumerate().filter(|(_, test)| test.cell.scenario != Scenario::Install)
    }
}
