//! The life of a DEB or RPM: alone, with the others, moved, and removed.

use std::slice;
use std::sync::Arc;

use itertools::Itertools;
use sandbox::{Role, Step};

use super::draft::{Draft, Planner, moved};
use super::{About, Job};
use crate::Scenario;
use crate::judge::Judge;
use crate::packages::{Set, Subject};
use crate::roots::Shelf;

impl<'a> Planner<'a> {
    pub fn native_jobs(self) -> Vec<Job> {
        let packages = &self.site.current;
        let sets = packages.compatible_sets();
        let mut jobs: Vec<_> = packages.iter().map(|subject| self.alone(subject, &sets)).collect();
        jobs.extend(packages.iter().filter_map(|subject| self.development(slice::from_ref(subject))));
        let rows = sets.iter().enumerate().map(|(index, all)| match &all[..] {
            [only] => self.site.row_of(only),
            _ => About::AllTogether(index),
        });
        let sets = rows.zip(&sets).collect_vec();
        for &(row, all) in &sets {
            jobs.extend((all.len() > 1).then(|| self.together(row, all)));
            jobs.extend(self.relocations(row, all));
        }
        jobs.extend(self.jobs_with_previous(&sets));
        jobs
    }

    /// A draft that will look at the files of `subjects`, and end with a removal.
    pub fn watched(self, about: About, scenario: Scenario, subjects: &[Arc<Subject>]) -> Draft<'a> {
        let mut draft = self.draft(about, scenario);
        draft.gate(draft.manager("mark"));
        draft.gate(Step::new(["snapshot", "take"]));
        draft.note_folders(subjects);
        draft
    }

    fn alone(self, subject: &Arc<Subject>, sets: &[Set]) -> Job {
        let wanted = Set::new(vec![subject.clone()]);
        let mut draft = self.watched(self.site.row_of(subject), Scenario::Install, &wanted);
        draft.install(Shelf::Current, &wanted);
        draft.examine(subject);
        if !sets.iter().any(|all| all.len() > 1 && all.has(subject)) {
            draft.scenario(Scenario::Reinstall).reinstall(&wanted);
        }
        draft.scenario(Scenario::Remove).remove_all();
        draft.job
    }

    fn together(self, row: About, all: &Set) -> Job {
        let mut draft = self.watched(row, Scenario::Install, all);
        draft.install(Shelf::Current, all);
        draft.scenario(Scenario::Files).files(all);
        draft.scenario(Scenario::Loads).loads(all);
        draft.scenario(Scenario::Reinstall).reinstall(all);
        draft.scenario(Scenario::Remove).remove_all();
        draft.job
    }

    /// `rpm --prefix`, for each prefix whose packages, and all that they need, allow it.
    fn relocations(self, row: About, all: &Set) -> Vec<Job> {
        let can_move = |subject: &Arc<Subject>| {
            let closure = self.site.current.closure(slice::from_ref(subject));
            !subject.prefix.is_shared()
                && closure.iter().all(|needed| needed.relocatable && needed.prefix == subject.prefix)
        };
        let movable = all.only(can_move);
        let relocation = |prefix| {
            let wanted = movable.only(|subject| subject.prefix == prefix);
            let mut draft = self.draft(row, Scenario::Relocate);
            let judge = draft.prepare_for(Shelf::Current, &wanted);
            draft.move_prefix(&prefix);
            draft.note_folders(&wanted);
            let files = draft.installed.iter().map(|subject| Shelf::Current.path_of(subject)).collect_vec();
            draft
                .judged(draft.manager("relocate").args([moved(&prefix)]).args(files).role(Role::Gate), judge);
            for subject in wanted.iter() {
                draft.about(subject).files(slice::from_ref(subject));
                draft.loads(slice::from_ref(subject));
                draft.smoke(subject);
            }
            draft.job
        };
        movable.iter().map(|subject| subject.prefix.clone()).unique().map(relocation).collect()
    }
}

impl Draft<'_> {
    fn reinstall(&mut self, wanted: &Set) {
        self.probe(self.manager("reinstall").args([Shelf::Current.name()]).args(wanted.pins()));
        self.files(wanted);
    }

    pub fn remove_all(&mut self) {
        self.gate(self.manager("remove"));
        self.judged(Step::new(["snapshot", "compare"]), Judge::Removal(self.installed.clone()));
    }
}
