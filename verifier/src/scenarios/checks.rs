//! A manifest's longer checks. Each has a sandbox to itself, since it chooses what else is installed.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use formats::model::{CacheValue, Check, CmakeProject, Format};
use sandbox::Step;

use super::builder::{JobBuilder, JobPlanner};
use super::usage::find_package;
use super::{Job, TestStep};
use crate::Scenario;
use crate::assertions::Assertion;
use crate::packages::TestPackage;

const PREFIX: &str = "${prefix}";

impl JobPlanner<'_> {
    pub fn check_jobs(self, package: &Arc<TestPackage>) -> Vec<Job> {
        package.checks.longer.iter().map(|check| self.check_job(package, check)).collect()
    }

    fn check_job(self, package: &Arc<TestPackage>, check: &Check) -> Job {
        let (mut wanted, mut packages) = (vec![package.clone()], vec![]);
        for needed in &check.packages {
            // An archive holds its whole project already.
            let is_in_archive =
                !package.format.is_native() && package.released_with(needed.name_in(Format::Deb));
            let of_system = needed.name_in(self.env.origin.native_format().unwrap_or(Format::Deb));
            match self.env.current.named(needed.name_in(self.env.format)) {
                Some(sibling) => wanted.push(sibling.clone()),
                None if is_in_archive => {}
                None => packages.push(of_system.to_owned()),
            }
        }
        let mut builder = self.with_installed(&wanted.into_iter().collect());
        builder.about(package).scenario(Scenario::Checks).cell.check = Some(check.name.clone());
        builder.job.needs.tools = check.build_tools
            || check.cmake.is_some()
            || check.find_package.is_some()
            || check.module.is_some();
        builder.job.needs.packages = packages;
        builder.job.needs.pip = check.pip.iter().map(|entry| builder.requirement(package, entry)).collect();
        builder.job.fixtures_of = Some(package.clone());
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
            Some(Step::not_run("it needs a GPU"))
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
        let parent = if package.checks.has_fixtures_in(&cmake.source) { "." } else { &prefix };
        let option = |(name, value): (_, &CacheValue)| {
            format!("-D{name}={}", value.to_string().replace(PREFIX, &prefix))
        };
        let step = self.ctest(package, &prefix, &format!("{parent}/{}", cmake.source), needs_gpu);
        step.args(cmake.options.iter().map(option)).args(["--"]).args(without_empty_filters(&cmake.ctest))
    }

    /// pip runs before the package is installed, so `-r FILE` is replaced by the text of the file.
    fn requirement(&self, package: &TestPackage, entry: &str) -> String {
        let file = ["-r ", "--requirement="].iter().find_map(|option| entry.strip_prefix(option));
        let Some(path) = file else { return entry.to_owned() };
        let path = path.trim().trim_start_matches(PREFIX).trim_start_matches('/');
        let fixture =
            package.checks.fixtures.get(path).and_then(|file| String::from_utf8(file.bytes().ok()?).ok());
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
