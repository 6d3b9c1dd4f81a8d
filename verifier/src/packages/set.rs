//! Packages under test that belong together. [`PackageGraph`] knows how they relate.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use formats::model::{PackageGraph, Relation};
use rocpack_core::Prefix;

use super::TestPackage;
use crate::names;

#[derive(Clone, Default)]
pub struct Packages(Vec<Arc<TestPackage>>);

impl std::ops::Deref for Packages {
    type Target = [Arc<TestPackage>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl FromIterator<Arc<TestPackage>> for Packages {
    fn from_iter<T: IntoIterator<Item = Arc<TestPackage>>>(packages: T) -> Self {
        Self(packages.into_iter().collect())
    }
}

impl Packages {
    pub fn new(packages: Vec<Arc<TestPackage>>) -> Self {
        Self(packages)
    }

    pub fn only(&self, keep: impl Fn(&Arc<TestPackage>) -> bool) -> Self {
        self.iter().filter(|package| keep(package)).cloned().collect()
    }

    pub fn testable(&self) -> Self {
        self.only(|package| package.skipped.is_none())
    }

    pub fn named(&self, name: &str) -> Option<&Arc<TestPackage>> {
        self.iter().find(|package| package.name() == name)
    }

    /// The package with most files. The set is not empty.
    pub fn main(&self) -> &Arc<TestPackage> {
        self.iter().max_by_key(|package| package.members.len()).expect("the set is not empty")
    }

    pub fn prefix(&self) -> &Prefix {
        &self.main().prefix
    }

    /// `wanted`, which are among these, and what they need of these. Archives declare nothing, and come all together.
    pub fn closure(&self, wanted: &[Arc<TestPackage>]) -> Self {
        if wanted.iter().any(|package| package.format.is_archive()) {
            return self.clone();
        }
        let position = |package| self.iter().position(|known| Arc::ptr_eq(known, package));
        self.pick(self.relations().closure(wanted.iter().filter_map(position)))
    }

    pub fn has(&self, package: &Arc<TestPackage>) -> bool {
        self.iter().any(|known| Arc::ptr_eq(known, package))
    }

    /// The Debian packages that could stand for a soname or another RPM capability: those that `pack` found,
    /// or else those that its name suggests.
    pub fn debs_of(&self, capability: &str) -> Option<String> {
        let key = names::soname_of(capability).unwrap_or(capability);
        let recorded = self.iter().find_map(|package| package.checks.debian_packages.get(key));
        recorded.map(|choices| choices.join("|")).or_else(|| names::debs_of_capability(capability))
    }

    /// What its packages need and none of them provides.
    pub fn outside_needs(&self) -> BTreeSet<&Relation> {
        self.relations().outside_needs()
    }

    /// Every name in [`Self::outside_needs`].
    pub fn outside_names(&self) -> impl Iterator<Item = &str> {
        self.outside_needs().into_iter().flat_map(|need| &need.0).map(|target| target.name.as_str())
    }

    /// The libraries that its files need and none of them is.
    pub fn outside_sonames(&self) -> BTreeSet<&str> {
        let held: HashSet<_> =
            self.iter().flat_map(|package| package.files()).map(|path| path.file_name()).collect();
        self.needed_sonames().filter(|soname| !held.contains(soname)).collect()
    }

    pub fn needed_sonames(&self) -> impl Iterator<Item = &str> {
        let binaries = self.iter().flat_map(|package| package.binaries.values());
        binaries.flat_map(|facts| &facts.needed).map(String::as_str)
    }

    /// As many as can be installed at once, given the conflicts that they declare.
    pub fn compatible(&self) -> Self {
        self.compatible_sets().into_iter().next().unwrap_or_default()
    }

    /// Sets that can each be installed at once, and that have every package between them.
    pub fn compatible_sets(&self) -> Vec<Self> {
        self.relations().installable_groups().into_iter().map(|group| self.pick(group)).collect()
    }

    /// Whether no conflict is declared between `newcomer` and any of these.
    pub fn admits(&self, newcomer: &TestPackage) -> bool {
        !self.iter().any(|package| package.metadata.conflicts_with(&newcomer.metadata))
    }

    /// For a message: the one name, or the first of several.
    pub fn describe(&self) -> String {
        match &self[..] {
            [] => "no package".to_owned(),
            [only] => only.name().to_owned(),
            [first, others @ ..] => format!("{} and {} more", first.name(), others.len()),
        }
    }

    /// Each as `NAME=VERSION`.
    pub fn pins(&self) -> Vec<String> {
        self.iter().map(|package| format!("{}={}", package.name(), package.metadata.version)).collect()
    }

    fn relations(&self) -> PackageGraph<'_> {
        let has_file = |id: usize, path: &str| self[id].files().any(|file| file.as_str() == path);
        PackageGraph::new(self.iter().map(|package| &package.metadata)).with_files(has_file)
    }

    fn pick(&self, positions: Vec<usize>) -> Self {
        positions.into_iter().map(|position| self[position].clone()).collect()
    }
}
