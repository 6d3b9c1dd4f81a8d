//! The page's title, its headline figures and its tables of packages.

use std::collections::BTreeSet;

use formats::index::{Outcome, Record};
use itertools::Itertools;
use serde::Serialize;

use super::Opened;
use crate::report::{Listed, Release};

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

pub fn of<'a>(release: &'a Release, sample: &[Opened]) -> Overview<'a> {
    let records = || release.packages.iter().filter_map(|package| package.record.as_ref());
    let tally = |outcome: fn(&Record) -> Outcome| {
        let with = |wanted| records().filter(|record| outcome(record) == wanted).count();
        Tally { passed: with(Outcome::Passed), failed: with(Outcome::Failed) }
    };
    let projects = records().map(|record| format!("{} {}", record.project, record.version.upstream));
    let (title, projects) = match projects.sorted().dedup().exactly_one() {
        Ok(only) => (only, vec![]),
        Err(several) => (family_name(release), several.collect()),
    };
    let table = |(set, packages): (_, Vec<&'a Listed>)| Table {
        name: format!("{set}"),
        rows: packages.into_iter().map(Row::from).collect(),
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
        tests: tally(|record| record.tests),
        verification: tally(|record| record.verification),
        sets: release.sets().into_iter().map(table).collect(),
    }
}

/// What the packages' names start with, else the folder's name.
fn family_name(release: &Release) -> String {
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
