//! The checks that users write. Each has a sandbox to itself, since it chooses what else is installed.

use std::path::Path;
use std::time::Duration;

use formats::model::{CacheValue, Check, Checks, CmakeProject, Format};
use sandbox::Step;

use super::builder::{JobBuilder, JobPlanner};
use super::usage::find_package;
use super::{Job, Purpose, RowId, TestStep};
use crate::Scenario;
use crate::assertions::Assertion;
use crate::packages::{Packages, TestPackage};

const PREFIX: &str = "${prefix}";

impl JobPlanner<'_> {
    pub fn check_jobs(self, for_all: &Checks) -> Vec<Job> {
        let mut jobs = Vec::new();
        for package in self.env.current.iter() {
            let (row, checks) = (self.env.row_of(package), &package.checks);
            let alone = Packages::new(vec![package.clone()]);
            jobs.extend(checks.longer.iter().map(|check| self.check_job(row, &alone, checks, check)));
        }
        for (row, all) in self.sets() {
            jobs.extend(for_all.longer.iter().map(|check| self.check_job(row, &all, for_all, check)));
            let mut builder = self.with_installed_as(row, &all);
            builder.job.purpose = Purpose::Check;
            builder.row(row).scenario(Scenario::Smoke).smoke_commands(all.main(), &for_all.smoke);
            jobs.extend(Some(builder.job).filter(Job::has_purpose));
        }
        jobs
    }

    /// `check` is one of `checks`, which has its fixtures.
    fn check_job(self, row: RowId, installed: &Packages, checks: &Checks, check: &Check) -> Job {
        let (package, mut wanted, mut packages) = (installed.main(), installed.to_vec(), vec![]);
        for needed in &check.packages {
            // An archive holds its whole project already.
            let is_in_archive =
                package.format.is_archive() && package.released_with(needed.name_in(Format::Deb));
            let of_system = needed.name_in(self.env.system.native_format().unwrap_or(Format::Deb));
            match self.env.current.named(needed.name_in(self.env.format)) {
                Some(sibling) => wanted.push(sibling.clone()),
                None if is_in_archive => {}
                None => packages.push(of_system.to_owned()),
            }
        }
        let mut builder = self.with_installed_as(row, &Packages::new(wanted));
        builder.row(row).scenario(Scenario::Checks).cell.check = Some(check.name.clone());
        builder.job.needs.tools = check.build_tools
            || check.cmake.is_some()
            || check.find_package.is_some()
            || check.module.is_some();
        builder.job.needs.packages = packages;
        (builder.job.purpose, builder.job.fixtures) = (Purpose::Check, checks.fixtures.clone());
        builder.job.needs.pip = check.pip.iter().map(|entry| builder.requirement(entry)).collect();
        builder.run_check(package, check);
        builder.job
    }
}

impl JobBuilder<'_> {
    fn run_check(&mut self, package: &TestPackage, check: &Check) {
        let prefix = self.prefix(package);
        let module = check.module.as_deref().unwrap_or_default();
        let environment =
            check.env.iter().map(|(name, value)| format!("{name}={}", value.replace(PREFIX, &prefix)));
        let limit = check.timeout.map(|seconds| Duration::from_secs(seconds.get().into()));
        let frame = Step { limit, ..Step::new(["check", &prefix, module]).args(environment).args(["--"]) };
        let consumer = check.find_package.as_ref().map(|find| find_package(&prefix, find));
        let project = check.cmake.as_ref().map(|cmake| self.cmake_project(package, cmake, check.gpu));
        let commands = if check.gpu && !self.has_gpu {
            Some(Step::needs_hardware("it needs a GPU"))
        } else {
            (!check.run.is_empty()).then(|| Step::new(["run"]).args(&check.run))
        };
        for part in [consumer, project, commands].into_iter().flatten() {
            let (cell, step) = (self.cell.clone(), frame.clone().args(part.words));
            self.job.tests.push(TestStep {
                cell,
                step,
                assertion: Assertion::Status,
                network: check.network,
            });
        }
    }

    fn cmake_project(&self, package: &TestPackage, cmake: &CmakeProject, needs_gpu: bool) -> Step {
        let prefix = self.prefix(package);
        let parent = if self.job.fixtures.keys().any(|path| path.below(&cmake.source).is_some()) {
            "."
        } else {
            &prefix
        };
        let option = |(name, value): (_, &CacheValue)| {
            format!("-D{name}={}", value.to_string().replace(PREFIX, &prefix))
        };
        let step = self.ctest(package, &prefix, &format!("{parent}/{}", cmake.source), needs_gpu);
        step.args(cmake.options.iter().map(option)).args(["--"]).args(without_empty_filters(&cmake.ctest))
    }

    /// pip runs before the package is installed, so `-r FILE` is replaced by the text of the file.
    fn requirement(&self, entry: &str) -> String {
        let file = ["-r ", "--requirement="].iter().find_map(|option| entry.strip_prefix(option));
        let Some(path) = file else { return entry.to_owned() };
        let path = path.trim().trim_start_matches(PREFIX).trim_start_matches('/');
        let fixture = self.job.fixtures.get(path).and_then(|file| String::from_utf8(file.bytes().ok()?).ok());
        let mut shipped = self.installed.iter().flat_map(|package| &package.requirements);
        let shipped =
            shipped.find(|(file, _)| Path::new(file.as_str()).ends_with(path)).map(|(_, text)| text.clone());
        fixture.or(shipped).unwrap_or_else(|| entry.to_owned())
    }
}

/// To ctest an empty pattern matches every test, and to a manifest it is no filter.
fn without_empty_filters(arguments: &[String]) -> impl Iterator<Item = &String> {
    let is_empty = |at: usize| arguments.get(at).is_some_and(String::is_empty);
    arguments
        .iter()
        .enumerate()
        .filter(move |(at, _)| !is_empty(*at) && !is_empty(at + 1))
        .map(|(_, word)| word)
}
