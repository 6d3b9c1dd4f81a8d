//! Packages that are offered together: what installing one brings with it, and which cannot be installed at once.
//!
//! This goes by names alone. Only a real package manager decides whether versions fit.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::{Metadata, Relation, RelationKind};

/// A package is known by its position in the list that the set was made from.
pub struct PackageGraph<'a> {
    packages: Vec<&'a Metadata>,
    /// For each name: the package that is called so, and then those that provide it.
    providers: HashMap<&'a str, Vec<usize>>,
}

impl<'a> PackageGraph<'a> {
    pub fn new(packages: impl IntoIterator<Item = &'a Metadata>) -> Self {
        let packages = packages.into_iter().collect_vec();
        let numbered = || packages.iter().copied().enumerate();
        let named = numbered().map(|(id, package)| (package.name.as_str(), id));
        let provided = numbered().flat_map(|(id, package)| {
            package.targets(RelationKind::Provides).map(move |target| (target.name.as_str(), id))
        });
        Self { providers: named.chain(provided).into_group_map(), packages }
    }

    /// Lets files meet an RPM's requirements such as `/usr/bin/tool`. `has_file` gets a path without its first `/`.
    pub fn with_files(mut self, has_file: impl Fn(usize, &str) -> bool) -> Self {
        let needed = self.packages.iter().flat_map(|package| package.needs()).flat_map(|need| &need.0);
        for path in needed.map(|target| target.name.as_str()).filter(|name| name.starts_with('/')).unique() {
            let owners = (0..self.packages.len()).filter(|id| has_file(*id, &path[1..]));
            self.providers.entry(path).or_default().extend(owners);
        }
        self
    }

    /// `wanted`, followed by the packages of this set that they need, directly or not.
    pub fn closure(&self, wanted: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (mut found, mut next) = (wanted.into_iter().unique().collect_vec(), 0);
        while let Some(&id) = found.get(next) {
            // Plain and versioned packages provide the same sonames, so those that are named must settle it.
            for need in self.packages[id].needs().sorted_by_key(|need| !self.names_a_package(need)) {
                if !self.providers(need).any(|provider| found.contains(&provider)) {
                    let provider = self.providers(need).find_or_first(|id| self.fits_beside(&found, *id));
                    found.extend(provider);
                }
            }
            next += 1;
        }
        found
    }

    /// What its packages need and none of them provides.
    pub fn outside_needs(&self) -> BTreeSet<&'a Relation> {
        let needs = self.packages.iter().flat_map(|package| package.needs());
        needs.filter(|need| self.providers(need).next().is_none()).collect()
    }

    /// Groups that can each be installed at once, and that have every package between them.
    pub fn installable_groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        loop {
            let (placed, left): (Vec<_>, Vec<_>) =
                (0..self.packages.len()).partition(|id| groups.iter().any(|group| group.contains(id)));
            if left.is_empty() {
                return groups;
            }
            groups.push(self.installable_among(left.into_iter().chain(placed)));
        }
    }

    /// Takes each of `candidates` whose closure does not conflict with those before it.
    fn installable_among(&self, candidates: impl Iterator<Item = usize>) -> Vec<usize> {
        let (mut kept, mut present) = (vec![], vec![]);
        for id in candidates {
            let added = self.closure([id]).into_iter().filter(|id| !present.contains(id)).collect_vec();
            if added.iter().all(|needed| self.fits_beside(&present, *needed)) {
                kept.push(id);
                present.extend(added);
            }
        }
        kept
    }

    fn fits_beside(&self, present: &[usize], newcomer: usize) -> bool {
        !present.iter().any(|id| self.packages[*id].conflicts_with(self.packages[newcomer]))
    }

    fn providers(&self, need: &Relation) -> impl Iterator<Item = usize> {
        need.0.iter().filter_map(|target| self.providers.get(target.name.as_str())).flatten().copied()
    }

    fn names_a_package(&self, need: &Relation) -> bool {
        self.providers(need).any(|id| need.0.iter().any(|target| target.name == self.packages[id].name))
    }
}

impl Metadata {
    /// Whether either refuses every version of the other. A conflict with a bound is meant for other versions
    /// than those that are released together.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let refuses = |package: &Self, other: &Self| {
            let kinds = [RelationKind::Conflicts, RelationKind::Breaks];
            let mut targets = kinds.into_iter().flat_map(|kind| package.targets(kind));
            targets.any(|target| target.bound.is_none() && other.names().contains(&target.name.as_str()))
        };
        self.name != other.name && (refuses(self, other) || refuses(other, self))
    }
}

#[cfg(test)]
mod tests {
    use super::RelationKind::{Conflicts, Depends, Provides};
    use super::*;

    fn package(name: &str, relations: &[(RelationKind, &str)]) -> Metadata {
        let relations = relations.iter().map(|(kind, name)| (*kind, Relation::on(*name))).into_group_map();
        Metadata { name: name.into(), relations: relations.into_iter().collect(), ..Metadata::default() }
    }

    #[test]
    fn plain_and_versioned_names_stay_apart() {
        let packages = [
            package("core", &[(Provides, "libcore.so.1")]),
            package("core7", &[(Provides, "libcore.so.1"), (Conflicts, "core")]),
            package("tool7", &[(Depends, "libcore.so.1"), (Depends, "core7"), (Depends, "libc6")]),
        ];
        let set = PackageGraph::new(&packages);
        assert_eq!(set.closure([2]), [2, 1]);
        assert_eq!(set.installable_groups(), [vec![0], vec![1, 2]]);
        assert_eq!(set.outside_needs(), [&Relation::on("libc6")].into());
    }

    #[test]
    fn a_file_meets_a_requirement_and_a_cycle_ends() {
        let packages = [package("a", &[(Depends, "/usr/bin/b")]), package("b", &[(Depends, "a")])];
        let set = PackageGraph::new(&packages).with_files(|id, path| (id, path) == (1, "usr/bin/b"));
        assert_eq!(set.closure([0]), [0, 1]);
    }
}
