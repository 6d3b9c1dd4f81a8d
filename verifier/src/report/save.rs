//! A report as a file: JSON beside a release's index, and JUnit XML.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use formats::index::Outcome;
use formats::output;
use itertools::Itertools;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use rocpack_core::error::Advise;
use rocpack_core::event::Observer;
use rocpack_core::save;

use super::{Group, Report, Row, UnusedWaiver, Verdict, worst};

pub const FILE_NAME: &str = output::VERIFICATION;

impl Report {
    /// The saved verification of `folder`, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE_NAME);
        let bytes = path.exists().then(|| fs_err::read(&path)).transpose()?;
        let report = bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        let report = report.with_context(|| format!("{} is not a rocpack verification", path.display()));
        Ok(report.advise("delete it, or run `rocpack verify` on its folder again")?)
    }

    /// Saves it in the release `folder`, and notes in the index how each file's group fared.
    pub fn record(&self, folder: &Path, observer: &dyn Observer) -> Result<()> {
        let files = self.groups.iter().flat_map(|group| {
            group.rows.iter().filter_map(|row| Some((row.file_name.as_deref()?, group.outcome())))
        });
        let files = files.into_group_map();
        for outcome in [Outcome::Passed, Outcome::NotRun, Outcome::Failed] {
            let fared_so =
                files.iter().filter(|(_, outcomes)| worst(outcomes.iter().copied()) == Some(outcome));
            let names = fared_so.map(|(name, _)| *name).collect_vec();
            output::record_verification(folder, &names, outcome, observer)?;
        }
        save::replace(&folder.join(FILE_NAME), serde_json::to_string_pretty(self)? + "\n")
    }

    pub fn save_junit(&self, path: &Path) -> Result<()> {
        let mut report = quick_junit::Report::new("rocpack verify");
        for group in &self.groups {
            let mut suite = TestSuite::new(group.title());
            suite.add_test_cases(group.verdicts().map(|(row, verdict)| test_case(group, row, verdict)));
            report.add_test_suite(suite);
        }
        if !self.unused_waivers.is_empty() {
            let mut suite = TestSuite::new("Unused waivers");
            suite.add_test_cases(self.unused_waivers.iter().map(unused_case));
            report.add_test_suite(suite);
        }
        save::replace(path, report.to_string()?)
    }
}

fn test_case(group: &Group, row: &Row, verdict: &Verdict) -> TestCase {
    let mut status = match verdict.outcome {
        Outcome::Passed => TestCaseStatus::success(),
        Outcome::NotRun | Outcome::Waived => TestCaseStatus::skipped(),
        Outcome::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_message(verdict.explanation()).set_description(verdict.details.join("\n"));
    let mut case = TestCase::new(verdict.name(), status);
    let distro = group.distro.as_ref().map(|distro| format!("-{distro}")).unwrap_or_default();
    case.set_classname(format!("{}{distro}.{}", group.format, row.package));
    case.set_time(Duration::from_millis(verdict.milliseconds));
    case
}

fn unused_case(unused: &UnusedWaiver) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(format!("the waiver matches no failure: {}", unused.reason));
    let mut case = TestCase::new(unused.waiver.as_str(), status);
    case.set_classname("waivers");
    case
}
