//! A manifest's longer checks. Each has a sandbox to itself, since it chooses what else is installed.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::Job;
use super::draft::{Draft, Planner};
use super::usage::find_package;
use crate::model::Format;
use crate::verify::packages::Subject;
use crate::verify::sandbox::Step;
use crate::verify::{Check, Needed, Scenario};

const PREFIX: &str = "${prefix}";

impl Planner<'_> {
    pub fn check_jobs(self, subject: &Arc<Subject>) -> Vec<Job> {
        subject.checks.longer.iter().map(|check| self.check_job(subject, check)).collect()
    }

    fn check_job(self, subject: &Arc<Subject>, check: &Check) -> Job {
        let (mut wanted, mut packages) = (vec![subject.clone()], vec![]);
        for needed in &check.packages {
            let (deb, rpm) = match needed {
                Needed::Everywhere(name) => (name, name),
                Needed::ByFamily { deb, rpm } => (deb, rpm),
            };
            let name_in = |format| if format == Some(Format::Rpm) { rpm } else { deb };
            match self.site.current.named(name_in(Some(self.site.format))) {
                Some(sibling) => wanted.push(sibling.clone()),
                // An archive holds its whole project already.
                None if !subject.format.is_native() && subject.released_with(deb) => {}
                None => packages.push(name_in(self.site.origin.native_format()).clone()),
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
        let expand = |text: &str| text.replace(PREFIX, &prefix);
        let environment = check.env.iter().map(|(name, value)| format!("{name}={}", expand(value)));
        let frame =
            Step::new(["check", &prefix, check.module.as_deref().unwrap_or_default()]).args(environment);
        let frame = Step {
            limit: check.timeout.map(|seconds| Duration::from_secs(seconds.get().into())),
            ..frame.args(["--"])
        };

        let mut parts = Vec::new();
        parts.extend(check.find_package.as_ref().map(|find| find_package(&prefix, find)));
        if let Some(cmake) = &check.cmake {
            let is_brought = subject.checks.brings(&cmake.source);
            let source = format!("{}/{}", if is_brought { "." } else { &prefix }, cmake.source);
            let options =
                cmake.options.iter().map(|(name, value)| format!("-D{name}={}", expand(&value.to_string())));
            let step = self.ctest(subject, &prefix, &source, check.gpu).args(options);
            parts.push(step.args(["--"]).args(without_empty_filters(&cmake.ctest)));
        }
        if check.gpu && !self.has_gpu {
            parts.push(Step::not_run("it needs a GPU"));
        } else if !check.run.is_empty() {
            parts.push(Step::new(["run"]).args(&check.run));
        }
        for part in parts {
            self.probe(frame.clone().args(part.words));
            self.job.trials.last_mut().expect("one was just added").network = check.network;
        }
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
