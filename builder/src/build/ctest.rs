//! The test step: ctest with the manifest's filters, then the checks that ctest does not make.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes, process};
use serde::{Deserialize, Serialize};

use super::digest::Digest;
use super::job::Job;
use super::{Step, leftovers, sanitizers, work_folder};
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

impl Job<'_> {
    /// `again` runs them even if they have passed with the same inputs.
    pub fn test(&mut self, again: bool) -> Result<()> {
        let (recipe, request) = (&self.project.recipe, self.shared.request);
        if recipe.test.run == Some(false) {
            return Ok(());
        }
        let filter = recipe.test.filter(request.gpu.as_deref());
        let selection = selection(filter.clone(), &request.ctest_args);
        let mut command = self.ctest(&filter, &selection)?;
        let settings =
            (process::show(&command), format!("{:?}", filter.env), recipe.test.leftovers.patterns());
        let inputs = Digest::of(&(self.compiled(), settings, &request.gpu, sanitizers::digest(recipe)));
        self.report.tests =
            self.state.tested.clone().filter(|(known, _)| *known == inputs).map(|(_, report)| report);
        if self.report.tests.is_some() && !again && request.dashboard.is_none() {
            return Ok(());
        }
        (self.state.tested, self.report.tests) = (None, None);
        self.junit().filter(|earlier| earlier.exists()).map(fs_err::remove_file).transpose()?;
        let count = self.count_tests(&filter, &selection)?;
        if count == 0 {
            return self.check_filter(&filter);
        }

        let slots = self.shared.slots.take(recipe.test.parallel.map_or(1, Into::into));
        self.begin(Step::Test)?;
        command.args(["--parallel", &slots.count.to_string()]).args(self.dashboard_arguments("Test"));
        let coverage = self.run_tests(&mut command)?;
        self.report.tests = Some(TestReport { count, junit: self.junit(), coverage });
        self.state.tested = self.report.tests.clone().map(|report| (inputs, report));
        self.save()
    }

    fn ctest(&self, filter: &Filter, selection: &[String]) -> Result<Command> {
        let tests = &self.project.recipe.test;
        let mut command = self.command(&self.tools.ctest);
        command.envs(filter.env.iter().map(|(name, value)| (name, &value.0))).arg("--output-on-failure");
        sanitizers::direct(&mut command, &self.project.recipe, &self.sanitizer_logs())?;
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

    fn run_tests(&self, command: &mut Command) -> Result<Option<f64>> {
        let (recipe, build) = (&self.project.recipe, self.project.folders.build());
        work_folder::empty(&self.sanitizer_logs())?;
        self.reset_coverage()?;
        let present = leftovers::list(&recipe.test.leftovers, &build);
        let passed = self.attempt(Step::Test, command)?;

        let mut failures = vec![];
        if !passed {
            failures.push(self.failure(Step::Test, &self.log(Step::Test))?);
        }
        failures.extend(sanitizers::finding(self.project, &self.sanitizer_logs())?);
        failures.extend(leftovers::finding(self.project, &present));
        Refusal::unless_blocking(failures)?;
        self.measure_coverage()
    }

    fn count_tests(&self, filter: &Filter, selection: &[String]) -> Result<usize> {
        if !self.project.folders.build().join("CTestTestfile.cmake").exists() {
            return Ok(0);
        }
        let listing = process::output(self.ctest(filter, selection)?.arg("--show-only"))?;
        let listing = String::from_utf8_lossy(&listing);
        // ctest goes on with a pattern that it cannot read, as with one that matches nothing.
        if listing.contains("RegularExpression::compile") {
            let cause = format!("ctest cannot read a pattern in `{}`", selection.join(" "));
            let invalid = Diagnostic::new(codes::INVALID_PATTERN, cause).at(self.project.place.clone());
            return Err(Refusal::usage(
                invalid.help("patterns are regular expressions: `.*` matches any text"),
            ));
        }
        let total = listing.lines().rev().find_map(|line| line.strip_prefix("Total Tests: ")?.parse().ok());
        Ok(total.unwrap_or(0))
    }

    /// Fails if it is the manifest's filter that leaves no test to run.
    fn check_filter(&self, filter: &Filter) -> Result<()> {
        let own = selection(filter.clone(), &[]);
        let expects_tests = !filter.include.0.is_empty() || !filter.include_labels.0.is_empty();
        if own.is_empty()
            || self.count_tests(filter, &own)? > 0
            || !expects_tests && self.count_tests(filter, &[])? == 0
        {
            return Ok(());
        }
        let cause = format!("`{}` selects none of the tests of {}", own.join(" "), self.project.name);
        let none = Diagnostic::new(codes::NO_TESTS, cause).at(self.project.place.clone());
        Err(none.help("correct the patterns, or write test.run = false").into())
    }

    fn junit(&self) -> Option<PathBuf> {
        self.cache.cmake_is_at_least(3, 21).then(|| self.project.folders.logs().join("junit.xml"))
    }

    fn sanitizer_logs(&self) -> PathBuf {
        self.project.folders.logs().join("sanitizers")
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
