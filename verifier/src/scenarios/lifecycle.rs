//! The life of a DEB or RPM: alone, with the others, moved, and removed.

use std::slice;
use std::sync::Arc;

use itertools::Itertools;
use sandbox::{Role, Step};

use super::builder::{JobBuilder, JobPlanner, moved};
use super::{Job, RowId};
use crate::Scenario;
use crate::assertions::Assertion;
use crate::packages::{Packages, TestPackage};
use crate::roots::LocalRepo;

impl<'a> JobPlanner<'a> {
    pub fn native_jobs(self) -> Vec<Job> {
        let packages = &self.env.current;
        let sets = self.sets();
        let mut jobs = Vec::new();
        let mut not_yet_alone = packages.clone();
        for (row, all) in &sets {
            if all.len() > 1 {
                let top = all.iter().find(|package| self.pulls_in(package, all));
                not_yet_alone =
                    not_yet_alone.only(|package| !top.is_some_and(|top| Arc::ptr_eq(top, package)));
                jobs.push(self.together(*row, all, top));
            }
            jobs.extend(self.relocations(*row, all));
            jobs.extend(self.beside_rocm(*row, all));
        }
        jobs.extend(not_yet_alone.iter().map(|package| self.alone(package, &sets)));
        jobs.extend(packages.iter().filter_map(|package| self.development(slice::from_ref(package))));
        jobs.extend(packages.iter().filter_map(|package| self.with_optional_python(package)));
        jobs.extend(self.jobs_with_previous(&sets));
        jobs
    }

    /// A builder that will look at the files of `packages`, and end with a removal.
    pub fn watched(self, about: RowId, scenario: Scenario, packages: &[Arc<TestPackage>]) -> JobBuilder<'a> {
        let mut builder = self.builder(about, scenario);
        builder.require(builder.manager("mark"));
        builder.require(Step::new(["snapshot", "take"]));
        builder.note_folders(packages);
        builder
    }

    fn alone(self, package: &Arc<TestPackage>, sets: &[(RowId, Packages)]) -> Job {
        let wanted = Packages::new(vec![package.clone()]);
        let mut builder = self.watched(self.env.row_of(package), Scenario::Install, &wanted);
        builder.install(LocalRepo::Current, &wanted);
        builder.examine(package);
        if !sets.iter().any(|(_, all)| all.len() > 1 && all.has(package)) {
            builder.scenario(Scenario::Reinstall).reinstall(&wanted);
        }
        builder.scenario(Scenario::Remove).remove_all();
        builder.job
    }

    /// Whether installing `package` alone installs exactly `all`.
    fn pulls_in(self, package: &Arc<TestPackage>, all: &Packages) -> bool {
        let closure = self.env.current.closure(slice::from_ref(package));
        closure.len() == all.len() && closure.iter().all(|needed| all.has(needed))
    }

    /// If `top` pulls in all the others, one installation serves both its row and `row`.
    fn together(self, row: RowId, all: &Packages, top: Option<&Arc<TestPackage>>) -> Job {
        let first_row = top.map_or(row, |top| self.env.row_of(top));
        let mut builder = self.watched(first_row, Scenario::Install, all);
        builder.install(LocalRepo::Current, &top.map_or(all.clone(), |top| Packages::new(vec![top.clone()])));
        if let Some(top) = top {
            builder.examine(top);
            // The resolver may have met a choice in another way.
            let complete = builder.manager("complete").args([LocalRepo::Current.name()]).args(all.pins());
            builder.row(row).scenario(Scenario::Install).require(complete);
        }
        builder.scenario(Scenario::Files).file_attributes(all);
        builder.file_digests(&all.only(|package| self.env.row_of(package) != first_row));
        builder.scenario(Scenario::Loads).loads(all);
        builder.scenario(Scenario::Reinstall).reinstall(all);
        builder.row(first_row).scenario(Scenario::Remove).remove_all();
        if top.is_some() {
            builder.row(row).compare_with_snapshot();
        }
        builder.job
    }

    /// `rpm --prefix`, for each prefix whose packages, and all that they need, allow it.
    fn relocations(self, row: RowId, all: &Packages) -> Vec<Job> {
        let can_move = |package: &Arc<TestPackage>| {
            let closure = self.env.current.closure(slice::from_ref(package));
            !package.prefix.is_shared()
                && closure.iter().all(|needed| needed.relocatable && needed.prefix == package.prefix)
        };
        let movable = all.only(can_move);
        let relocation = |prefix| {
            let wanted = movable.only(|package| package.prefix == prefix);
            let mut builder = self.builder(row, Scenario::Relocate);
            let assertion = builder.prepare_for(LocalRepo::Current, &wanted);
            builder.move_prefix(&prefix);
            builder.note_folders(&wanted);
            let files =
                builder.installed.iter().map(|package| LocalRepo::Current.path_of(package)).collect_vec();
            builder.assert(
                builder.manager("relocate").args([moved(&prefix)]).args(files).role(Role::Required),
                assertion,
            );
            for package in wanted.iter() {
                builder.about(package).files(slice::from_ref(package));
                builder.loads(slice::from_ref(package));
                builder.smoke(package);
            }
            builder.job
        };
        movable.iter().map(|package| package.prefix.clone()).unique().map(relocation).collect()
    }
}

impl JobBuilder<'_> {
    fn reinstall(&mut self, wanted: &Packages) {
        self.test(self.manager("reinstall").args([LocalRepo::Current.name()]).args(wanted.pins()));
        self.files(wanted);
    }

    pub fn remove_all(&mut self) {
        self.require(self.manager("remove"));
        self.compare_with_snapshot();
    }

    pub fn compare_with_snapshot(&mut self) {
        self.assert(Step::new(["snapshot", "compare"]), Assertion::Removal(self.installed.clone()));
    }
}
