//! A DEB or RPM that meets the previous release: it replaces it, or is installed beside it.

use std::collections::HashSet;
use std::sync::Arc;

use formats::model::{Format, RelationKind, Target};
use itertools::Itertools;
use sandbox::Step;

use super::builder::{JobBuilder, JobPlanner};
use super::{Job, RowId};
use crate::Scenario;
use crate::assertions::{Assertion, Losses};
use crate::packages::{Packages, TestPackage};
use crate::roots::LocalRepo;

impl JobPlanner<'_> {
    /// `sets` are the packages that can be installed together, each with its row.
    pub fn jobs_with_previous(self, sets: &[(RowId, Packages)]) -> Vec<Job> {
        let of_set = |&(row, ref all): &(RowId, Packages)| {
            self.upgrades(row, all).into_iter().chain(self.side_by_side(row, all))
        };
        let jobs = sets.iter().flat_map(of_set).collect_vec();
        if jobs.is_empty() && self.env.externals.has_previous {
            let nothing = Step::not_run("--previous has no earlier version of these packages");
            return vec![self.settled_upgrade(sets[0].0, nothing)];
        }
        jobs
    }

    fn settled_upgrade(self, row: RowId, verdict: Step) -> Job {
        let mut builder = self.builder(row, Scenario::Upgrade);
        builder.test(verdict);
        builder.job
    }

    fn upgrades(self, row: RowId, all: &Packages) -> Vec<Job> {
        let is_released = |old: &TestPackage| self.env.current.named(old.name()).is_some();
        // A package that is still released is upgraded by its own new version, whatever else replaces it.
        let old = self.env.previous.only(|old| match is_released(old) {
            true => all.named(old.name()).is_some(),
            false => all
                .iter()
                .any(|new| replacement(new, old).is_some() || all.admits(old) && takes_files(new, old)),
        });
        let old = old.compatible();
        // As `apt dist-upgrade --no-install-recommends` and `dnf upgrade` choose, and the new names of renamed ones.
        let succeeds = |new: &TestPackage, old: &TestPackage| {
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
                return vec![self.settled_upgrade(row, Step::failing(&cause))];
            }
        }
        let mut jobs = vec![self.by_resolver(row, &old, &new, all)];
        jobs.extend(self.by_dpkg(row, &old, all));
        // A user who has only one of the packages gets only its successors, and what those ask for.
        for alone in old.iter().filter(|_| old.len() > 1) {
            let successors = new.only(|new| succeeds(new, alone));
            let (row, alone) =
                (successors.first().map(|new| self.env.row_of(new)), Packages::new(vec![alone.clone()]));
            jobs.extend(row.map(|row| self.by_resolver(row, &alone, &successors, all)));
        }
        jobs
    }

    fn by_resolver(self, row: RowId, old: &Packages, new: &Packages, all: &Packages) -> Job {
        let mut builder = self.watched(row, Scenario::Upgrade, new);
        builder.install(LocalRepo::Previous, old);
        let previous = builder.installed.clone();
        builder.require(Step::new(["losses", "before"]));
        builder.upgrade(old, new);
        let losses = Losses {
            previous,
            upgraded: self.env.current.closure(new),
            release: self.env.current.closure(all),
        };
        builder.assert(Step::new(["losses", "after"]), Assertion::Losses(losses));
        builder.files(new);
        builder.loads(new);
        new.iter().for_each(|package| builder.smoke(package));
        builder.remove_all();
        builder.job
    }

    /// `dpkg -i` takes packages in the order given, and the worst one starts with those that take over files.
    fn by_dpkg(self, row: RowId, old: &Packages, all: &Packages) -> Option<Job> {
        let takers = all.only(|new| new.format == Format::Deb && old.iter().any(|old| takes_files(new, old)));
        let mut builder = self.builder(row, Scenario::Upgrade);
        builder.install(LocalRepo::Previous, old);
        builder.test(
            builder.manager("unpack").args(takers.iter().map(|taker| LocalRepo::Current.path_of(taker))),
        );
        (!takers.is_empty()).then_some(builder.job)
    }

    /// Packages with a version in their names must install beside the previous ones, and outlive them,
    /// unless they declare that they cannot.
    fn side_by_side(self, row: RowId, all: &Packages) -> Option<Job> {
        let family =
            |package: &TestPackage| package.name().replace(|c: char| c.is_ascii_digit() || c == '.', "");
        let is_sibling = |new: &TestPackage, old: &TestPackage| family(new) == family(old);
        let old = self.env.previous.only(|old| {
            self.env.current.named(old.name()).is_none()
                && all.admits(old)
                && all.iter().any(|new| is_sibling(new, old))
        });
        let new = all.only(|new| old.iter().any(|old| is_sibling(new, old)));
        if new.is_empty() {
            return None;
        }
        let old = old.compatible();
        let both = [&old[..], &new[..]].concat();
        let mut builder = self.watched(row, Scenario::SideBySide, &both);
        builder.install(LocalRepo::Previous, &old);
        builder.install(LocalRepo::Current, &new);
        builder.files(&both);
        builder.loads(&both);
        builder.require(builder.manager("remove").args(old.iter().map(|package| package.name())));
        builder.files(&new);
        builder.loads(&new);
        builder.remove_all();
        Some(builder.job)
    }
}

impl JobBuilder<'_> {
    fn upgrade(&mut self, old: &Packages, new: &Packages) {
        // dnf and zypper take a package of the installed version only when told to install it again.
        let is_rebuilt = |new: &Arc<TestPackage>| {
            let has_version = |old: &Arc<TestPackage>| {
                old.metadata.version.compare(&new.metadata.version, new.format).is_eq()
            };
            new.format == Format::Rpm && old.named(new.name()).is_some_and(has_version)
        };
        let rebuilt = new.only(is_rebuilt);
        let keeps_architecture = |new: &Arc<TestPackage>| {
            old.named(new.name()).is_some_and(|old| old.metadata.architecture == new.metadata.architecture)
        };
        for (verb, same) in [("reinstall", true), ("change-architecture", false)] {
            let pins = rebuilt.only(|new| keeps_architecture(new) == same).pins();
            if !pins.is_empty() {
                self.require(self.manager(verb).args([LocalRepo::Current.name()]).args(pins));
            }
        }
        self.install(LocalRepo::Current, new);
    }
}

/// The entry of Replaces or Obsoletes in which `new` names `old`.
fn replacement<'a>(new: &'a TestPackage, old: &TestPackage) -> Option<&'a Target> {
    new.metadata.targets(RelationKind::Replaces).find(|target| target.name == old.name())
}

fn obsoletes(target: &Target, old: &TestPackage) -> bool {
    target.bound.as_ref().is_none_or(|bound| bound.admits(&old.metadata.version, old.format))
}

/// Whether `new` has a file that `old` had under another package name.
fn takes_files(new: &TestPackage, old: &TestPackage) -> bool {
    new.name() != old.name() && {
        let files: HashSet<_> = new.files().collect();
        old.files().any(|path| files.contains(path))
    }
}
