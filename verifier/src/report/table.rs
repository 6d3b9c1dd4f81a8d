//! A report for a terminal: a table of packages by scenarios, and a finding for each thing that went wrong.

use clap::builder::styling::{AnsiColor, Style};
use formats::index::Outcome;
use itertools::Itertools;
use rocpack_core::{Diagnostic, Severity, codes};

use super::{Group, Report, Row, Scenario, Verdict, worst};

const LOG_LINES: usize = 12;

impl Report {
    /// The text holds ANSI styles.
    pub fn table(&self) -> String {
        let [passed, failed, not_run] =
            [Outcome::Passed, Outcome::Failed, Outcome::NotRun].map(|outcome| self.count(outcome));
        let tables = self.groups.iter().map(Group::table).join("\n");
        let waived = match self.count(Outcome::Waived) {
            0 => String::new(),
            count => format!(", {count} waived"),
        };
        format!("{tables}\n{passed} passed, {failed} failed, {not_run} not run{waived}\n")
    }

    /// What several formats have in common is said once.
    pub fn findings(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        let with_cause = self.verdicts().filter(|(.., verdict)| {
            verdict.cause.is_some() && verdict.waiver.is_none() && !verdict.is_blocked()
        });
        for alike in alike(with_cause, |(_, row, verdict)| (&row.package, verdict.name(), &verdict.cause)) {
            let (_, row, verdict) = alike[0];
            let formats = alike.iter().map(|(group, ..)| group.label()).join(", ");
            findings.push(finding(&format!("{} ({formats}), {}", row.package, verdict.name()), verdict));
        }
        findings.extend(self.waiver_findings());
        let unmovable = self.verdicts().filter_map(|(_, row, verdict)| {
            Some(format!("{}, {}: {}", row.package, verdict.name(), verdict.when_moved.as_ref()?))
        });
        let unmovable = unmovable.unique().collect_vec();
        if !unmovable.is_empty() {
            let cause =
                "these work at the archive's own prefix, but not at another one with a space in its path";
            let help = "quote paths, and derive them from the file's own location";
            findings.push(Diagnostic::new(codes::NOT_RELOCATABLE, cause).details(unmovable).help(help));
        }
        let warnings: Vec<_> = self.verdicts().flat_map(|(.., verdict)| &verdict.warnings).unique().collect();
        if !warnings.is_empty() {
            let cause = "libraries use symbols that nothing they need defines, which suits only a plug-in";
            findings.push(Diagnostic::new(codes::UNDEFINED_SYMBOL, cause).details(warnings));
        }
        if self.verdicts().all(|(.., verdict)| matches!(verdict.outcome, Outcome::NotRun | Outcome::Waived)) {
            let nothing = Diagnostic::new(
                codes::NOTHING_VERIFIED,
                "no scenario applies to these packages and could run",
            );
            findings
                .push(nothing.help("see the reasons above, and whether --scenario names one that applies"));
        }
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    fn waiver_findings(&self) -> Vec<Diagnostic> {
        let blocked = self.groups.iter().flat_map(Group::blocked_by_waived).collect_vec();
        let unused = self
            .unused_waivers
            .iter()
            .map(|unused| format!("{}={}", unused.waiver, unused.reason))
            .collect_vec();
        let mut findings = Vec::new();
        if !blocked.is_empty() {
            let cause = "these scenarios could not run after a waived failure";
            findings.push(Diagnostic::new(codes::NOT_RUN, cause).details(blocked));
        }
        if !unused.is_empty() {
            let finding = Diagnostic::new(codes::UNUSED_WAIVER, "these waivers match no failure");
            findings.push(
                finding
                    .details(unused)
                    .help("remove them, or correct the package or scenario that they name"),
            );
        }
        findings
    }
}

/// Groups items by key, in the order of their first members.
fn alike<T: Copy, K: Eq + std::hash::Hash + Clone>(
    items: impl Iterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<Vec<T>> {
    let items: Vec<_> = items.collect();
    let mut groups = items.iter().copied().into_group_map_by(|item| key(*item));
    items.into_iter().filter_map(|item| groups.remove(&key(item))).collect()
}

fn finding(headline: &str, verdict: &Verdict) -> Diagnostic {
    let cause = format!("{headline}: {}", verdict.cause.as_deref().unwrap_or_default());
    if verdict.outcome != Outcome::Failed {
        return Diagnostic::new(codes::NOT_RUN, cause).severity(Severity::Warning);
    }
    let is_list = verdict.details.first().is_some_and(|first| cause.contains(first.as_str()));
    let skipped = if is_list { 1 } else { verdict.details.len().saturating_sub(LOG_LINES) };
    let failure = Diagnostic::new(codes::VERIFICATION_FAILED, cause).details(&verdict.details[skipped..]);
    let log =
        verdict.log.as_ref().map(|log| format!("the log is {}, and ", log.display())).unwrap_or_default();
    failure.help(format!("{log}--shell opens the root"))
}

impl Group {
    fn label(&self) -> String {
        self.distro.as_ref().map_or(self.format.to_string(), |distro| format!("{} for {distro}", self.format))
    }

    /// What a failure blocks goes without saying, until a waiver lets the run succeed.
    fn blocked_by_waived(&self) -> Vec<String> {
        let has = |outcome| self.verdicts().any(|(_, verdict)| verdict.outcome == outcome);
        let line = |row: &Row| {
            let blocked =
                row.verdicts.iter().filter(|verdict| verdict.is_blocked()).map(Verdict::name).join(", ");
            (!blocked.is_empty()).then(|| format!("{} ({}): {blocked}", row.package, self.label()))
        };
        if has(Outcome::Waived) && !has(Outcome::Failed) {
            self.rows.iter().filter_map(line).collect()
        } else {
            vec![]
        }
    }

    fn table(&self) -> String {
        let columns: Vec<Scenario> =
            self.verdicts().map(|(_, verdict)| verdict.scenario).sorted().dedup().collect();
        let width = |scenario: &Scenario| scenario.to_string().len().max("not run".len());
        let names = self.rows.iter().map(|row| row.package.chars().count()).max().unwrap_or_default();
        let heads = columns.iter().map(|scenario| format!("{scenario:0$}", width(scenario))).join(" ");
        let bold = Style::new().bold();
        let mut lines = vec![format!("{bold}{}{bold:#}", self.title()), format!("  {:names$}  {heads}", "")];
        for row in &self.rows {
            let cells = columns.iter().map(|scenario| cell(row, *scenario, width(scenario))).join("");
            lines.push(format!("  {:names$}  {cells}", row.package));
        }
        lines.extend(self.verdicts().filter_map(|(row, verdict)| {
            Some(format!("  waived: {}, {}: {}", row.package, verdict.name(), verdict.waiver.as_ref()?))
        }));
        lines.extend(self.notes.iter().map(|note| format!("  note: {note}")));
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

fn cell(row: &Row, scenario: Scenario, width: usize) -> String {
    let verdicts = row.verdicts.iter().filter(|verdict| verdict.scenario == scenario);
    let (style, text) = match worst(verdicts.map(|verdict| verdict.outcome)) {
        Some(Outcome::Passed) => (AnsiColor::Green.on_default(), "ok"),
        Some(Outcome::Failed) => (AnsiColor::Red.on_default().bold(), "FAIL"),
        Some(Outcome::NotRun) => (AnsiColor::Yellow.on_default(), "not run"),
        Some(Outcome::Waived) => (AnsiColor::Cyan.on_default(), "waived"),
        None => (Style::new().dimmed(), "-"),
    };
    format!("{style}{text}{style:#}{:1$}", "", width + 1 - text.len())
}
