//! Decides what of a report the user is told, and what fails the run.

use formats::index::Outcome;
use itertools::Itertools;
use rocpack_core::{Allow, Detail, Diagnostic, Severity, allow, codes};

use super::{Group, Obstacle, Report, Row, Scenario, Verdict};

const LOG_LINES: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// All, if empty. Each that is named must run.
    pub scenarios: Vec<Scenario>,
    /// Whether every test that did not run, and an unused waiver, fail the run.
    pub strict: bool,
    pub allow: Vec<Allow>,
}

type Cell<'a> = (&'a Group, &'a Row, &'a Verdict);

impl Policy {
    pub(crate) fn includes(&self, scenario: Scenario) -> bool {
        self.scenarios.is_empty() || self.scenarios.contains(&scenario)
    }

    /// What several formats or systems have in common is said once. The most severe come last, where they are seen.
    pub(super) fn findings(&self, report: &Report) -> Vec<Diagnostic> {
        let with = |outcome| {
            report.verdicts().filter(move |(.., verdict)| verdict.outcome == outcome && !verdict.is_blocked())
        };
        let failures =
            alike(with(Outcome::Failed), |(_, row, verdict)| (&row.package, verdict.name(), &verdict.cause));
        let skipped = alike(with(Outcome::NotRun), |(.., verdict)| (verdict.name(), &verdict.cause));
        let findings = itertools::chain!(
            failures.iter().map(|cells| failure(cells)),
            skipped.iter().map(|cells| self.not_run(cells)),
            self.about_waivers(report),
            warnings(report),
            self.nothing_verified(report),
        );
        let findings = allow::waive(findings.collect(), &self.allow);
        findings.into_iter().sorted_by_key(|finding| finding.severity).collect()
    }

    fn lenient_severity(&self) -> Severity {
        if self.strict { Severity::Error } else { Severity::Warning }
    }

    fn not_run(&self, cells: &[Cell]) -> Diagnostic {
        let (.., verdict) = cells[0];
        let code = match verdict.obstacle {
            Some(Obstacle::PreviousRelease) => codes::BAD_PREVIOUS,
            Some(Obstacle::Setup) => codes::SETUP_FAILED,
            _ => codes::NOT_RUN,
        };
        let cause =
            format!("{} was not run: {}", verdict.name(), verdict.cause.as_deref().unwrap_or_default());
        let packages = alike(cells.iter().copied(), |(_, row, _)| &row.package);
        let packages = packages.iter().map(|cells| Detail::from(place(cells)).name(&cells[0].1.package));
        let finding = Diagnostic::new(code, cause).details(packages);
        match &verdict.log {
            Some(log) => finding.help(format!("{}; the log is {}", code.help, log.display())),
            None if verdict.is_gap() => finding,
            None => finding
                .severity(self.lenient_severity())
                .help("verify it on a machine or in a system that can run it"),
        }
    }

    fn about_waivers(&self, report: &Report) -> impl Iterator<Item = Diagnostic> {
        let blocked = Diagnostic::new(codes::NOT_RUN, "these scenarios could not run after a waived failure");
        let blocked = blocked.details(report.groups.iter().flat_map(blocked_by_waived));
        let unused =
            report.unused_waivers.iter().map(|unused| format!("{}={}", unused.waiver, unused.reason));
        let unused = Diagnostic::new(codes::UNUSED_WAIVER, "these waivers match no failure").details(unused);
        let unused = unused.help("remove them, or correct the package or scenario that they name");
        let severity = self.lenient_severity();
        [blocked, unused].into_iter().filter_map(move |finding| finding.severity(severity).if_any())
    }

