//! A DEB or RPM that meets the previous release: it replaces it, or is installed beside it.

use std::collections::HashSet;
use std::sync::Arc;

use formats::model::{Bound, Comparison, Format, RelationKind, Target};
use itertools::Itertools;
use sandbox::Step;

use super::draft::{Draft, Planner};
use super::{About, Job};
use crate::Scenario;
use crate::judge::{Judge, Losses};
use crate::packages::{Set, Subject};
use crate::roots::Shelf;

impl Planner<'_> {
    /// `sets` are the packages that can be installed together, each with its row.
    pub fn jobs_with_previous(self, sets: &[(About, &Set)]) -> Vec<Job> {
        let of_set = |&(row, all): &(About, &Set)| {
            self.upgrades(row, all).into_iter().chain(self.side_by_side(row, all))
        };
        let jobs = sets.iter().flat_map(of_set).collect_vec();
        if jobs.is_empty() && self.site.around.has_previous {
            let nothing = Step::not_run("--previous has no earlier version of these packages");
            return vec![self.untried_upgrade(sets[0].0, nothing)];
        }
        jobs
    }

    fn untried_upgrade(self, row: About, verdict: Step) -> Job {
        let mut draft = self.draft(row, Scenario::Upgrade);
        draft.probe(verdict);
        draft.job
    }

    fn upgrades(self, row: About, all: &Set) -> Vec<Job> {
        let is_released = |old: &Subject| self.site.current.named(old.name()).is_some();
        // A package that is still released is upgraded by its own new version, whatever else replaces it.
        let old = self.site.previous.only(|old| match is_released(old) {
            true => all.named(old.name()).is_some(),
            false => all
                .iter()
                .any(|new| replacement(new, old).is_some() || all.admits(old) && takes_files(new, old)),
        });
        let old = old.compatible();
        // As `apt dist-upgrade --no-install-recommends` and `dnf upgrade` choose, and the new names of renamed ones.
        let succeeds = |new: &Subject, old: &Subject| {
            let replaces = |target| !is_released(old) || new.format == Format::Rpm && obsoletes(target, old);
            new.name() == old.name() || replacement(new, old).is_some_and(replaces)
        };
        let new = all.only(|new| old.iter().any(|old| succeeds(new, old)));
        if new.is_empty() {
            return vec![];
        }
        // A resolver installs an older version when told to, but would never upgrade to it.
        for (new, old) in new.iter().filter_map(|new| Some((new, old.named(new.name())?))) {
            let (now, then) = (&new.metadata.version, &old.metadata.version);
            if now.compare(then, new.format).is_lt() {
                let cause = format!("{} {now} sorts before the previous {then}", new.name());
                return vec![self.untried_upgrade(row, Step::failing(&cause))];
            }
        }
        [self.by_resolver(row, &old, &new, all)].into_iter().chain(self.by_dpkg(row, &old, all)).collect()
    }

    fn by_resolver(self, row: About, old: &Set, new: &Set, all: &Set) -> Job {
        let mut draft = self.watched(row, Scenario::Upgrade, new);
        draft.install(Shelf::Previous, old);
        let previous = draft.installed.clone();
        draft.gate(Step::new(["losses", "before"]));
        draft.upgrade(old, new);
        let losses = Losses {
            previous,
            upgraded: self.site.current.closure(new),
            release: self.site.current.closure(all),
        };
        draft.judged(Step::new(["losses", "after"]), Judge::Losses(losses));
        draft.files(new);
        draft.loads(new);
        new.iter().for_each(|subject| draft.smoke(subject));
        draft.remove_all();
        draft.job
    }

    /// `dpkg -i` takes packages in the order given, and the worst one starts with those that take over files.
    fn by_dpkg(self, row: About, old: &Set, all: &Set) -> Option<Job> {
        let takers = all.only(|new| new.format == Format::Deb && old.iter().any(|old| takes_files(new, old)));
        let mut draft = self.draft(row, Scenario::Upgrade);
        draft.install(Shelf::Previous, old);
        draft.probe(draft.manager("unpack").args(takers.iter().map(|taker| Shelf::Current.path_of(taker))));
        (!takers.is_empty()).then_some(draft.job)
    }

    /// Packages with a version in their names must install beside the previous ones, and outlive them,
    /// unless they declare that they cannot.
    fn side_by_side(self, row: About, all: &Set) -> Option<Job> {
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
        let mut draft = self.watched(row, Scenario::SideBySide, &both);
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
}

impl Draft<'_> {
    fn upgrade(&mut self, old: &Set, new: &Set) {
        // dnf and zypper take a package of the installed version only when told to install it again.
        let is_rebuilt = |new: &Arc<Subject>| {
            let has_version =
                |old: &Arc<Subject>| old.metadata.version.compare(&new.metadata.version, new.format).is_eq();
            new.format == Format::Rpm && old.named(new.name()).is_some_and(has_version)
        };
        let rebuilt = new.only(is_rebuilt);
        let keeps_architecture = |new: &Arc<Subject>| {
            old.named(new.name()).is_some_and(|old| old.metadata.architecture == new.metadata.architecture)
        };
        for (verb, same) in [("reinstall", true), ("change-architecture", false)] {
            let pins = rebuilt.only(|new| keeps_architecture(new) == same).pins();
            if !pins.is_empty() {
                self.gate(self.manager(verb).args([Shelf::Current.name()]).args(pins));
            }
        }
        self.install(Shelf::Current, new);
    }
}

/// The entry of Replaces or Obsoletes in which `new` names `old`.
fn replacement<'a>(new: &'a Subject, old: &Subject) -> Option<&'a Target> {
    new.metadata.targets(RelationKind::Replaces).find(|target| target.name == old.name())
}

fn obsoletes(target: &Target, old: &Subject) -> bool {
    let Some(Bound { comparison, version }) = &target.bound else { return true };
    let mut installed = old.metadata.version.clone();
    // To rpm, a version without a release stands for every release.
    installed.release.take_if(|_| !version.contains('-'));
    let order = old.format.compare_versions(&installed.to_string(), version);
    match comparison {
        Comparison::Less => order.is_lt(),
        Comparison::AtMost => order.is_le(),
        Comparison::Equal => order.is_eq(),
        Comparison::AtLeast => order.is_ge(),
        Comparison::Greater => order.is_gt(),
    }
}

/// Whether `new` has a file that `old` had under another package name.
fn takes_files(new: &Subject, old: &Subject) -> bool {
    new.name() != old.name() && {
        let files: HashSet<_> = new.files().collect();
        old.files().any(|path| files.contains(path))
    }
}
