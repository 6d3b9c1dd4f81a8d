//! Packages against systems, for a run that spans several.

use formats::index::Outcome;
use itertools::Itertools;
use serde::Serialize;

use super::{Group, Report, worst};

#[derive(Serialize)]
pub struct Overview<'a> {
    /// The title of each group of the report.
    pub columns: Vec<String>,
    /// Each package, with its worst outcome in each group that has it.
    pub rows: Vec<(&'a str, Vec<Option<Outcome>>)>,
}

impl Report {
    pub fn overview(&self) -> Option<Overview<'_>> {
        let rows = || self.groups.iter().flat_map(|group| &group.rows);
        let packages =
            rows().sorted_by_key(|row| row.is_all_together()).map(|row| row.package.as_str()).unique();
        let outcome = |group: &Group, package| {
            worst(
                group
                    .verdicts()
                    .filter(|(row, _)| row.package == package)
                    .map(|(_, verdict)| verdict.outcome),
            )
        };
        let row = |package| (package, self.groups.iter().map(|group| outcome(group, package)).collect());
        let has_one_system = self.groups.iter().map(|group| (&group.distro, &group.root)).all_equal();
        let columns = self.groups.iter().map(Group::title).collect();
        (!has_one_system).then(|| Overview { columns, rows: packages.map(row).collect() })
    }
}
