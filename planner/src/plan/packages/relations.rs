//! A package's relations in one format: the manifest's, the derived ones, and those that make upgrades work.

use std::collections::BTreeMap;

use components::deps::Needs;
use components::split::PackageId;
use components::tables::LIBRARIES;
use formats::model::RelationKind::{Breaks, Conflicts, Depends, PreDepends, Provides, Recommends, Replaces};
use formats::model::{Bound, Comparison, Format, Relation, RelationKind, Target, Version};
use itertools::Itertools;
use rocpack_core::PythonVersion;

use crate::plan::dependencies::External;
use crate::plan::release::{Release, Status};
use crate::{PackageSet, Relations};

pub struct Relater<'a> {
    release: &'a Release<'a>,
    package: PackageId,
    set: PackageSet,
    relations: BTreeMap<RelationKind, Vec<Relation>>,
}

impl<'a> Relater<'a> {
    pub fn new(release: &'a Release, package: PackageId, set: PackageSet) -> Self {
        Self { release, package, set, relations: BTreeMap::new() }
    }

    /// `tools` are what the package's scripts run.
    pub fn relate(
        mut self,
        needs: &Needs,
        external: &External,
        tools: Vec<Relation>,
    ) -> BTreeMap<RelationKind, Vec<Relation>> {
        let (release, package) = (self.release, self.package);
        if let Status::Debug { of, .. } = release.packages[package].status {
            return [(Depends, vec![self.pinned(of)])].into();
        }
        let common = self.written(Depends, &release.settings().depends);
        self.add(Depends, self.less_omitted(common));
        for (kind, relations) in release.specs(package).flat_map(|spec| spec.relations()) {
            // Versions that install side by side cannot all stand in for another package, so the plain name does.
            if self.set.names_version.is_none() || !is_about_replacing(kind) {
                self.add(kind, self.written(kind, relations));
            }
        }
        self.add(PreDepends, tools);
        if !self.is_manual() {
            let siblings = needs.packages.iter().map(|&other| self.pinned(other));
            let outside = external.depends(package, self.set).into_iter().map(|relation| {
                Relation(relation.0.into_iter().map(|target| self.with_base_suffix(target)).collect())
            });
            self.add(Depends, self.less_omitted(siblings.chain(outside).collect()));
            self.add_choice_of_gpus();
            self.add_provided_sonames(needs);
            self.add_takeovers();
            self.add_folded();
            self.add_conflict_with_plain();
        }
        self.relations.retain(|_, relations| !relations.is_empty());
        let relations = self.relations.into_iter();
        relations.map(|(kind, relations)| (kind, simplified(kind, relations, self.set.format))).collect()
    }

    fn add(&mut self, kind: RelationKind, relations: impl IntoIterator<Item = Relation>) {
        self.relations.entry(kind).or_default().extend(relations);
    }

    fn is_manual(&self) -> bool {
        self.release.packages[self.package].spec.manual_relations
    }

    fn name(&self, package: PackageId) -> String {
        self.release.name(package, self.set)
    }

    fn version(&self, package: PackageId) -> Version {
        self.release.version(self.release.packages[package].project, self.set)
    }

    /// Exactly this version within a project, and at least this version across projects.
    fn pinned(&self, other: PackageId) -> Relation {
        if self.release.packages[other].project == self.release.packages[self.package].project {
            Relation::bounded(self.name(other), Comparison::Equal, self.version(other))
        } else {
            Relation::bounded(
                self.name(other),
                Comparison::AtLeast,
                Version { release: None, ..self.version(other) },
            )
        }
    }

    fn less_omitted(&self, mut relations: Vec<Relation>) -> Vec<Relation> {
        let omitted = self.release.specs(self.package).flat_map(|spec| &spec.omit_depends);
        let names = omitted
            .map(|name| match self.release.find(name) {
                Some(own) => self.name(own),
                None => self.with_base_suffix(Target { name: name.clone(), bound: None }).name,
            })
            .collect_vec();
        // `python3` also stands for RPM's `/usr/bin/python3` and for `python3.11`, and a soname for all of its
        // capabilities.
        let is_omitted = |Target { name, .. }: &Target| {
            let short = name.rsplit('/').next().and_then(|name| name.split('(').next());
            let family = PythonVersion::of_interpreter(name).map(|_| "python3");
            names.iter().any(|omitted| omitted == name || [short, family].contains(&Some(omitted)))
        };
        relations.retain(|relation| !relation.0.iter().any(is_omitted));
        relations
    }

