//! One group of the report on its way: a cut of packages, the distribution it is meant for, and its site.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::judge::Findings;
use super::packages::{Cut, Set, Subject};
use super::roots::{Site, Surroundings};
use super::runner::Runner;
use super::scenarios::Cell;
use super::venues::{Venue, Venues};
use super::{Group, Row, Scenario, Verdict, runner};
use crate::plan::Distro;

const ALL_TOGETHER: &str = "(all together)";

pub struct Batch<'a> {
    pub site: Option<Site<'a>>,
    /// Has rows only for the packages that cannot be tried at all.
    group: Group,
}

/// Pairs cuts with the distributions that were asked for. With none, each cut goes to its own.
pub fn pairings<'c>(cuts: &'c [Cut], asked: &[Distro]) -> Vec<(&'c Cut, Option<Distro>)> {
    if asked.is_empty() {
        return cuts
            .iter()
            .map(|cut| (cut, cut.distro.as_ref().and_then(|name| name.parse().ok())))
            .collect();
    }
    let is_for = |cut: &Cut, distro: Distro| {
        let tag = distro.release_tag.trim_start_matches(['.', '~']);
        cut.distro.as_deref().is_some_and(|name| name == distro.name() || name.ends_with(tag))
    };
    let mut pairs = Vec::new();
    for &distro in asked.iter().unique_by(|distro| distro.name()) {
        for cut in cuts.iter().filter(|cut| !cut.format.is_native() || cut.format == distro.format) {
            let has_own = cuts.iter().any(|other| other.format == cut.format && is_for(other, distro));
            if is_for(cut, distro) || cut.distro.is_none() && !has_own {
                pairs.push((cut, Some(distro)));
            }
        }
    }
    pairs
}

impl<'a> Batch<'a> {
    pub fn open(
        cut: &Cut,
        distro: Option<Distro>,
        previous: &[Cut],
        venues: &mut Venues<'a>,
        around: Surroundings<'a>,
    ) -> Result<Self> {
        let name = distro.map(|distro| distro.to_string()).or(cut.distro.clone());
        let group = |engine, rows| Group {
            format: cut.format,
            distro: name.clone(),
            engine,
            system: None,
            stand_in: false,
            notes: vec![],
            rows,
        };
        let (sandbox, origin, note) = match venues.find(cut.format, distro)? {
            Venue::Found(sandbox, origin, note) => (sandbox, origin, note),
            Venue::Missing(engine, why) => {
                let rows = cut.set.iter().map(|subject| untried(subject, why.clone())).collect();
                return Ok(Self { site: None, group: group(engine, rows) });
            }
        };
        let foreign = |it: &Arc<Subject>| Some(untried(it, format!("it is for {}", it.foreign.as_ref()?)));
        let mut group = group(sandbox.kind, cut.set.iter().filter_map(foreign).collect());
        group.system = Some(origin.name.clone());
        group.notes.extend(note);

        let native = |set: &Set| set.only(|subject| subject.foreign.is_none());
        let earlier = previous.iter().filter(|old| old.format == cut.format && cut.format.is_native());
        let earlier = earlier.filter(|old| old.distro == cut.distro || old.distro.is_none());
        let earlier = earlier.max_by_key(|old| old.distro.is_some()).map(|old| native(&old.set));
        let current = Some(native(&cut.set)).filter(|set| !set.is_empty());
        let site = current
            .map(|set| Site::open(sandbox, origin, set, earlier.unwrap_or_default(), around))
            .transpose()?;
        if let Some(site) = &site {
            group.stand_in = site.is_stand_in();
            group.notes.extend(notes(site));
        }
        Ok(Self { site, group })
    }

    pub fn title(&self) -> String {
        self.group.title()
    }

    pub fn finish(&self, runners: &[Runner], verdicts: &[Vec<Verdict>]) -> Group {
        let mut cells: BTreeMap<Cell, Verdict> = BTreeMap::new();
        let is_ours =
            |runner: &Runner| self.site.as_ref().is_some_and(|site| std::ptr::eq(site, runner.site));
        let ours = runners.iter().zip(verdicts).filter(|(runner, _)| is_ours(runner));
        for (trial, verdict) in ours.flat_map(|(runner, verdicts)| runner.job.trials.iter().zip(verdicts)) {
            let known = cells.entry(trial.cell.clone());
            known.and_modify(|known| known.merge(verdict.clone())).or_insert_with(|| verdict.clone());
        }
        let mut group = self.group.clone();
        let packages = self.site.iter().flat_map(|site| site.current.iter());
        let mut rows: Vec<_> = packages.map(|subject| row(subject)).collect();
        rows.push(Row { package: ALL_TOGETHER.into(), file_name: None, sha256: None, verdicts: vec![] });
        cells.into_iter().for_each(|(cell, verdict)| rows[cell.row].verdicts.push(verdict));
        group.rows.splice(0..0, rows.into_iter().filter(|row| !row.verdicts.is_empty()));
        group
    }
}

fn notes(site: &Site) -> Vec<String> {
    let mut notes = Vec::new();
    if site.is_stand_in() {
        notes.push(
            "rpm and dnf ran in a root that is not RPM-based; --image or --distro gives a real one".into(),
        );
    }
    if site.sandbox.is_host() {
        notes.push(
            "this machine is no clean root: what it has installed can hide a forgotten dependency".into(),
        );
    }
    if !site.format.is_native() {
        notes.push(
            "all were unpacked into one moved prefix with a space, beside the libraries that they need"
                .into(),
        );
    }
    if let Some(base) = site.around.base {
        notes.push(format!("the base {} stood for the rest of ROCm", base.given.path.display()));
    }
    let together = site.current.compatible();
    let apart =
        site.current.iter().filter(|it| together.named(it.name()).is_none()).map(|it| it.name()).join(", ");
    if !apart.is_empty() {
        notes.push(format!("because of declared conflicts, {ALL_TOGETHER} leaves out {apart}"));
    }
    notes
}

fn row(subject: &Subject) -> Row {
    Row {
        package: subject.name().to_owned(),
        file_name: subject.path.file_name().map(|name| name.to_string_lossy().into_owned()),
        sha256: Some(subject.sha256.clone()),
        verdicts: vec![],
    }
}

fn untried(subject: &Subject, why: String) -> Row {
    let cell = Cell { row: 0, scenario: Scenario::Install, check: None };
    Row { verdicts: vec![runner::verdict(&cell, Findings::not_run(why))], ..row(subject) }
}
