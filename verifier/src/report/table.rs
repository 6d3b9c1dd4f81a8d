//! A report for a terminal. The text holds ANSI styles.

use clap::builder::styling::{AnsiColor, Style};
use formats::index::Outcome;
use itertools::Itertools;

use super::{Group, Overview, Report, Row, worst};

const BOLD: Style = Style::new().bold();

impl Report {
    /// A table of packages by scenarios for each group. Of several systems, an overview and the rows that failed.
    pub fn table(&self) -> String {
        let overview = self.overview();
        let is_shown = |row: &Row| {
            overview.is_none() || row.verdicts.iter().any(|verdict| verdict.outcome != Outcome::Passed)
        };
        let groups = self.groups.iter().filter_map(|group| group.table(is_shown));
        let tables = overview.iter().map(|overview| overview.table(&self.groups)).chain(groups).join("\n");
        format!("{tables}\n{}\n", self.totals())
    }

    fn totals(&self) -> String {
        let [passed, failed, not_run] =
            [Outcome::Passed, Outcome::Failed, Outcome::NotRun].map(|outcome| self.count(outcome));
        let reused = self.verdicts().filter(|(.., verdict)| verdict.reused).count();
        let unless_zero = |count, text: String| if count == 0 { String::new() } else { text };
        let waived = self.count(Outcome::Waived);
        let waived = unless_zero(waived, format!(", {waived} waived"));
        let reused =
            unless_zero(reused, format!("\n{reused} reused from an earlier run (*); --fresh repeats them"));
        format!("{passed} passed, {failed} failed, {not_run} not run{waived}{reused}")
    }
}

impl Overview<'_> {
    fn table(&self, groups: &[Group]) -> String {
        let heads =
            (1..=groups.len()).zip(groups).map(|(number, group)| format!("{number}:{}", group.format));
        let rows = self.rows.iter().map(|(package, outcomes)| {
            let is_reused = |group: &Group| {
                group.verdicts().filter(|(row, _)| row.package == *package).all(|(_, verdict)| verdict.reused)
            };
            (
                *package,
                outcomes.iter().zip(groups).map(|(outcome, group)| (*outcome, is_reused(group))).collect(),
            )
        });
        let legend = self.columns.iter().zip(groups).enumerate().flat_map(|(index, (title, group))| {
            let notes = group.notes.iter().map(|note| format!("     note: {note}"));
            [format!("  {}: {title}", index + 1)].into_iter().chain(notes)
        });
        lines(
            [format!("{BOLD}All systems{BOLD:#}")]
                .into_iter()
                .chain(grid(heads.collect(), rows.collect()))
                .chain(legend),
        )
    }
}

impl Group {
    fn table(&self, is_shown: impl Fn(&Row) -> bool) -> Option<String> {
        let columns = self.verdicts().map(|(_, verdict)| verdict.scenario).sorted().dedup().collect_vec();
        let rows = self.rows.iter().filter(|row| is_shown(row)).map(|row| {
            let cell = |scenario| {
                let verdicts = || row.verdicts.iter().filter(move |verdict| verdict.scenario == scenario);
                (worst(verdicts().map(|verdict| verdict.outcome)), verdicts().all(|verdict| verdict.reused))
            };
            (row.package.as_str(), columns.iter().copied().map(cell).collect())
        });
        let rows = Some(rows.collect_vec()).filter(|rows| !rows.is_empty())?;
        let waived = self.verdicts().filter_map(|(row, verdict)| {
            Some(format!("  waived: {}, {}: {}", row.package, verdict.name(), verdict.waiver.as_ref()?))
        });
        let shared =
            self.verdicts().filter_map(|(_, verdict)| Some((verdict.same_as?, verdict.scenario))).unique();
        let shared = shared.into_group_map().into_iter().map(|(format, scenarios)| {
            format!(
                "{} ran once for these and the {format} packages, which hold the same files",
                scenarios.iter().join(", ")
            )
        });
        let notes = self.notes.iter().cloned().chain(shared).map(|note| format!("  note: {note}"));
        let grid = grid(columns.iter().map(ToString::to_string).collect(), rows);
        Some(lines(itertools::chain!([format!("{BOLD}{}{BOLD:#}", self.title())], grid, waived, notes)))
    }
}

/// An outcome if the test applies, and whether it is reused.
type Cell = (Option<Outcome>, bool);

fn grid(heads: Vec<String>, rows: Vec<(&str, Vec<Cell>)>) -> Vec<String> {
    let names = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
    let widths = heads.iter().map(|head| head.len().max("not run".len()) + 1).collect_vec();
    let heads = heads.iter().zip(&widths).map(|(head, width)| format!("{head:width$}")).join("");
    let rows = rows.iter().map(|(name, cells)| {
        format!(
            "  {name:names$}  {}",
            cells.iter().zip(&widths).map(|(cell, width)| show(*cell, *width)).join("")
        )
    });
    [format!("  {:names$}  {heads}", "")].into_iter().chain(rows).collect()
}

fn show((outcome, is_reused): Cell, width: usize) -> String {
    let (style, text) = match outcome {
        Some(Outcome::Passed) => (AnsiColor::Green.on_default(), "ok"),
        Some(Outcome::Failed) => (AnsiColor::Red.on_default().bold(), "FAIL"),
        Some(Outcome::NotRun) => (AnsiColor::Yellow.on_default(), "not run"),
        Some(Outcome::Waived) => (AnsiColor::Cyan.on_default(), "waived"),
        None => (Style::new().dimmed(), "-"),
    };
    let mark = if is_reused && outcome.is_some_and(|outcome| outcome != Outcome::NotRun) { "*" } else { "" };
    format!("{style}{text}{style:#}{mark:0$}", width - text.len())
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}
