//! Matches failures against the waivers of the command line and of the packages' manifests.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use clap::ValueEnum;
use formats::index::Outcome;
use formats::model::Waiver;
use itertools::Itertools;
use rocpack_core::Globs;
use rocpack_core::error::did_you_mean;

use super::packages::Packages;
use super::report::{Policy, UnusedWaiver};
use super::scenarios::MOVED_SUFFIX;
use super::{Group, Row, Scenario, Verdict};

/// `--waive PACKAGE:SCENARIO[:WHERE]=REASON`.
#[derive(Clone, Debug)]
pub struct WaiverOption {
    pattern: String,
    packages: Globs,
    waiver: Waiver,
}

impl FromStr for WaiverOption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let usage = || "write PACKAGE:SCENARIO[:WHERE]=REASON".to_owned();
        let (selector, reason) = text.split_once('=').ok_or_else(usage)?;
        let (pattern, rest) =
            selector.split_once(':').filter(|(name, _)| !name.is_empty()).ok_or_else(usage)?;
        let (test, scopes) = match rest.split_once(':') {
            Some((test, scopes)) => (test, scopes.split(',').map(str::parse).try_collect()?),
            None => (rest, vec![]),
        };
        let (scenario, check) = match test.strip_prefix("checks/") {
            Some(check) => (Scenario::Checks, Some(check.to_owned())),
            None => (scenario_named(test)?, None),
        };
        let waiver = Waiver { scenario, check, scopes, reason: reason.parse()? };
        Ok(Self { pattern: pattern.to_owned(), packages: Globs::new([pattern])?, waiver })
    }
}

fn scenario_named(name: &str) -> Result<Scenario, String> {
    Scenario::from_str(name, true).map_err(|_| {
        let names = Scenario::value_variants().iter().map(Scenario::to_string).collect_vec();
        let guess = did_you_mean(name, names.iter().map(String::as_str));
        format!(
            "unknown scenario `{name}`; {}",
            guess.unwrap_or_else(|| format!("use one of {}", names.join(", ")))
        )
    })
}

/// A waiver, after the package name or pattern that it was written for.
type Rule<'a> = (&'a str, &'a Waiver);

pub struct Waivers<'a> {
    options: &'a [WaiverOption],
    policy: &'a Policy,
    /// Those that had the chance to match.
    applicable: Vec<Rule<'a>>,
    /// Those that matched a failure, or a scenario that did not run and so might have failed.
    used: HashSet<Rule<'a>>,
}

impl<'a> Waivers<'a> {
    pub fn new(options: &'a [WaiverOption], policy: &'a Policy) -> Self {
        Self { options, policy, applicable: vec![], used: HashSet::new() }
    }

    /// Marks the waived failures of `group`, which has the verdicts on `packages`.
    pub fn apply(&mut self, group: &mut Group, packages: &'a Packages) {
        let distro = group.distro.as_ref().and_then(|name| name.parse().ok());
        for (rule, names) in self.rules(group, packages) {
            let (_, waiver) = rule;
            if !self.policy.includes(waiver.scenario) || !waiver.applies_in(group.format, distro) {
                continue;
            }
            self.applicable.push(rule);
            // These run once for all packages, so the waiver of any of them is about that run.
            let is_shared = !names.is_empty()
                && matches!(waiver.scenario, Scenario::Upgrade | Scenario::SideBySide | Scenario::BesideRocm);
            let is_meant =
                |row: &&mut Row| names.contains(&row.package) || is_shared && row.is_all_together();
            for verdict in group.rows.iter_mut().filter(is_meant).flat_map(|row| &mut row.verdicts) {
                let is_named = waiver.check.is_none() || waiver.check == verdict.check;
                if verdict.scenario == waiver.scenario && is_named && verdict.outcome != Outcome::Passed {
                    self.used.insert(rule);
                    verdict.waive(waiver.reason.to_string());
                }
            }
        }
        waive_repeats(group);
    }

    pub fn unused(self) -> Vec<UnusedWaiver> {
        let unused = self.applicable.into_iter().unique().filter(|rule| !self.used.contains(rule));
        let describe = |(package, waiver): Rule| UnusedWaiver {
            waiver: format!("{package}:{waiver}"),
            reason: waiver.reason.to_string(),
        };
        unused.map(describe).collect()
    }

    /// Each with the names of the rows that it is for.
    fn rules(&self, group: &Group, packages: &'a Packages) -> Vec<(Rule<'a>, Vec<String>)> {
        let mut rules = Vec::new();
        for package in packages.iter() {
            for (owner, waivers) in &package.checks.waivers {
                rules.extend(
                    waivers.iter().map(|waiver| ((owner.as_str(), waiver), vec![package.name().to_owned()])),
                );
            }
        }
        for WaiverOption { pattern, packages: glob, waiver } in self.options {
            let rows = group.rows.iter().map(|row| row.package.as_str());
            let names =
                rows.chain(packages.iter().map(|package| package.name())).filter(|name| glob.matches(name));
            rules.push(((pattern.as_str(), waiver), names.map(String::from).collect()));
        }
        rules
    }
}

/// Some scenarios repeat the steps of others, and so find the same faults again. One new fault keeps them failed.
fn waive_repeats(group: &mut Group) {
    let unmoved = |fault: &String| fault.replace(MOVED_SUFFIX, "");
    let mut reasons = HashMap::new();
    for (_, verdict) in group.verdicts() {
        let Some(reason) = &verdict.waiver else { continue };
        reasons.extend(verdict.faults.iter().map(|fault| (unmoved(fault), reason.clone())));
    }
    let repeating = [
        Scenario::BesideRocm,
        Scenario::Relocate,
        Scenario::Upgrade,
        Scenario::SideBySide,
        Scenario::Reinstall,
    ];
    for row in &mut group.rows {
        let is_all_together = row.is_all_together();
        let is_repeat = |verdict: &&mut Verdict| is_all_together || repeating.contains(&verdict.scenario);
        for verdict in row.verdicts.iter_mut().filter(is_repeat) {
            let found: Option<Vec<_>> =
                verdict.faults.iter().map(|fault| reasons.get(&unmoved(fault))).collect();
            if let Some(found) = found.filter(|found| !found.is_empty()) {
                verdict.waive(found.into_iter().unique().join("; "));
            }
        }
    }
}
