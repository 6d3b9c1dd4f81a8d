//! One group of the report on its way: a build of packages, the distribution it is meant for, and its environment.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use formats::distro::Distro;
use formats::index::Outcome;
use itertools::Itertools;

use super::assertions::Findings;
use super::packages::{DistroBuild, Packages, TestPackage};
use super::roots::{Environment, Externals};
use super::scenarios::{Cell, RowId};
use super::schedule::Finished;
use super::targets::{Target, Targets};
use super::{Group, Row, Scenario, Verdict};

pub struct Batch<'a> {
    pub env: Option<Environment<'a>>,
    /// Has rows only for the packages that cannot be tried at all.
    group: Group,
}

impl<'a> Batch<'a> {
    pub fn open(
        build: &DistroBuild,
        distro: Option<Distro>,
        previous: &[DistroBuild],
        targets: &mut Targets<'a>,
        externals: Externals<'a>,
    ) -> Result<Self> {
        let name = distro.map(|distro| distro.to_string()).or(build.distro.clone());
        let group = |engine, rows| Group {
            format: build.format,
            distro: name.clone(),
            engine,
            system: None,
            stand_in: false,
            notes: vec![],
            rows,
        };
        let (sandbox, origin, note) = match targets.find(build.format, distro)? {
            Target::Found(sandbox, origin, note) => (sandbox, origin, note),
            Target::Missing(engine, why) => {
                let rows = build.set.iter().map(|package| skipped(package, why.clone())).collect();
                return Ok(Self { env: None, group: group(engine, rows) });
            }
        };
        let unusable = |package: &Arc<TestPackage>| Some(skipped(package, package.skip_reason.clone()?));
        let mut group = group(sandbox.kind, build.set.iter().filter_map(unusable).collect());
        group.system = Some(origin.name.clone());
        group.notes.extend(note);

        let current = testable(build);
        if current.is_empty() {
            return Ok(Self { env: None, group });
        }
        let earlier = predecessor(build, previous).map(testable).unwrap_or_default();
        let env = Environment::open(sandbox, origin, current, earlier, externals)?;
        group.stand_in = env.is_stand_in();
        group.notes.extend(notes(&env));
        Ok(Self { env: Some(env), group })
    }

    pub fn title(&self) -> String {
        self.group.title()
    }

    pub fn finish(&self, finished: &[Finished]) -> Group {
        let mut group = self.group.clone();
        group.rows.splice(0..0, self.env.iter().flat_map(|env| rows(env, finished)));
        group
    }

    /// The job and the index of the test that gave `group` a failure that is not waived.
    pub fn first_failure<'f, 's>(
        &self,
        group: &Group,
        finished: &'f [Finished<'s>],
    ) -> Option<(&'f Finished<'s>, usize)> {
        let env = self.env.as_ref()?;
        let still_fails = |cell: &Cell| {
            group.verdicts().any(|(row, verdict)| {
                let is_same = (verdict.scenario, &verdict.check) == (cell.scenario, &cell.check);
                is_same && verdict.outcome == Outcome::Failed && row.package == row_name(env, cell.about)
            })
        };
        finished.iter().filter(|job| std::ptr::eq(job.runner.env, env)).find_map(|job| {
            let mut tests = job.runner.job.tests.iter().zip(&job.verdicts);
            let at = tests
                .position(|(test, verdict)| verdict.outcome == Outcome::Failed && still_fails(&test.cell));
            Some((job, at?))
        })
    }
}

fn row_name(env: &Environment, about: RowId) -> String {
    match about {
        RowId::Package(index) => env.current[index].name().to_owned(),
        RowId::AllTogether(0) => "(all together)".to_owned(),
        RowId::AllTogether(set) => format!("(all together {})", set + 1),
    }
}

fn testable(build: &DistroBuild) -> Packages {
    build.set.only(|package| package.skip_reason.is_none())
}

/// The earlier build for the same distribution, or else for any. Archives have no upgrades.
fn predecessor<'c>(build: &DistroBuild, previous: &'c [DistroBuild]) -> Option<&'c DistroBuild> {
    let earlier = previous.iter().filter(|old| old.format == build.format && build.format.is_native());
    earlier
        .filter(|old| old.distro == build.distro || old.distro.is_none())
        .max_by_key(|old| old.distro.is_some())
}

fn rows(env: &Environment, finished: &[Finished]) -> Vec<Row> {
    let mut cells: BTreeMap<&Cell, Verdict> = BTreeMap::new();
    for Finished { runner, verdicts } in finished.iter().filter(|job| std::ptr::eq(job.runner.env, env)) {
        for (test, verdict) in runner.job.tests.iter().zip(verdicts) {
            let known = cells.entry(&test.cell);
            known.and_modify(|known| known.merge(verdict.clone())).or_insert_with(|| verdict.clone());
        }
    }
    let by_row = cells.into_iter().chunk_by(|(cell, _)| cell.about);
    let rows = by_row.into_iter().map(|(about, cells)| {
        let verdicts = cells.map(|(_, verdict)| verdict).collect();
        match about {
            RowId::Package(index) => row(&env.current[index], verdicts),
            RowId::AllTogether(_) => {
                Row { package: row_name(env, about), file_name: None, sha256: None, verdicts }
            }
        }
    });
    rows.collect()
}

/// What limits the worth of the environment's verdicts.
fn notes(env: &Environment) -> Vec<String> {
    let stand_in = "rpm and dnf ran in a root that is not RPM-based; --image or --distro gives a real one";
    let host = "this machine is no clean root: what it has installed can hide a forgotten dependency";
    let archives =
        "all were unpacked into one moved prefix with a space, beside the libraries that they need";
    let base = env.externals.base.map(|base| base.given.path.display());
    let sets = env.current.compatible_sets();
    let conflicts = sets.iter().enumerate().filter(|(_, set)| set.len() > 1).filter_map(|(index, set)| {
        let apart =
            env.current.iter().filter(|package| !set.has(package)).map(|package| package.name()).join(", ");
        let row = row_name(env, RowId::AllTogether(index));
        (!apart.is_empty()).then(|| format!("because of declared conflicts, {row} leaves out {apart}"))
    });
    let notes = [
        env.is_stand_in().then(|| stand_in.to_owned()),
        env.sandbox.is_host().then(|| host.to_owned()),
        (!env.format.is_native()).then(|| archives.to_owned()),
        base.map(|path| format!("the base {path} stood for the rest of ROCm")),
    ];
    notes.into_iter().flatten().chain(conflicts).collect()
}

fn row(package: &TestPackage, verdicts: Vec<Verdict>) -> Row {
    Row {
        package: package.name().to_owned(),
        file_name: package.path.file_name().map(|name| name.to_string_lossy().into_owned()),
        sha256: Some(package.sha256.clone()),
        verdicts,
    }
}

fn skipped(package: &TestPackage, why: String) -> Row {
    row(package, vec![Findings::not_run(why).into_verdict(Scenario::Install)])
}
