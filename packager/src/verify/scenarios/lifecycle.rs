//! The life of a DEB or RPM: alone, with the others, moved, upgraded, beside another version, and removed.

use std::slice;
use std::sync::Arc;

use itertools::Itertools;

use super::draft::{Draft, Planner, moved};
use super::{About, Job};
use crate::model::RelationKind;
use crate::verify::Scenario;
use crate::verify::judge::Judge;
use crate::verify::packages::{Set, Subject};
use crate::verify::roots::Shelf;
use crate::verify::sandbox::{Role, Step};

impl<'a> Planner<'a> {
    pub fn native_jobs(self) -> Vec<Job> {
        let packages = &self.site.current;
        let together = packages.compatible();
        let mut jobs: Vec<_> = packages.iter().map(|subject| self.alone(subject, &together)).collect();
        jobs.extend(packages.iter().filter_map(|subject| self.development(slice::from_ref(subject))));
        jobs.extend((together.len() > 1).then(|| self.together(&together)));
        jobs.extend(self.relocations(&together));
        let with_previous =
            self.upgrade(&together).into_iter().chain(self.side_by_side(&together)).collect_vec();
        if with_previous.is_empty() && self.site.around.has_previous {
            let nothing = Step::not_run("--previous has no earlier version of these packages");
            jobs.push(self.untried_upgrade(nothing));
        }
        jobs.extend(with_previous);
        jobs
    }

    fn untried_upgrade(self, verdict: Step) -> Job {
        let mut draft = self.draft(self.row_of_all(), Scenario::Upgrade);
        draft.probe(verdict);
        draft.job
    }

    /// A draft that will look at the files of `subjects`, and end with a removal.
    fn watched(self, about: About, scenario: Scenario, subjects: &[Arc<Subject>]) -> Draft<'a> {
        let mut draft = self.draft(about, scenario);
        draft.gate(draft.manager("mark"));
        draft.gate(Step::new(["snapshot", "take"]));
        draft.note_folders(subjects);
        draft
    }

    fn alone(self, subject: &Arc<Subject>, together: &Set) -> Job {
        let wanted = Set::new(vec![subject.clone()]);
        let mut draft = self.watched(self.site.row_of(subject), Scenario::Install, &wanted);
        draft.install(Shelf::Current, &wanted);
        draft.examine(subject);
        if together.len() == 1 || together.named(subject.name()).is_none() {
            draft.scenario(Scenario::Reinstall).reinstall(&wanted);
        }
        draft.scenario(Scenario::Remove).remove_all();
        draft.job
    }

    fn together(self, all: &Set) -> Job {
        let mut draft = self.watched(About::AllTogether, Scenario::Install, all);
        draft.install(Shelf::Current, all);
        draft.scenario(Scenario::Files).files(all);
        draft.scenario(Scenario::Loads).loads(all);
        draft.scenario(Scenario::Reinstall).reinstall(all);
        draft.scenario(Scenario::Remove).remove_all();
        draft.job
    }

    /// `rpm --prefix`, for each prefix whose packages, and all that they need, allow it.
    fn relocations(self, all: &Set) -> Vec<Job> {
        let can_move = |subject: &Arc<Subject>| {
            let closure = self.site.current.closure(slice::from_ref(subject));
            !subject.prefix.is_shared()
                && closure.iter().all(|needed| needed.relocatable && needed.prefix == subject.prefix)
        };
        let movable = all.only(can_move);
        let relocation = |prefix| {
            let wanted = movable.only(|subject| subject.prefix == prefix);
            let mut draft = self.draft(self.row_of_all(), Scenario::Relocate);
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

    fn upgrade(self, all: &Set) -> Option<Job> {
        let succeeds = |new: &Subject, old: &Subject| {
            new.name() == old.name()
                || new.metadata.targets(RelationKind::Replaces).any(|target| target.name == old.name())
        };
        let old = self.site.previous.only(|old| all.iter().any(|new| succeeds(new, old))).compatible();
        let new = all.only(|new| old.iter().any(|old| succeeds(new, old)));
        if new.is_empty() {
            return None;
        }
        // A resolver installs an older version when told to, but would never upgrade to it.
        for (new, old) in new.iter().filter_map(|new| Some((new, old.named(new.name())?))) {
            let (now, then) = (&new.metadata.version, &old.metadata.version);
            if now.compare(then, new.format).is_lt() {
                let cause = format!("{} {now} sorts before the previous {then}", new.name());
                return Some(self.untried_upgrade(Step::failing(&cause)));
            }
        }
        let mut draft = self.watched(self.row_of_all(), Scenario::Upgrade, &new);
        draft.install(Shelf::Previous, &old);
        draft.install(Shelf::Current, &new);
        draft.files(&new);
        draft.loads(&new);
        new.iter().for_each(|subject| draft.smoke(subject));
        draft.remove_all();
        Some(draft.job)
    }

    /// Packages with a version in their names must install beside the previous ones, and outlive them,
    /// unless they declare that they cannot.
    fn side_by_side(self, all: &Set) -> Option<Job> {
        let family = |subject: &Subject| subject.name().replace(|c: char| c.is_ascii_digit() || c == '.', "");
        let is_sibling = |new: &Subject, old: &Subject| family(new) == family(old);
        let old = self.site.previous.only(|old| {
            self.site.current.named(old.name()).is_none()
                && all.admits(old)
                && all.iter().any(|new| is_sibling(new, old))
        });
        let new = all.only(|new| old.iter().any(|old| is_sibling(new, old)));
        if new.is_empty() {
            return None;
        }
        let old = old.compatible();
        let both = [&old[..], &new[..]].concat();
        let mut draft = self.watched(self.row_of_all(), Scenario::SideBySide, &both);
        draft.install(Shelf::Previous, &old);
        draft.install(Shelf::Current, &new);
        draft.files(&both);
        draft.loads(&both);
        draft.gate(draft.manager("remove").args(old.iter().map(|subject| subject.name())));
        draft.files(&new);
        draft.loads(&new);
        draft.remove_all();
        Some(draft.job)
    }

    fn row_of_all(self) -> About {
        if self.site.current.len() == 1 { About::Package(0) } else { About::AllTogether }
    }
}

impl Draft<'_> {
    fn reinstall(&mut self, wanted: &Set) {
        self.probe(self.manager("reinstall").args([Shelf::Current.name()]).args(wanted.pins()));
        self.files(wanted);
    }

    fn remove_all(&mut self) {
        self.gate(self.manager("remove"));
        self.judged(Step::new(["snapshot", "compare"]), Judge::Removal(self.installed.clone()));
    }
}
