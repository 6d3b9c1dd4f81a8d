//! One build in one system: it opens the environment, and gathers the verdicts into a group of the report.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use formats::index::Outcome;
use itertools::Itertools;
use sandbox::SystemSource;

use super::assertions::Findings;
use super::matrix::Assignment;
use super::packages::TestPackage;
use super::previous::Previous;
use super::report::Skip;
use super::roots::{Environment, Externals};
use super::run::Finished;
use super::scenarios::{Cell, RowId};
use super::{Group, Row, Scenario, Verdict};

pub struct Batch<'a> {
    pub env: Option<Environment<'a>>,
    /// Has rows only for the packages that cannot be tested at all.
    group: Group,
}

impl<'a> Batch<'a> {
    pub fn open(
        assignment: &Assignment<'a>,
        previous: &Previous,
        mut externals: Externals<'a>,
    ) -> Result<Self> {
        let Assignment { build, distro, target, dependencies } = assignment;
        let group = |engine, rows| Group {
            format: build.format,
            distro: distro.map(|distro| distro.to_string()).or(build.distro.clone()),
            engine,
            system: None,
            root: None,
            stand_in: false,
            notes: vec![],
            rows,
        };
        let target = match target {
            Ok(target) => target,
            Err(missing) => {
                let rows = build.set.iter().map(|package| skipped(package, missing.skip.clone())).collect();
                return Ok(Self { env: None, group: group(missing.engine, rows) });
            }
        };
        let unusable = |package: &Arc<TestPackage>| Some(skipped(package, package.skipped.clone()?));
        let mut group = group(target.sandbox.kind, build.set.iter().filter_map(unusable).collect());
        group.system = Some(target.system.name.clone());
        group.root = (target.source != SystemSource::LikeHost).then(|| target.source.to_string());
        group.notes.extend(target.note.clone());

        let current = build.set.testable();
        if current.is_empty() {
            return Ok(Self { env: None, group });
        }
        externals.repos.extend(dependencies.clone());
        let env =
            Environment::open(target, current, previous.for_build(build, target)?.testable(), externals)?;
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
            let fails = |(at, verdict): &&(usize, Verdict)| {
                verdict.outcome == Outcome::Failed && still_fails(&job.runner.job.tests[*at].cell)
            };
            Some((job, job.verdicts.iter().find(fails)?.0))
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

fn rows(env: &Environment, finished: &[Finished]) -> Vec<Row> {
    let mut cells: BTreeMap<&Cell, Verdict> = BTreeMap::new();
    for Finished { runner, verdicts } in finished.iter().filter(|job| std::ptr::eq(job.runner.env, env)) {
        for (at, verdict) in verdicts {
            let known = cells.entry(&runner.job.tests[*at].cell);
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
    let host = "this machine is not a clean root, so what it has installed can hide a forgotten dependency";
    let archives = "the archives were unpacked into one prefix with a space in its path, and given the libraries that they need";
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
        env.format.is_archive().then(|| archives.to_owned()),
        base.map(|path| format!("the base {path} supplied the rest of ROCm")),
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

fn skipped(package: &TestPackage, skip: Skip) -> Row {
    row(package, vec![Findings::skipped(skip).into_verdict(Scenario::Install)])
}
