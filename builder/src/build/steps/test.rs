//! The test step: ctest with the manifest's filters, then the checks that ctest does not make.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes, process};
use serde::{Deserialize, Serialize};

use super::{compile, coverage, dashboard, leftovers, sanitizers};
use crate::build::cmake::cache::Cache;
use crate::build::rerun::State;
use crate::build::runner::{Runner, StepRun};
use crate::build::{Step, work_folder};
use crate::manifest::Filter;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestReport {
    /// How many were selected.
    pub count: usize,
    /// ctest writes it from 3.21 on.
    pub junit: Option<PathBuf>,
    /// The percentage of lines that the tests ran.
    pub coverage: Option<f64>,
}

/// Gives the tests that have passed, now or with the same inputs before. `again` runs them in either case.
pub fn run(runner: &Runner<'_>, state: &mut State, cache: &Cache, again: bool) -> Result<Option<TestReport>> {
    let (recipe, request) = (&runner.project.recipe, runner.shared.request);
    if recipe.test.run == Some(false) {
        return Ok(None);
    }
    let filter = recipe.test.filter(request.gpu.as_deref());
    let ctest = Ctest { runner, cache, selection: selection(filter.clone(), &request.ctest_args), filter };
    let command = ctest.command(&ctest.selection)?;
    let own =
        (process::show(&command), command.get_envs().collect::<Vec<_>>(), recipe.test.leftovers.patterns());
    let settings = runner.settings(Step::Test, &(own, &request.gpu, ctest.has_list()));
    if !again && request.dashboard.is_none() && state.is_current(Step::Test, settings, runner.hashes) {
        return super::skip(runner, Step::Test, state).map(|()| state.tests.clone());
    }
    ctest.junit().as_deref().map(work_folder::remove).transpose()?;
    let run = StepRun::start(runner, Step::Test, state)?;
    let outcome = ctest.run(&run).map(|tests| state.tests = tests);
    run.finish(outcome, settings, state).map(|()| state.tests.clone())
}

struct Ctest<'a> {
    runner: &'a Runner<'a>,
    cache: &'a Cache,
    filter: Filter,
    selection: Vec<String>,
}

