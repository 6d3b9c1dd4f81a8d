//! Packages that are offered together, and what they ask of each other and of the world.
//!
//! Only the real resolver decides what is installed. This goes by names alone, to key the cache and to know
//! what to look at afterwards.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use formats::model::{Relation, RelationKind};
use itertools::Itertools;
use rocpack_core::Prefix;

use super::Subject;
use crate::names;

#[derive(Clone, Default)]
pub struct Set(Vec<Arc<Subject>>);

impl std::ops::Deref for Set {
    type Target = [Arc<Subject>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl FromIterator<Arc<Subject>> for Set {
    fn from_iter<T: IntoIterator<Item = Arc<Subject>>>(subjects: T) -> Self {
        Self(subjects.into_iter().collect())
    }
}

impl Set {
    pub fn new(subjects: Vec<Arc<Subject>>) -> Self {
        Self(subjects)
    }

    pub fn only(&self, keep: impl Fn(&Arc<Subject>) -> bool) -> Self {
        self.iter().filter(|subject| keep(subject)).cloned().collect()
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Subject>> {
        self.iter().find(|subject| subject.name() == name)
    }

    /// The prefix of most of its files. The set is not empty.
    pub fn prefix(&self) -> &Prefix {
        &self.iter().max_by_key(|subject| subject.members.len()).expect("the set is not empty").prefix
    }

    /// `wanted`, and the packages of this set that it needs. Archives declare nothing, and come all together.
    pub fn closure(&self, wanted: &[Arc<Subject>]) -> Self {
        if wanted.iter().any(|subject| !subject.format.is_native()) {
            return self.clone();
        }
        let (mut found, mut next) = (Self(wanted.to_vec()), 0);
        while let Some(subject) = found.get(next).cloned() {
            // Plain and versioned packages provide the same sonames, so those that are named must settle it.
            let is_named = |need: &&Relation| need.0.iter().any(|target| self.named(&target.name).is_some());
            for need in subject.metadata.needs().sorted_by_key(|need| !is_named(need)) {
                let provider = self.providers(need).find_or_first(|provider| found.admits(provider));
                if let Some(provider) = provider.filter(|provider| !found.has(provider)) {
                    found.0.push(provider.clone());
                }
            }
            next += 1;
        }
        found
    }

    pub fn has(&self, subject: &Arc<Subject>) -> bool {
        self.iter().any(|known| Arc::ptr_eq(known, subject))
    }

    /// The Debian packages that could stand for a soname or another RPM capability: those that `pack` found,
    /// or else those that its name suggests.
    pub fn debs_of(&self, capability: &str) -> Option<String> {
        let key = names::soname_of(capability).unwrap_or(capability);
        let recorded = self.iter().find_map(|subject| subject.checks.debian_packages.get(key));
        recorded.map(|choices| choices.join("|")).or_else(|| names::debs_of_capability(capability))
    }

    /// What its packages need and none of them provides.
    pub fn outside_needs(&self) -> BTreeSet<&Relation> {
        self.iter()
            .flat_map(|subject| subject.metadata.needs())
            .filter(|need| self.providers(need).next().is_none())
            .collect()
    }

    /// Every name in [`Self::outside_needs`].
    pub fn outside_names(&self) -> impl Iterator<Item = &str> {
        self.outside_needs().into_iter().flat_map(|need| &need.0).map(|target| target.name.as_str())
    }

    /// The libraries that its files need and none of them is.
    pub fn outside_sonames(&self) -> BTreeSet<&str> {
        let held: HashSet<_> =
            self.iter().flat_map(|subject| subject.files()).map(|path| path.file_name()).collect();
        self.needed_sonames().filter(|soname| !held.contains(soname)).collect()
    }

    pub fn needed_sonames(&self) -> impl Iterator<Item = &str> {
        let binaries = self.iter().flat_map(|subject| subject.binaries.values());
        binaries.flat_map(|facts| &facts.needed).map(String::as_str)
    }

    /// As many as can be installed at once, given the conflicts that they declare.
    pub fn compatible(&self) -> Self {
        self.compatible_among(self.iter())
    }

    /// Sets that can each be installed at once, and that have every package between them.
    pub fn compatible_sets(&self) -> Vec<Self> {
        let mut sets: Vec<Self> = Vec::new();
        loop {
            let (placed, left): (Vec<_>, Vec<_>) =
                self.iter().partition(|subject| sets.iter().any(|set| set.has(subject)));
            if left.is_empty() {
                return sets;
            }
            sets.push(self.compatible_among(left.into_iter().chain(placed)));
        }
    }

    fn compatible_among<'a>(&self, candidates: impl Iterator<Item = &'a Arc<Subject>>) -> Self {
        let mut kept = Self::default();
        for subject in candidates {
            let present = self.closure(&kept);
            if self.closure(std::slice::from_ref(subject)).iter().all(|needed| present.admits(needed)) {
                kept.0.push(subject.clone());
            }
        }
        kept
    }

    /// Whether no conflict is declared between `newcomer` and any of these.
    pub fn admits(&self, newcomer: &Subject) -> bool {
        !self.iter().any(|subject| excludes(subject, newcomer) || excludes(newcomer, subject))
    }

    /// Each as `NAME=VERSION`.
    pub fn pins(&self) -> Vec<String> {
        self.iter().map(|subject| format!("{}={}", subject.name(), subject.metadata.version)).collect()
    }

    /// For each alternative the package of that name, and then those that provide it.
    fn providers<'s>(&'s self, need: &Relation) -> impl Iterator<Item = &'s Arc<Subject>> {
        need.0.iter().flat_map(|target| {
            let provides = |subject: &&Arc<Subject>| match target.name.strip_prefix('/') {
                Some(path) => subject.files().any(|file| file.as_str() == path),
                None => subject.names().contains(&target.name.as_str()),
            };
            self.named(&target.name).into_iter().chain(self.iter().filter(provides))
        })
    }
}

/// A conflict with a bound is meant for other versions than those that are released together.
fn excludes(subject: &Subject, other: &Subject) -> bool {
    let kinds = [RelationKind::Conflicts, RelationKind::Breaks];
    let mut targets = kinds.into_iter().flat_map(|kind| subject.metadata.targets(kind));
    subject.name() != other.name()
        && targets.any(|target| target.bound.is_none() && other.names().contains(&target.name.as_str()))
}
