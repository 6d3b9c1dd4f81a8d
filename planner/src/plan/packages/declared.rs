//! Packages whose metadata another build system has laid down.

use std::collections::{HashMap, HashSet};

use components::tables::LIBRARIES;
use formats::model::RelationKind::{Depends, Provides};
use formats::model::{Format, Metadata, PackageGraph, Relation};
use itertools::Itertools;
use rocpack_core::allow::waive;
use rocpack_core::{Detail, Diagnostic, Place, Subject};

use crate::plan::release::Release;
use crate::{Declared, Policy};

/// For each declared package, all the names that installing it asks for, directly or through the others.
pub fn closures(policy: &Policy) -> HashMap<&str, HashSet<&str>> {
    let declared = policy.declared.iter().collect_vec();
    let metadata = declared.iter().map(|&(name, package)| Metadata {
        name: name.clone(),
        relations: package.relations.clone(),
        ..Metadata::default()
    });
    let metadata = metadata.collect_vec();
    let packages = PackageGraph::new(&metadata);
    let closure = |id| {
        let depends =
            packages.closure([id]).into_iter().filter_map(|id| declared[id].1.relations.get(&Depends));
        depends.flatten().flat_map(|relation| &relation.0).map(|target| target.name.as_str()).collect()
    };
    declared.iter().enumerate().map(|(id, &(name, _))| (name.as_str(), closure(id))).collect()
}

/// Puts what is declared in place of what was derived, but for the capabilities that rpmbuild would add. Returns
/// the dependencies that it kept besides, because the files need them and no declared relation brings them.
pub fn apply(
    metadata: &mut Metadata,
    declared: &Declared,
    reached: &HashSet<&str>,
    format: Format,
) -> Vec<Relation> {
    metadata.scripts.extend(declared.scripts.clone());
    metadata.vendor.clone_from(&declared.vendor);
    if let Some(maintainer) = &declared.maintainer {
        metadata.maintainer.clone_from(maintainer);
    }

    let is_capability = |relation: &Relation| {
        format == Format::Rpm && relation.0.iter().any(|target| target.name.contains(['(', '/']))
    };
    let is_met = |name: &str| reached.contains(name) || LIBRARIES.is_essential(name);
    let mut derived = std::mem::replace(&mut metadata.relations, declared.relations.clone());
    let [depends, provides] = [Depends, Provides].map(|kind| derived.remove(&kind).unwrap_or_default());
    let (capabilities, mut undeclared): (Vec<_>, Vec<_>) = depends.into_iter().partition(is_capability);
    undeclared.retain(|relation| !relation.0.iter().any(|target| is_met(&target.name)));
    for (kind, added) in [(Depends, [undeclared.clone(), capabilities].concat()), (Provides, provides)] {
        metadata.relations.entry(kind).or_default().extend(added);
    }
    metadata.relations.retain(|_, relations| !relations.is_empty());
    undeclared
}

/// Applies each declared package's own waivers to the findings about that package or its files.
pub fn waive_by_package(release: &Release, mut findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let layout = &release.layout;
    for (name, declared) in release.input.policy.declared.iter().filter(|(_, it)| !it.allow.is_empty()) {
        let owned = layout.owned().filter(|&(.., package)| layout.name(package) == name);
        let own: HashSet<_> = owned.map(|(path, ..)| layout.show(path)).chain([name.clone()]).collect();
        let is_own = |detail: &Detail| {
            detail.subjects.iter().any(|(Subject::Path(text) | Subject::Name(text))| own.contains(text))
        };
        let waive_own = |finding: Diagnostic| {
            if let Some(Place::File { path: place } | Place::Package { name: place }) = &finding.place
                && own.contains(place)
            {
                return waive(vec![finding], &declared.allow);
            }
            let (ours, theirs): (Vec<_>, Vec<_>) = finding.details.iter().cloned().partition(is_own);
            let ours = Vec::from_iter(finding.clone().details(ours).if_any());
            match waive(ours.clone(), &declared.allow) {
                waived if waived == ours => vec![finding],
                waived => finding.details(theirs).if_any().into_iter().chain(waived).collect(),
            }
        };
        findings = findings.into_iter().flat_map(waive_own).collect();
    }
    findings
}
