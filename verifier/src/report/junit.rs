//! A report as JUnit XML: a suite for each group, so that a CI server shows packages against systems.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use formats::index::Outcome;
use itertools::Itertools;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use rocpack_core::save;

use super::{Group, Report, Row, UnusedWaiver, Verdict};

impl Report {
    pub fn save_junit(&self, path: &Path) -> Result<()> {
        let mut report = quick_junit::Report::new("rocpack verify");
        for group in &self.groups {
            let mut suite = TestSuite::new(group.title());
            suite.add_test_cases(
                group.verdicts().map(|(row, verdict)| test_case(group, row, verdict, self.is_accepted())),
            );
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

fn test_case(group: &Group, row: &Row, verdict: &Verdict, is_accepted: bool) -> TestCase {
    let mut status = match verdict.outcome {
        Outcome::Passed => TestCaseStatus::success(),
        Outcome::NotRun if verdict.is_gap() && !is_accepted => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
        Outcome::NotRun | Outcome::Waived => TestCaseStatus::skipped(),
        Outcome::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_message(verdict.explanation()).set_description(verdict.details.join("\n"));
    let mut case = TestCase::new(verdict.name(), status);
    // A dot separates the parts of a class name.
    let system =
        itertools::chain!([group.format.to_string()], group.distro.clone(), group.root.clone()).join("-");
    case.set_classname(format!("{}.{}", system.replace('.', "_"), row.package));
    if verdict.reused {
        case.set_system_out("This result is from an earlier run with the same inputs.");
    }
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