    fn written(&self, kind: RelationKind, relations: &Relations) -> Vec<Relation> {
        let chosen = relations.iter().filter_map(|relation| relation.for_any_distro(self.set));
        if is_about_replacing(kind) {
            let targets = chosen.flat_map(|relation| relation.0);
            let own_name = |name: &str| self.release.find(name).map(|other| self.name(other));
            return targets
                .map(|target| {
                    Relation(vec![Target { name: own_name(&target.name).unwrap_or(target.name), ..target }])
                })
                .collect();
        }
        let translated = chosen.map(|relation| {
            Relation::any(relation.0.into_iter().filter_map(|target| self.translated(kind, target)))
        });
        translated.filter(|relation| !relation.0.is_empty()).collect()
    }

    /// Gives a dependency on a package of the release that package's real name. `None` if there is no need.
    fn translated(&self, kind: RelationKind, target: Target) -> Option<Relation> {
        let is_meant = |&other: &PackageId| self.release.plain_name(other, self.set) == target.name;
        let Some(other) = self.release.find(&target.name).or_else(|| self.release.written().find(is_meant))
        else {
            return Some(Relation(vec![self.with_base_suffix(target)]));
        };
        let other = self.release.holder(other).filter(|&other| other != self.package)?;
        Some(match target.bound {
            None if matches!(kind, Depends | PreDepends) && !self.is_manual() => self.pinned(other),
            bound => Relation(vec![Target { name: self.name(other), bound }]),
        })
    }

    fn with_base_suffix(&self, mut target: Target) -> Target {
        if LIBRARIES.is_rocm_package(&target.name) {
            target.name += &self.release.base_suffix(self.set);
        }
        target
    }

    /// A package that needs a host package needs GPU code for it too: for every GPU, unless the user has chosen one.
    fn add_choice_of_gpus(&mut self) {
        let split = &self.release.gpu_packages;
        if split
            .iter()
            .any(|(&host, packages)| host == self.package || packages.choices().contains(&self.package))
        {
            return;
        }
        for (&host, packages) in split {
            let mut targets =
                self.relations.get(&Depends).into_iter().flatten().flat_map(|relation| &relation.0);
            if targets.any(|target| target.name == self.name(host)) {
                let choices = packages.choices().map(|choice| Relation::on(self.name(choice)));
                self.add(Depends, [Relation::any(choices)]);
                // dnf goes by this, and not by the order of the choices.
                self.add(RelationKind::Suggests, [Relation::on(self.name(packages.metapackage))]);
            }
        }
    }

    fn add_provided_sonames(&mut self, needs: &Needs) {
        let is_64_bit = needs.machine.is_some_and(|machine| machine.is_64_bit);
        for (soname, versions) in
            public_libraries(needs).filter(|_| self.set.format == Format::Rpm).collect_vec()
        {
            self.add(Provides, Relation::sonames(soname, versions, is_64_bit));
        }
    }

    /// Lets files move between a project's packages from one version to the next, as they do when it is split.
    fn add_takeovers(&mut self) {
        let (release, package) = (self.release, self.package);
        let older = |name: String, version: &Version| Relation::bounded(name, Comparison::Less, version);
        let version = self.version(package);
        let mut replaced = Vec::new();
        for sibling in release.shipped_by(release.packages[package].project).filter(|&other| other != package)
        {
            // CPack's unsplit package may have this very version. Packages of one release share no file.
            replaced.push(Relation::bounded(self.name(sibling), Comparison::AtMost, &version));
        }
        for child in release
            .written()
            .filter(|&child| self.parent(child).is_some_and(|parent| release.holder(parent) == Some(package)))
            .collect_vec()
        {
            self.add(Recommends, (child != package).then(|| Relation::on(self.name(child))));
        }
        let spec = &release.packages[package].spec;
        if let Some(parent) = &spec.split_from {
            let name = self.parent(package).map_or(parent.to_string(), |parent| self.name(parent));
            let split_at = spec.split_at.as_ref().map(|at| Version {
                upstream: at.to_string(),
                release: None,
                ..version
            });
            let broken = older(name, &split_at.unwrap_or(version));
            self.add(Breaks, [broken.clone()]);
            replaced.push(broken);
        }
        // rpm needs no permission to move a file, and Obsoletes would remove the other package.
        if self.set.format == Format::Deb {
            self.add(Replaces, replaced.into_iter().unique_by(|relation| relation.0[0].name.clone()));
        } else {
            self.add_split_obsoletes();
        }
    }

