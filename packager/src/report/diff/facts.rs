//! Packages and files as lists of named facts, so that one comparison serves them all.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use formats::model::Format;
use formats::read::Kind;
use itertools::Itertools;
use rocpack_core::TreePath;
use serde::Serialize;

use super::{Scope, Status};
use crate::report::text::{fields, name_of};
use crate::report::{File, Inventory};

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub status: Status,
    pub what: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// `key` tells apart the facts that share a `what`. Two values with the same `what` and `key` are one change.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Fact {
    what: String,
    key: String,
    value: String,
}

#[derive(Default)]
pub struct Facts(Vec<Fact>);

impl Facts {
    fn keyed(&mut self, what: &str, key: impl Display, value: impl Display) {
        self.0.push(Fact { what: what.to_owned(), key: key.to_string(), value: value.to_string() });
    }

    fn one(&mut self, what: &str, value: impl Display) {
        self.keyed(what, "", value);
    }

    fn set(&mut self, what: &str, members: impl IntoIterator<Item = impl Display>) {
        members.into_iter().for_each(|member| self.keyed(what, &member, &member));
    }

    fn without(&self, other: &Self) -> Vec<&Fact> {
        let others: HashSet<_> = other.0.iter().collect();
        self.0.iter().filter(|fact| !others.contains(fact)).unique().collect()
    }
}

pub fn compare(old: Facts, new: Facts) -> Vec<Change> {
    let change = |what: &str, old: Option<&Fact>, new: Option<&Fact>| {
        let [old, new] = [old, new].map(|fact| fact.map(|fact| fact.value.clone()));
        Change { status: Status::of(old.as_ref(), new.as_ref()), what: what.to_owned(), old, new }
    };
    let come = new.without(&old);
    let mut unpaired = come.iter().copied().rev().into_group_map_by(|fact| (&fact.what, &fact.key));
    let mut changes = Vec::new();
    for gone in old.without(&new) {
        let successor = unpaired.get_mut(&(&gone.what, &gone.key)).and_then(Vec::pop);
        changes.push(change(&gone.what, Some(gone), successor));
    }
    let added: HashSet<_> = unpaired.into_values().flatten().collect();
    let added = come.into_iter().filter(|fact| added.contains(fact));
    changes.extend(added.map(|fact| change(&fact.what, None, Some(fact))));

    let subjects = new.0.iter().chain(&old.0).map(|fact| fact.what.as_str()).unique();
    let places: HashMap<_, _> = subjects.zip(0..).collect();
    changes.sort_by_key(|change| places[change.what.as_str()]);
    changes
}

pub fn of_package(package: &Inventory, root: &TreePath, scope: Scope) -> Facts {
    let mut facts = Facts::default();
    if scope >= Scope::CommonMetadata {
        facts.one("root folder", format!("{}/", package.show(root).trim_end_matches('/')));
        // A tarball's name is only that of its file.
        if package.format != Format::Tgz {
            add_metadata(&mut facts, package, scope);
        }
    }
    facts.set("soname", &package.sonames);
    facts.set("needs", &package.needed);
    facts.set("GPU target", &package.gpu_targets);
    facts
}

fn add_metadata(facts: &mut Facts, package: &Inventory, scope: Scope) {
    let metadata = &package.metadata;
    facts.one("name", &metadata.name);
    facts.one("version", &metadata.version);
    facts.one("summary", &metadata.summary);
    if scope < Scope::Everything {
        return;
    }
    facts.one("architecture", &metadata.architecture);
    facts.one("description", &metadata.description);
    fields(package).for_each(|(name, value)| facts.one(&name, value));
    for (kind, relations) in &metadata.relations {
        let kind = name_of(kind);
        for relation in relations {
            facts.keyed(&kind, relation.0.iter().map(|target| &target.name).join("|"), relation);
        }
    }
    metadata.scripts.iter().for_each(|(hook, script)| facts.one(&name_of(hook), script));
    metadata.control_files.iter().for_each(|(name, text)| facts.one(name, text));
}

pub fn of_file(file: &File, scope: Scope) -> Facts {
    let mut facts = Facts::default();
    let member = &file.member;
    match &member.kind {
        Kind::Directory => facts.one("type", "folder"),
        Kind::File => facts.one("type", "file"),
        Kind::Symlink { target } => facts.one("type", format!("link to {target}")),
        Kind::HardLink { target } => facts.one("type", format!("hard link to {target}")),
        Kind::Special => facts.one("type", "device, pipe or socket"),
    }
    // Linux ignores a link's mode.
    if !matches!(member.kind, Kind::Symlink { .. }) {
        facts.one("mode", format!("{:04o}", member.mode));
    }
    facts.one("owner", &member.owner);
    if scope >= Scope::CommonMetadata {
        facts.one("config file", if file.is_config { "yes" } else { "no" });
    }
    if let Some(elf) = file.elf() {
        facts.one("machine", &elf.machine);
        elf.soname.iter().for_each(|soname| facts.one("soname", soname));
        elf.run_path.iter().for_each(|run_path| facts.one(&run_path.tag.to_string(), run_path));
        facts.set("needs", &elf.needed);
    }
    facts.set("GPU target", file.gpu_targets());
    facts.set("kpack search path", file.code.iter().flat_map(|code| &code.kpack_search_paths));
    facts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depends(relations: &[(&str, &str)]) -> Facts {
        let mut facts = Facts::default();
        relations.iter().for_each(|(name, bound)| facts.keyed("depends", name, format!("{name} {bound}")));
        facts
    }

    #[test]
    fn of_two_bounds_on_one_package_only_the_moved_one_is_a_change() {
        let old = depends(&[("a", ">= 1"), ("a", "< 2"), ("b", "= 1")]);
        let new = depends(&[("c", "= 1"), ("a", "< 3"), ("a", ">= 1")]);
        let changes = compare(old, new);
        let values: Vec<_> =
            changes.iter().map(|change| (change.old.as_deref(), change.new.as_deref())).collect();
        assert_eq!(values, [(Some("a < 2"), Some("a < 3")), (Some("b = 1"), None), (None, Some("c = 1"))]);
    }
}
