//! Finds the packages of earlier runs that would give one version two contents: the RPM, say, after a file has
//! changed and only the DEB has been packed again.

use std::collections::{BTreeMap, BTreeSet};

use super::inventory::total;
use super::ledger::Ledger;
use crate::index::Record;

/// Their file names. Packages that were split from one project go together, since they depend on each other.
pub fn find(earlier: &BTreeMap<String, Record>, fresh: &[Record], ledger: &Ledger) -> BTreeSet<String> {
    let is_fresh = |name: &str| fresh.iter().any(|new| new.file_name == name);
    // An archive's version may have no release, so it speaks for a project only if no DEB or RPM does.
    let has_native = |project: &str| fresh.iter().any(|new| new.project == project && new.format.is_native());
    let speaks_of = |new: &Record, old: &Record| {
        new.format.is_native() || !old.format.is_native() || !has_native(&new.project)
    };
    // One that this run has not replaced with its counterpart is of another release, machine or variant.
    let has_counterpart = |old: &Record| {
        fresh.iter().any(|new| (&new.name, new.format, &new.distro) == (&old.name, old.format, &old.distro))
    };
    let mut stale = BTreeSet::new();
    for old in earlier.values().filter(|old| !has_counterpart(old)) {
        if !fresh.iter().any(|new| speaks_of(new, old) && contradicts(new, old, earlier.get(&new.file_name)))
        {
            continue;
        }
        let split: Vec<_> =
            ledger.split_of(&old.file_name).filter_map(|name| earlier.get(name)).chain([old]).collect();
        // A variant with a suffix of its own shares no name with this run, and is meant to differ.
        let is_related = split.iter().any(|old| fresh.iter().any(|new| new.name == old.name));
        let of_project = fresh.iter().filter(|new| new.project == old.project);
        if is_related && total(split.iter().copied()) != total(of_project) {
            stale.extend(split.iter().map(|old| old.file_name.clone()).filter(|name| !is_fresh(name)));
        }
    }
    stale
}

/// `replaced` is the earlier file with the name of `new`.
fn contradicts(new: &Record, old: &Record, replaced: Option<&Record>) -> bool {
    let differs = |(package, digest): (&String, &String)| {
        // Builds for other distributions and machines may differ, unless they were made from the same files.
        let was_twin = replaced.is_some_and(|replaced| replaced.contents.get(package) == Some(digest));
        let is_alike = was_twin || new.distro == old.distro;
        is_alike && new.contents.get(package).is_some_and(|new| new != digest)
    };
    (&new.project, &new.version.upstream) == (&old.project, &old.version.upstream)
        && agree(new.plain_release(), old.plain_release())
        && agree(machine(new), machine(old))
        && old.contents.iter().any(differs)
}

fn agree(a: Option<&str>, b: Option<&str>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

/// In rpm's spelling. A package for any machine has none.
fn machine(record: &Record) -> Option<&str> {
    match record.architecture.as_str() {
        "all" | "noarch" => None,
        "amd64" => Some("x86_64"),
        "arm64" => Some("aarch64"),
        "ppc64el" => Some("ppc64le"),
        other => Some(other),
    }
}
