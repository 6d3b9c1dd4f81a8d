//! The verdicts of `rocpack verify`, as a table of packages and scenarios for each root.

use formats::index::Outcome;
use formats::payload::sha256_of;
use itertools::Itertools;
use serde::Serialize;
use verifier::{Group, Overview, Report, Scenario, UnusedWaiver, Verdict};

use crate::report::ReleaseFolder;

#[derive(Serialize)]
pub struct Verification<'a> {
    overview: Option<Overview<'a>>,
    tables: Vec<Table<'a>>,
    unused_waivers: &'a [UnusedWaiver],
}

#[derive(Serialize)]
struct Table<'a> {
    title: String,
    outcome: Outcome,
    notes: &'a [String],
    /// How many verdicts are from an earlier run.
    reused: usize,
    scenarios: Vec<Scenario>,
    rows: Vec<Row<'a>>,
    /// The verdicts that have something to say, failures first.
    remarks: Vec<Remark<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    package: &'a str,
    /// Whether the file has been replaced or removed since.
    is_stale: bool,
    /// For each scenario, where it applies.
    outcomes: Vec<Option<Outcome>>,
}

#[derive(Serialize)]
struct Remark<'a> {
    outcome: Outcome,
    scenario: String,
    packages: Vec<&'a str>,
    cause: &'a Option<String>,
    waiver: &'a Option<String>,
    details: Vec<&'a String>,
}

pub fn of<'a>(report: &'a Report, release: &ReleaseFolder) -> Verification<'a> {
    let tables = report.groups.iter().map(|group| table(group, release)).collect();
    Verification { overview: report.overview(), tables, unused_waivers: &report.unused_waivers }
}

fn table<'a>(group: &'a Group, release: &ReleaseFolder) -> Table<'a> {
    let scenarios = group.verdicts().map(|(_, verdict)| verdict.scenario).sorted().dedup().collect_vec();
    let row = |row: &'a verifier::Row| {
        let outcome = |scenario: &Scenario| {
            verifier::worst(
                row.verdicts
                    .iter()
                    .filter(|verdict| verdict.scenario == *scenario)
                    .map(|verdict| verdict.outcome),
            )
        };
        Row {
            package: &row.package,
            is_stale: is_stale(row, release),
            outcomes: scenarios.iter().map(outcome).collect(),
        }
    };
    Table {
        title: group.title(),
        outcome: group.outcome(),
        notes: &group.notes,
        reused: group.verdicts().filter(|(_, verdict)| verdict.reused).count(),
        rows: group.rows.iter().map(row).collect(),
        remarks: remarks(group),
        scenarios,
    }
}

fn is_stale(row: &verifier::Row, release: &ReleaseFolder) -> bool {
    let Some(file_name) = &row.file_name else { return false };
    let Some(package) = release.packages.iter().find(|package| package.file_name == *file_name) else {
        return true;
    };
    let sha256 = package.record.as_ref().map(|record| record.sha256.clone());
    sha256.or_else(|| sha256_of(&package.path).ok()) != row.sha256
}

/// The worst outcome of the groups that tested this very file.
pub fn outcome_of(report: &Report, release: &ReleaseFolder, file_name: &str) -> Option<Outcome> {
    let is_it = |row: &verifier::Row| row.file_name.as_deref() == Some(file_name) && !is_stale(row, release);
    verifier::worst(report.groups.iter().filter(|group| group.rows.iter().any(is_it)).map(Group::outcome))
}

/// One cause often holds for many packages, and is told once.
fn remarks(group: &Group) -> Vec<Remark<'_>> {
    let has_to_say = |verdict: &Verdict| {
        verdict.cause.is_some() || verdict.when_moved.is_some() || !verdict.warnings.is_empty()
    };
    let mut remarks: Vec<Remark> = Vec::new();
    for (row, verdict) in group.verdicts().filter(|(_, verdict)| has_to_say(verdict)) {
        let (scenario, cause, waiver) = (verdict.name(), &verdict.cause, &verdict.waiver);
        let details =
            verdict.details.iter().chain(&verdict.warnings).chain(&verdict.when_moved).collect_vec();
        match remarks.iter_mut().find(|remark| {
            (&remark.scenario, remark.cause, remark.waiver, &remark.details)
                == (&scenario, cause, waiver, &details)
        }) {
            Some(earlier) => earlier.packages.push(&row.package),
            None => remarks.push(Remark {
                outcome: verdict.outcome,
                scenario,
                packages: vec![&row.package],
                cause,
                waiver,
                details,
            }),
        }
    }
    remarks.sort_by_key(|remark| remark.outcome != Outcome::Failed);
    remarks
}