    /// When a parent and its parts all obsolete the unsplit parent, dnf and zypper upgrade it to all of them, with
    /// or without weak dependencies. Without a fixed `split-at`, every later upgrade would bring the parts back.
    fn add_split_obsoletes(&mut self) {
        let release = self.release;
        for child in release.shipped_by(release.packages[self.package].project) {
            let (Some(parent), Some(at)) = (self.parent(child), &release.packages[child].spec.split_at)
            else {
                continue;
            };
            let split_at = Version { upstream: at.to_string(), release: None, ..self.version(parent) };
            if [child, parent].contains(&self.package)
                && self.version(parent).compare(&split_at, Format::Rpm).is_ge()
            {
                self.add(Replaces, [Relation::bounded(self.name(parent), Comparison::Less, split_at)]);
            }
        }
    }

    fn parent(&self, package: PackageId) -> Option<PackageId> {
        self.release.find(self.release.packages[package].spec.split_from.as_ref()?)
    }

    /// A package stands in for those that are folded into it, and replaces their older versions.
    fn add_folded(&mut self) {
        let version = self.version(self.package);
        for folded in self.release.parts(self.package).skip(1) {
            let on =
                |comparison| [Relation::bounded(self.release.name(folded, self.set), comparison, &version)];
            for (kind, relation) in [
                (Provides, on(Comparison::Equal)),
                (Conflicts, on(Comparison::Less)),
                (Replaces, on(Comparison::Less)),
            ] {
                self.add(kind, relation);
            }
        }
    }

    /// `widget7.1` and `widget-asan` hold the same paths as a `widget` in the same prefix.
    fn add_conflict_with_plain(&mut self) {
        let settings = self.release.settings();
        let plain = self.release.plain_name(self.package, self.set);
        if !settings.name_suffix.is_empty() && !settings.beside_plain {
            let versioned = self.set.names_version.map(|version| format!("{plain}{version}"));
            self.add(Conflicts, [plain.to_owned()].into_iter().chain(versioned).map(Relation::on));
        }
        if self.set.names_version.is_some() {
            let twin = self.release.name(self.package, PackageSet { names_version: None, ..self.set });
            let conflict = match settings.beside_plain {
                true => Relation::bounded(twin, Comparison::Equal, self.version(self.package)),
                false => Relation::on(twin),
            };
            self.add(Conflicts, [conflict]);
        }
    }
}

fn is_about_replacing(kind: RelationKind) -> bool {
    matches!(kind, Provides | Conflicts | Breaks | Replaces)
}

/// A bundled copy of a system library is never offered, lest it be taken for the system's.
pub fn public_libraries(needs: &Needs) -> impl Iterator<Item = (&String, &Vec<String>)> {
    needs
        .provides
        .iter()
        .filter(|(soname, _)| LIBRARIES.system(soname).is_none() && !soname.contains([' ', '(', ')']))
}

/// Drops repeats, and each dependency that another one implies.
fn simplified(kind: RelationKind, relations: Vec<Relation>, format: Format) -> Vec<Relation> {
    let relations = relations.into_iter().unique_by(Relation::to_string).collect_vec();
    let is_implied = |weak: &Relation| {
        let implies = |strong: &Relation| {
            strong.0.len() == weak.0.len()
                && strong.0.iter().zip(&weak.0).all(|(a, b)| is_stronger(a, b, format))
        };
        matches!(kind, Depends | PreDepends) && relations.iter().any(implies)
    };
    relations.iter().filter(|relation| !is_implied(relation)).cloned().collect()
}

fn is_stronger(a: &Target, b: &Target, format: Format) -> bool {
    let are_minimums =
        |bounds: [&Bound; 2]| bounds.iter().all(|bound| bound.comparison == Comparison::AtLeast);
    a.name == b.name
        && match (&a.bound, &b.bound) {
            (Some(_), None) => true,
            (Some(a), Some(b)) => {
                are_minimums([a, b]) && format.compare_versions(&a.version, &b.version).is_gt()
            }
            (None, _) => false,
        }
}