impl Ctest<'_> {
    fn command(&self, selection: &[String]) -> Result<Command> {
        let Runner { project, tools, .. } = self.runner;
        let tests = &project.recipe.test;
        let mut command = self.runner.command(&tools.ctest);
        compile::prefer_built_libraries(self.runner, &mut command)?;
        command.envs(self.filter.env.iter().map(|(name, value)| (name, &value.0))).arg("--output-on-failure");
        sanitizers::direct(&mut command, &project.recipe, &self.sanitizer_logs())?;
        if let Some(junit) = self.junit() {
            command.arg("--output-junit").arg(junit);
        }
        if tests.retries > 0 {
            command.args(["--repeat", &format!("until-pass:{}", u64::from(tests.retries) + 1)]);
        }
        if let Some(seconds) = tests.timeout {
            command.args(["--timeout", &seconds.to_string()]);
        }
        command.args(selection);
        Ok(command)
    }

    fn run(&self, run: &StepRun<'_>) -> Result<Option<TestReport>> {
        let Runner { shared, project, .. } = self.runner;
        let count = self.count(run, &self.selection)?;
        if count == 0 {
            return self.check_filter(run).map(|()| None);
        }
        let jobs = shared.jobs.take(project.recipe.test.parallel.map_or(1, Into::into))?;
        run.announce();
        work_folder::empty(&self.sanitizer_logs())?;
        coverage::reset(project)?;
        let present = leftovers::list(project, run.tmp());
        let mut command = self.command(&self.selection)?;
        command.args(["--parallel", &jobs.count.to_string()]).args(dashboard::arguments(self.runner, "Test"));
        let passed = run.attempt(&mut command)?;

        let mut failures = Vec::from_iter((!passed).then(|| self.runner.failure(Step::Test)).transpose()?);
        failures.extend(sanitizers::finding(project, &self.sanitizer_logs())?);
        failures.extend(leftovers::finding(project, run.tmp(), &present));
        Refusal::unless_blocking(failures)?;
        Ok(Some(TestReport { count, junit: self.junit(), coverage: coverage::measure(run, self.cache)? }))
    }

    fn has_list(&self) -> bool {
        self.runner.project.folders.build().join("CTestTestfile.cmake").exists()
    }

    /// Listing the tests runs the project's code, so it is part of the step.
    fn count(&self, run: &StepRun<'_>, selection: &[String]) -> Result<usize> {
        if !self.has_list() {
            return Ok(0);
        }
        run.require(run.attempt(self.command(selection)?.arg("--show-only"))?)?;
        let log = self.runner.log(Step::Test);
        let listing = String::from_utf8_lossy(&fs_err::read(&log)?).into_owned();
        fs_err::write(log, "")?;
        // ctest goes on with a pattern that it cannot read, as with one that matches nothing.
        if listing.contains("RegularExpression::compile") {
            let cause = format!("ctest cannot read a pattern in `{}`", selection.join(" "));
            let invalid =
                Diagnostic::new(codes::INVALID_PATTERN, cause).at(self.runner.project.place.clone());
            return Err(Refusal::usage(
                invalid.help("patterns are regular expressions: `.*` matches any text"),
            ));
        }
        let total = listing.lines().rev().find_map(|line| line.strip_prefix("Total Tests: ")?.parse().ok());
        Ok(total.unwrap_or(0))
    }

    /// Fails if it is the manifest's filter that leaves no test to run.
    fn check_filter(&self, run: &StepRun<'_>) -> Result<()> {
        let (filter, project) = (&self.filter, self.runner.project);
        let own = selection(filter.clone(), &[]);
        let expects_tests = !filter.include.0.is_empty() || !filter.include_labels.0.is_empty();
        if own.is_empty() || self.count(run, &own)? > 0 || !expects_tests && self.count(run, &[])? == 0 {
            return Ok(());
        }
        let cause = format!("`{}` selects none of the tests of {}", own.join(" "), project.name);
        let none = Diagnostic::new(codes::NO_TESTS, cause).at(project.place.clone());
        Err(none.help("correct the patterns, or write test.run = false").into())
    }

    fn junit(&self) -> Option<PathBuf> {
        self.cache.cmake_is_at_least(3, 21).then(|| self.runner.project.folders.logs().join("junit.xml"))
    }

    fn sanitizer_logs(&self) -> PathBuf {
        self.runner.project.folders.logs().join("sanitizers")
    }
}

/// The filter and the user's arguments as one list. ctest would let a second `-E` replace the first, and take
/// two `-LE` to mean both labels, so each kind of pattern is joined into one.
fn selection(mut filter: Filter, given: &[String]) -> Vec<String> {
    let (mut given, mut rest) = (given.iter(), vec![]);
    while let Some(argument) = given.next() {
        match (argument.as_str(), given.as_slice().first()) {
            ("-R" | "--tests-regex" | "-L" | "--label-regex", Some(pattern)) if pattern.is_empty() => {}
            ("-E" | "--exclude-regex", Some(pattern)) => filter.exclude.0.push(pattern.clone()),
            ("-LE" | "--label-exclude", Some(pattern)) => filter.exclude_labels.0.push(pattern.clone()),
            _ => {
                rest.push(argument.clone());
                continue;
            }
        }
        given.next();
    }
    let Filter { include, exclude, include_labels, exclude_labels, .. } = filter;
    let mut arguments = vec![];
    for (option, mut patterns) in
        [("-R", include), ("-E", exclude), ("-L", include_labels), ("-LE", exclude_labels)]
    {
        patterns.0.retain(|pattern| !pattern.is_empty());
        if !patterns.0.is_empty() {
            arguments.extend([option.to_owned(), patterns.0.join("|")]);
        }
    }
    [arguments, rest].concat()
}