    fn nothing_verified(&self, report: &Report) -> Option<Diagnostic> {
        let has = |outcome| report.count(outcome) > 0;
        let has_run = |scenario: &&Scenario| {
            report
                .verdicts()
                .any(|(.., verdict)| verdict.scenario == **scenario && verdict.outcome != Outcome::NotRun)
        };
        let never_run = self.scenarios.iter().filter(|scenario| !has_run(scenario)).join(", ");
        let (cause, help) = if has(Outcome::Failed) {
            return None;
        } else if !has(Outcome::Passed) {
            let help = "see the reasons above, and whether --scenario names one that applies";
            ("no scenario applies to these packages and could run".to_owned(), help)
        } else if !never_run.is_empty() {
            let help = "leave out a scenario that does not apply; upgrade and side-by-side need --previous";
            (format!("--scenario asks for {never_run}, which ran for no package"), help)
        } else {
            return None;
        };
        Some(Diagnostic::new(codes::NOTHING_VERIFIED, cause).help(help))
    }
}

fn failure(cells: &[Cell]) -> Diagnostic {
    let (.., verdict) = cells[0];
    let cause =
        format!("{}, {}: {}", place(cells), verdict.name(), verdict.cause.as_deref().unwrap_or_default());
    let is_list = verdict.details.first().is_some_and(|first| cause.contains(first.as_str()));
    let skipped = if is_list { 1 } else { verdict.details.len().saturating_sub(LOG_LINES) };
    let log =
        verdict.log.as_ref().map(|log| format!("the log is {}, and ", log.display())).unwrap_or_default();
    let reused = if verdict.reused {
        "; this result is from an earlier run, and --fresh repeats the test"
    } else {
        ""
    };
    let failure = Diagnostic::new(codes::VERIFICATION_FAILED, cause).details(&verdict.details[skipped..]);
    failure.help(format!("{log}--shell opens the root{reused}"))
}

fn warnings(report: &Report) -> impl Iterator<Item = Diagnostic> {
    let unmovable = report.verdicts().filter_map(|(_, row, verdict)| {
        let line = format!("{}, {}: {}", row.package, verdict.name(), verdict.when_moved.as_ref()?);
        Some(Detail::from(line).name(&row.package))
    });
    let cause = "these work at the archive's own prefix, but not at another one with a space in its path";
    let unmovable = Diagnostic::new(codes::NOT_RELOCATABLE, cause).details(unmovable.unique());
    let undefined =
        report.verdicts().flat_map(|(_, row, verdict)| verdict.warnings.iter().map(move |line| (row, line)));
    let undefined =
        undefined.unique_by(|(_, line)| *line).map(|(row, line)| Detail::from(line).name(&row.package));
    let cause = "libraries use symbols that nothing they need defines, which suits only a plug-in";
    let undefined = Diagnostic::new(codes::UNDEFINED_SYMBOL, cause).details(undefined);
    let unmovable = unmovable.help("quote paths, and derive them from the file's own location");
    [unmovable, undefined].into_iter().filter_map(Diagnostic::if_any)
}

/// What a failure blocks goes without saying, until a waiver lets the run succeed.
fn blocked_by_waived(group: &Group) -> Vec<Detail> {
    let has = |outcome| group.verdicts().any(|(_, verdict)| verdict.outcome == outcome);
    let line = |row: &Row| {
        let blocked =
            row.verdicts.iter().filter(|verdict| verdict.is_blocked()).map(Verdict::name).join(", ");
        let line = format!("{} ({}): {blocked}", row.package, label(group));
        (!blocked.is_empty()).then(|| Detail::from(line).name(&row.package))
    };
    group.rows.iter().filter(|_| has(Outcome::Waived) && !has(Outcome::Failed)).filter_map(line).collect()
}

/// The package of `cells`, and where they ran.
fn place(cells: &[Cell]) -> String {
    format!("{} ({})", cells[0].1.package, cells.iter().map(|(group, ..)| label(group)).join(", "))
}

fn label(group: &Group) -> String {
    match (&group.distro, &group.root) {
        (Some(distro), _) => format!("{} for {distro}", group.format),
        (None, Some(root)) => format!("{} in {root}", group.format),
        (None, None) => group.format.to_string(),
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
