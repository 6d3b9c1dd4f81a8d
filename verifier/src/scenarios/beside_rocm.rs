//! A DEB or RPM on a machine whose `/opt/rocm` is made of links, which must outlive the package.

use sandbox::Step;

use super::builder::JobPlanner;
use super::{Job, RowId};
use crate::Scenario;
use crate::packages::{Packages, TestPackage};
use crate::roots::LocalRepo;

const ROCM: &str = "/opt/rocm";

impl JobPlanner<'_> {
    pub fn beside_rocm(self, row: RowId, all: &Packages) -> Option<Job> {
        let is_inside = all.iter().any(|package| package.prefix.to_string() == ROCM);
        // Few packages from other tools pass, and their users did not ask.
        let is_wanted = self.env.externals.asks_beside_rocm || all.iter().all(|package| package.is_indexed());
        // It rearranges /opt/rocm, which only a throwaway root can bear.
        if !is_inside || !is_wanted || self.env.sandbox.is_host() {
            return None;
        }
        let mut builder = self.builder(row, Scenario::BesideRocm);
        builder.require(builder.manager("mark"));
        builder.require(Step::new(["rocm-links", "make"]));
        let is_older = |old: &TestPackage| {
            let new = all.named(old.name());
            new.is_some_and(|new| old.metadata.version.compare(&new.metadata.version, new.format).is_lt())
        };
        let old = self.env.previous.only(|old| old.is_indexed() && is_older(old)).compatible();
        if !old.is_empty() {
            builder.install(LocalRepo::Previous, &old);
        }
        builder.install(LocalRepo::Current, all);
        builder.require(Step::new(["rocm-links", "check", "installing"]));
        builder.require(builder.manager("remove"));
        builder.test(Step::new(["rocm-links", "check", "removing"]));
        Some(builder.job)
    }
}
