//! Which packages of a set need each other. The types are those of `assets/graph.js`.

use std::collections::HashMap;

use formats::model::{Relation, RelationKind};
use itertools::Itertools;
use serde::Serialize;

use crate::report::{Listed, ReleaseFolder, Set};

#[derive(Serialize)]
pub struct Graph<'a> {
    name: String,
    nodes: Vec<Node<'a>>,
}

#[derive(Serialize)]
struct Node<'a> {
    name: &'a str,
    version: String,
    summary: &'a str,
    size: u64,
    relations: Vec<Link<'a>>,
}

#[derive(Serialize)]
struct Link<'a> {
    kind: RelationKind,
    text: &'a Relation,
    /// The other nodes that it names, or that provide what it names.
    to: Vec<usize>,
}

pub fn all(release: &ReleaseFolder) -> Vec<Graph<'_>> {
    let sets = release.sets().into_iter().filter(|(set, _)| !set.format.is_archive());
    sets.map(|(set, packages)| graph(&set, &packages)).collect()
}

fn graph<'a>(set: &Set, packages: &[&'a Listed]) -> Graph<'a> {
    let providers = providers(packages);
    let node = |(index, package): (usize, &&'a Listed)| {
        let link = |kind: RelationKind, relation: &'a Relation| {
            let named = relation.0.iter().filter_map(|target| providers.get(target.name.as_str())).flatten();
            Link {
                kind,
                text: relation,
                to: named.copied().filter(|other| *other != index).unique().collect(),
            }
        };
        let metadata = &package.metadata;
        let relations =
            metadata.relations.iter().flat_map(|(kind, all)| all.iter().map(|one| link(*kind, one)));
        Node {
            name: &package.name,
            version: metadata.version.to_string(),
            summary: &metadata.summary,
            size: package.size,
            relations: relations.collect(),
        }
    };
    Graph { name: set.to_string(), nodes: packages.iter().enumerate().map(node).collect() }
}

/// By package name, virtual name or, in an RPM, soname.
fn providers<'a>(packages: &[&'a Listed]) -> HashMap<&'a str, Vec<usize>> {
    let numbered = packages.iter().enumerate();
    numbered
        .flat_map(|(index, package)| package.metadata.names().map(move |name| (name, index)))
        .into_group_map()
}
