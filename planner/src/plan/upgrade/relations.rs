//! The relations that let files move between packages, and that retire a package.

use formats::model::RelationKind::{Breaks, Conflicts, Depends, Recommends, Replaces};
use formats::model::{Artifact, Comparison, Format, FormerPackage, PathType, Relation, RelationKind};
use itertools::Itertools;

use super::history::Predecessor;
use super::{Present, position};

/// Lets the artifacts replace `former`, and returns those that carry on from it. If there are none, it stays.
pub fn take_over(artifacts: &mut [Artifact], former: &FormerPackage, present: &Present) -> Vec<usize> {
    let format = artifacts[0].format;
    let takers = present.takers(former).sorted().dedup().collect_vec();
    if let Some(successor) = position(artifacts, &former.name) {
        let older = Relation::bounded(&former.name, Comparison::Less, &artifacts[successor].metadata.version);
        // dpkg lets one package take another's file. rpm needs both upgraded at once.
        let kind = if format == Format::Deb { Replaces } else { Breaks };
        takers
            .iter()
            .filter(|&&taker| taker != successor)
            .for_each(|&it| add(&mut artifacts[it], kind, &older));
        return vec![successor];
    }
    // A package that needs the old version of another would hold that one back.
    let is_upgraded = |&pinned: &usize| artifacts[pinned].metadata.version != former.version;
    let pinned = former.pins.iter().filter_map(|name| position(artifacts, name)).filter(is_upgraded);
    let heirs = if takers.is_empty() { pinned.collect() } else { takers };
    let retired = Relation::bounded(&former.name, Comparison::AtMost, &former.version);
    for &heir in &heirs {
        add(&mut artifacts[heir], Replaces, &retired);
        if format == Format::Deb {
            add(&mut artifacts[heir], Conflicts, &retired);
        }
    }
    heirs
}

/// dpkg removes a replaced package after it has unpacked the new one, and fails for good if one of the old folders
/// is a file by then. With a conflict alone, dpkg refuses to begin, and apt removes the old package first.
pub fn remove_before_unpacking(artifacts: &mut [Artifact], former: &FormerPackage, present: &Present) {
    if position(artifacts, &former.name).is_some() {
        return;
    }
    let folders = former.paths.iter().filter(|(_, was)| **was == PathType::Folder);
    let now = folders.filter_map(|(path, _)| present.get(path));
    for file in now.filter(|now| matches!(now.kind, PathType::File | PathType::Config)) {
        let relations = &mut artifacts[file.owners[0]].metadata.relations;
        relations.entry(Replaces).or_default().retain(|relation| relation.0[0].name != former.name);
        relations.retain(|_, relations| !relations.is_empty());
    }
}

/// A package that gives files to a new one recommends it, so that a plain upgrade does not lose them.
pub fn recommend_new_parts(artifacts: &mut [Artifact], predecessors: &[Predecessor], present: &Present) {
    for old in predecessors {
        let Some(giver) = position(artifacts, &old.listing.name) else { continue };
        for taker in present.takers(old.listing).sorted().dedup() {
            let name = artifacts[taker].metadata.name.clone();
            let is_new = predecessors.iter().all(|old| old.listing.name != name);
            if is_new && !artifacts[giver].metadata.targets(Depends).any(|target| target.name == name) {
                add(&mut artifacts[giver], Recommends, &Relation::on(name));
            }
        }
    }
}

/// What the manifest or a newer version has said about that package stands.
fn add(artifact: &mut Artifact, kind: RelationKind, relation: &Relation) {
    let metadata = &mut artifact.metadata;
    if !metadata.targets(kind).any(|target| target.name == relation.0[0].name) {
        metadata.relations.entry(kind).or_default().push(relation.clone());
    }
}
