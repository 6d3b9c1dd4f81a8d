//! One group of the report on its way: a cut of packages, the distribution it is meant for, and its site.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use formats::distro::Distro;
use formats::index::Outcome;
use itertools::Itertools;

use super::judge::Findings;
use super::packages::{Cut, Set, Subject};
use super::roots::{Site, Surroundings};
use super::scenarios::{About, Cell};
use super::schedule::Finished;
use super::venues::{Venue, Venues};
use super::{Group, Row, Scenario, Verdict};

pub struct Batch<'a> {
    pub site: Option<Site<'a>>,
    /// Has rows only for the packages that cannot be tried at all.
    group: Group,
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
        let hindered = |subject: &Arc<Subject>| Some(untried(subject, subject.obstacle.clone()?));
        let mut group = group(sandbox.kind, cut.set.iter().filter_map(hindered).collect());
        group.system = Some(origin.name.clone());
        group.notes.extend(note);

        let current = triable(cut);
        if current.is_empty() {
            return Ok(Self { site: None, group });
        }
        let earlier = predecessor(cut, previous).map(triable).unwrap_or_default();
        let site = Site::open(sandbox, origin, current, earlier, around)?;
        group.stand_in = site.is_stand_in();
        group.notes.extend(notes(&site));
        Ok(Self { site: Some(site), group })
    }

    pub fn title(&self) -> String {
        self.group.title()
    }

    pub fn finish(&self, finished: &[Finished]) -> Group {
        let mut group = self.group.clone();
        group.rows.splice(0..0, self.site.iter().flat_map(|site| rows(site, finished)));
        group
    }

    /// The job and the index of the trial that gave `group` a failure that is not waived.
    pub fn first_failure<'f, 's>(
        &self,
        group: &Group,
        finished: &'f [Finished<'s>],
    ) -> Option<(&'f Finished<'s>, usize)> {
        let site = self.site.as_ref()?;
        let still_fails = |cell: &Cell| {
            group.verdicts().any(|(row, verdict)| {
                let is_same = (verdict.scenario, &verdict.check) == (cell.scenario, &cell.check);
                is_same && verdict.outcome == Outcome::Failed && row.package == row_name(site, cell.about)
            })
        };
        finished.iter().filter(|job| std::ptr::eq(job.runner.site, site)).find_map(|job| {
            let mut trials = job.runner.job.trials.iter().zip(&job.verdicts);
            let at = trials
                .position(|(trial, verdict)| verdict.outcome == Outcome::Failed && still_fails(&trial.cell));
            Some((job, at?))
        })
    }
}

fn row_name(site: &Site, about: About) -> String {
    match about {
        About::Package(index) => site.current[index].name().to_owned(),
        About::AllTogether(0) => "(all together)".to_owned(),
        About::AllTogether(set) => format!("(all together {})", set + 1),
    }
}

fn triable(cut: &Cut) -> Set {
    cut.set.only(|subject| subject.obstacle.is_none())
}

/// The earlier cut for the same distribution, or else for any. Archives have no upgrades.
fn predecessor<'c>(cut: &Cut, previous: &'c [Cut]) -> Option<&'c Cut> {
    let earlier = previous.iter().filter(|old| old.format == cut.format && cut.format.is_native());
    earlier
        .filter(|old| old.distro == cut.distro || old.distro.is_none())
        .max_by_key(|old| old.distro.is_some())
}

fn rows(site: &Site, finished: &[Finished]) -> Vec<Row> {
    let mut cells: BTreeMap<&Cell, Verdict> = BTreeMap::new();
    for Finished { runner, verdicts } in finished.iter().filter(|job| std::ptr::eq(job.runner.site, site)) {
        for (trial, verdict) in runner.job.trials.iter().zip(verdicts) {
            let known = cells.entry(&trial.cell);
            known.and_modify(|known| known.merge(verdict.clone())).or_insert_with(|| verdict.clone());
        }
    }
    let by_row = cells.into_iter().chunk_by(|(cell, _)| cell.about);
    let rows = by_row.into_iter().map(|(about, cells)| {
        let verdicts = cells.map(|(_, verdict)| verdict).collect();
        match about {
            About::Package(index) => row(&site.current[index], verdicts),
            About::AllTogether(_) => {
                Row { package: row_name(site, about), file_name: None, sha256: None, verdicts }
            }
        }
    });
    rows.collect()
}

/// What limits the worth of the site's verdicts.
fn notes(site: &Site) -> Vec<String> {
    let stand_in = "rpm and dnf ran in a root that is not RPM-based; --image or --distro gives a real one";
    let host = "this machine is no clean root: what it has installed can hide a forgotten dependency";
    let archives =
        "all were unpacked into one moved prefix with a space, beside the libraries that they need";
    let base = site.around.base.map(|base| base.given.path.display());
    let sets = site.current.compatible_sets();
    let conflicts = sets.iter().enumerate().filter(|(_, set)| set.len() > 1).filter_map(|(index, set)| {
        let apart =
            site.current.iter().filter(|subject| !set.has(subject)).map(|subject| subject.name()).join(", ");
        let row = row_name(site, About::AllTogether(index));
        (!apart.is_empty()).then(|| format!("because of declared conflicts, {row} leaves out {apart}"))
    });
    let notes = [
        site.is_stand_in().then(|| stand_in.to_owned()),
        site.sandbox.is_host().then(|| host.to_owned()),
        (!site.format.is_native()).then(|| archives.to_owned()),
        base.map(|path| format!("the base {path} stood for the rest of ROCm")),
    ];
    notes.into_iter().flatten().chain(conflicts).collect()
}

fn row(subject: &Subject, verdicts: Vec<Verdict>) -> Row {
    Row {
        package: subject.name().to_owned(),
        file_name: subject.path.file_name().map(|name| name.to_string_lossy().into_owned()),
        sha256: Some(subject.sha256.clone()),
        verdicts,
    }
}

fn untried(subject: &Subject, why: String) -> Row {
    row(subject, vec![Findings::not_run(why).into_verdict(Scenario::Install)])
}
