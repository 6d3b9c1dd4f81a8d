//! The page's title, its headline figures and its tables of packages.

use std::collections::BTreeSet;

use formats::index::Outcome;
use itertools::Itertools;
use serde::Serialize;
use verifier::Report;

use super::{Opened, verification};
use crate::report::{Listed, ReleaseFolder};

#[derive(Serialize)]
pub struct Overview<'a> {
    title: String,
    /// Each project with its version, if there are several.
    projects: Vec<String>,
    /// Whether rocpack wrote any of the packages, and so has kept their findings.
    is_recorded: bool,
    packages: usize,
    size: u64,
    files: usize,
    installed_size: u64,
    /// The sets whose packages were opened for their files.
    sampled: BTreeSet<String>,
    tests: Tally,
    verification: Tally,
    sets: Vec<Table<'a>>,
}

/// Numbers of packages.
#[derive(Serialize)]
struct Tally {
    passed: usize,
    failed: usize,
}

#[derive(Serialize)]
struct Table<'a> {
    name: String,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    file_name: &'a str,
    summary: &'a str,
    version: String,
    size: u64,
    sha256: Option<&'a str>,
    tests: Option<Outcome>,
    verification: Option<Outcome>,
}

pub fn of<'a>(release: &'a ReleaseFolder, sample: &[Opened], verdicts: Option<&Report>) -> Overview<'a> {
    let records = || release.packages.iter().filter_map(|package| package.record.as_ref());
    let row = |package: &'a Listed| {
        let row = Row::from(package);
        // Only the packages of a release have a record of it.
        let of_report = || verification::outcome_of(verdicts?, release, &package.file_name);
        Row { verification: row.verification.or_else(of_report), ..row }
    };
    let projects = records().map(|record| format!("{} {}", record.project, record.version.upstream));
    let (title, projects) = match projects.sorted().dedup().exactly_one() {
        Ok(only) => (only, vec![]),
        Err(several) => (family_name(release), several.collect()),
    };
    let table = |(set, packages): (_, Vec<&'a Listed>)| Table {
        name: format!("{set}"),
        rows: packages.into_iter().map(row).collect(),
    };
    let sets = release.sets().into_iter().map(table).collect_vec();
    let tally = |outcome: fn(&Row) -> Option<Outcome>| {
        let with =
            |wanted| sets.iter().flat_map(|set| &set.rows).filter(|row| outcome(row) == Some(wanted)).count();
        Tally { passed: with(Outcome::Passed), failed: with(Outcome::Failed) }
    };
    Overview {
        title,
        projects,
        is_recorded: records().next().is_some(),
        packages: release.packages.len(),
        size: release.packages.iter().map(|package| package.size).sum(),
        files: sample.iter().map(|package| package.inventory.leaves().count()).sum(),
        installed_size: sample.iter().map(|package| package.inventory.installed_size).sum(),
        sampled: sample.iter().map(|package| package.listed.set().to_string()).collect(),
        tests: tally(|row| row.tests),
        verification: tally(|row| row.verification),
        sets,
    }
}

/// What the packages' names start with, else the folder's name.
fn family_name(release: &ReleaseFolder) -> String {
    let first_words = release.packages.iter().filter_map(|package| package.name.split('-').next());
    match first_words.dedup().exactly_one() {
        Ok(word) => word.to_owned(),
        Err(_) => release.name(),
    }
}

impl<'a> From<&'a Listed> for Row<'a> {
    fn from(package: &'a Listed) -> Self {
        let record = package.record.as_ref();
        Self {
            name: &package.name,
            file_name: &package.file_name,
            summary: record.map_or(&package.metadata.summary, |record| &record.summary),
            version: package.version().to_string(),
            size: package.size,
            sha256: record.map(|record| record.sha256.as_str()),
            tests: record.map(|record| record.tests),
            verification: record.map(|record| record.verification),
        }
    }
}
