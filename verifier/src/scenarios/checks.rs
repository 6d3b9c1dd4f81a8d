//! A manifest's longer checks. Each has a sandbox to itself, since it chooses what else is installed.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use formats::model::{CacheValue, Check, CmakeProject, Format};
use sandbox::Step;

use super::draft::{Draft, Planner};
use super::usage::find_package;
use super::{Job, Trial};
use crate::Scenario;
use crate::judge::Judge;
use crate::packages::Subject;

const PREFIX: &str = "${prefix}";

impl Planner<'_> {
    pub fn check_jobs(self, subject: &Arc<Subject>) -> Vec<Job> {
        subject.checks.longer.iter().map(|check| self.check_job(subject, check)).collect()
    }

    fn check_job(self, subject: &Arc<Subject>, check: &Check) -> Job {
        let (mut wanted, mut packages) = (vec![subject.clone()], vec![]);
        for needed in &check.packages {
            // An archive holds its whole project already.
            let is_in_archive =
                !subject.format.is_native() && subject.released_with(needed.name_in(Format::Deb));
            let of_system = needed.name_in(self.site.origin.native_format().unwrap_or(Format::Deb));
            match self.site.current.named(needed.name_in(self.site.format)) {
                Some(sibling) => wanted.push(sibling.clone()),
                None if is_in_archive => {}
                None => packages.push(of_system.to_owned()),
            }
        }
        let mut draft = self.with_installed(&wanted.into_iter().collect());
        draft.about(subject).scenario(Scenario::Checks).cell.check = Some(check.name.clone());
        draft.job.needs.tools = check.build_tools
            || check.cmake.is_some()
            || check.find_package.is_some()
            || check.module.is_some();
        draft.job.needs.packages = packages;
        draft.job.needs.pip = check.pip.iter().map(|entry| draft.requirement(subject, entry)).collect();
        draft.job.brings = Some(subject.clone());
        draft.run_check(subject, check);
        draft.job
    }
}

impl Draft<'_> {
    fn run_check(&mut self, subject: &Subject, check: &Check) {
        let prefix = self.prefix(subject);
        let module = check.module.as_deref().unwrap_or_default();
        let environment =
            check.env.iter().map(|(name, value)| format!("{name}={}", value.replace(PREFIX, &prefix)));
        let limit = check.timeout.map(|seconds| Duration::from_secs(seconds.get().into()));
        let frame = Step { limit, ..Step::new(["check", &prefix, module]).args(environment).args(["--"]) };
        let consumer = check.find_package.as_ref().map(|find| find_package(&prefix, find));
        let project = check.cmake.as_ref().map(|cmake| self.cmake_project(subject, cmake, check.gpu));
        let commands = if check.gpu && !self.has_gpu {
            Some(Step::not_run("it needs a GPU"))
        } else {
            (!check.run.is_empty()).then(|| Step::new(["run"]).args(&check.run))
        };
        for part in [consumer, project, commands].into_iter().flatten() {
            let (cell, step) = (self.cell.clone(), frame.clone().args(part.words));
            self.job.trials.push(Trial { cell, step, judge: Judge::Status, network: check.network });
        }
    }

    fn cmake_project(&self, subject: &Subject, cmake: &CmakeProject, needs_gpu: bool) -> Step {
        let prefix = self.prefix(subject);
        let parent = if subject.checks.brings(&cmake.source) { "." } else { &prefix };
        let option = |(name, value): (_, &CacheValue)| {
            format!("-D{name}={}", value.to_string().replace(PREFIX, &prefix))
        };
        let step = self.ctest(subject, &prefix, &format!("{parent}/{}", cmake.source), needs_gpu);
        step.args(cmake.options.iter().map(option)).args(["--"]).args(without_empty_filters(&cmake.ctest))
    }

    /// pip runs before the package is installed, so `-r FILE` is replaced by the text of the file.
    fn requirement(&self, subject: &Subject, entry: &str) -> String {
        let file = ["-r ", "--requirement="].iter().find_map(|option| entry.strip_prefix(option));
        let Some(path) = file else { return entry.to_owned() };
        let path = path.trim().trim_start_matches(PREFIX).trim_start_matches('/');
        let brought =
            subject.checks.brought.get(path).and_then(|file| String::from_utf8(file.bytes().ok()?).ok());
        let mut shipped = self.installed.iter().flat_map(|package| &package.requirements);
        let shipped =
            shipped.find(|(file, _)| Path::new(file.as_str()).ends_with(path)).map(|(_, text)| text.clone());
        brought.or(shipped).unwrap_or_else(|| entry.to_owned())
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
