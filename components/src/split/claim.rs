//! Weighs the claims of one project's packages on its staged files.

use rocpack_core::{Detail, Diagnostic, Globs, Prefix, TreePath, codes};

use super::layout::are_identical;
use super::{Layout, PackageId};
use crate::scan::{Entry, Tree};

/// What one CMake install component, or a whole project, installs.
#[derive(Debug)]
pub struct Staged {
    pub component: Option<String>,
    pub tree: Tree,
}

#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    pub package: PackageId,
    pub components: &'a [String],
    pub files: &'a Globs,
    pub rest: bool,
    /// Withdraws any of the above.
    pub exclude: &'a Globs,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Rest,
    Glob,
    Component,
}

/// An entry, and the components that install it.
struct Candidate<'a> {
    path: TreePath,
    entry: Entry,
    components: Vec<&'a str>,
}

impl Claim<'_> {
    fn strength(&self, path: &TreePath, components: &[&str], prefix: &Prefix) -> Option<Strength> {
        let strength = if self.components.iter().any(|name| components.contains(&name.as_str())) {
            Strength::Component
        } else if self.files.matches_installed(path, prefix) {
            Strength::Glob
        } else {
            self.rest.then_some(Strength::Rest)?
        };
        (!self.exclude.matches_installed(path, prefix)).then_some(strength)
    }
}

impl Layout {
    /// Places a project's files. What is unclaimed or claimed twice is left out, and reported.
    pub fn assign_files(&mut self, stages: Vec<Staged>, claims: &[Claim]) -> Vec<Diagnostic> {
        let (components, trees): (Vec<_>, Vec<_>) =
            stages.into_iter().map(|stage| (stage.component, stage.tree)).unzip();
        let candidates = self.overlay(components.iter().map(Option::as_deref).zip(trees));
        let (mut unclaimed, mut contested, mut folders) = (vec![], vec![], vec![]);
        let mut files = Vec::with_capacity(candidates.len());
        for Candidate { path, entry, components } in candidates {
            let winners = self.strongest(claims, &path, &components);
            match winners[..] {
                _ if entry.is_directory() => folders.push((path, entry, winners.first().copied())),
                [package] if self.admits(&path, package) => {
                    files.push((path, Entry { package: Some(package), ..entry }));
                }
                [_] => {}
                [] if components.is_empty() => unclaimed.push(Detail::file(self.show(&path))),
                [] => unclaimed.push(
                    Detail::from(format!("{} (component {})", self.show(&path), components.join(", ")))
                        .path(self.show(&path)),
                ),
                _ => {
                    let names: Vec<_> = winners.iter().map(|&package| self.name(package)).collect();
                    contested
                        .push(Detail::about(self.show(&path), format!("claimed by {}", names.join(" and "))));
                }
            }
        }
        self.tree.fill_from(files.into_iter().collect());
        self.place_folders(folders, claims.first().map(|claim| claim.package));
        codes::UNCLAIMED_FILE
            .finding(unclaimed)
            .into_iter()
            .chain(codes::CLAIMED_TWICE.finding(contested))
            .collect()
    }

    /// One candidate for each path, sorted.
    fn overlay<'a>(&mut self, stages: impl Iterator<Item = (Option<&'a str>, Tree)>) -> Vec<Candidate<'a>> {
        let mut candidates = Vec::new();
        for (component, tree) in stages {
            let candidate = |(path, entry)| Candidate { path, entry, components: Vec::from_iter(component) };
            candidates.extend(tree.into_iter().map(candidate));
        }
        candidates.sort_by(|a, b| a.path.cmp(&b.path));
        candidates.dedup_by(|later, kept| {
            if later.path != kept.path {
                return false;
            }
            if are_identical(&kept.entry, &later.entry) {
                kept.components.append(&mut later.components);
            } else {
                let names = [kept.components.first(), later.components.first()];
                let [first, second] = names.map(|name| name.unwrap_or(&"the install tree"));
                self.add_conflict(&kept.path, &format!("differs between {first} and {second}"));
            }
            true
        });
        candidates
    }

    fn strongest(&self, claims: &[Claim], path: &TreePath, components: &[&str]) -> Vec<PackageId> {
        let mut weighed: Vec<_> = claims
            .iter()
            .filter_map(|claim| Some((claim.strength(path, components, &self.prefix)?, claim.package)))
            .collect();
        let best = weighed.iter().map(|&(strength, _)| strength).max();
        weighed.retain(|&(strength, _)| Some(strength) == best);
        weighed.into_iter().map(|(_, package)| package).collect()
    }

    /// Only an empty folder needs an owner, and packages may share it, so no claim to one is ever an error.
    fn place_folders(
        &mut self,
        folders: Vec<(TreePath, Entry, Option<PackageId>)>,
        fallback: Option<PackageId>,
    ) {
        for (path, entry, claimant) in folders.into_iter().rev() {
            let is_empty = self.tree.below(&path).next().is_none();
            let leads_to_prefix = self.prefix.below_root().strip_prefix(&path).is_some();
            match (self.tree.get_mut(path.as_str()), claimant.or(fallback)) {
                _ if leads_to_prefix => {}
                (Some(present), _) if !is_empty => present.mode = entry.mode,
                (_, Some(package)) => self.place(path, entry, package),
                (_, None) => {}
            }
        }
    }
}
