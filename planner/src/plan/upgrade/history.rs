//! Which earlier packages the release replaces, and how they differ from it.

use std::collections::HashSet;

use formats::model::{Artifact, Format, FormerPackage, PathType};
use formats::previous::PreviousPackage;
use itertools::Itertools;

use super::{Present, position};
use crate::{Input, PackageSet};

/// A package of the previous release, with all of its paths.
pub struct Predecessor<'a> {
    pub package: &'a PreviousPackage,
    pub listing: &'a FormerPackage,
}

/// The earlier packages with this release's names, and those that can be installed together with them.
pub fn predecessors<'a>(
    artifacts: &[Artifact],
    set: PackageSet,
    input: &'a Input,
    listings: &'a [Option<FormerPackage>],
) -> Vec<Predecessor<'a>> {
    let all = input.previous.packages.iter().zip(listings);
    let all = all.filter(|(package, _)| package.is_for(set.format, set.distro));
    let (namesakes, mut others): (Vec<_>, Vec<_>) = all
        .filter_map(|(package, listing)| Some(Predecessor { package, listing: listing.as_ref()? }))
        .partition(|old| position(artifacts, &old.listing.name).is_some());
    // A name with a suffix stands beside its kin or refuses them, and never replaces them.
    let has_suffix = set.names_version.is_some() || !input.settings.name_suffix.is_empty();
    others.retain(|other| {
        let is_refused = artifacts.iter().any(|new| new.metadata.conflicts_with(&other.package.metadata));
        !has_suffix && !is_refused && !namesakes.iter().any(|namesake| are_rivals(namesake, other))
    });
    namesakes.into_iter().chain(others).collect()
}

/// Two builds of one release, such as those for two families of GPUs.
fn are_rivals(a: &Predecessor, b: &Predecessor) -> bool {
    let mut files = a.listing.paths.iter().filter(|(_, kind)| **kind != PathType::Folder);
    a.package.metadata.conflicts_with(&b.package.metadata)
        || a.listing.version == b.listing.version && files.any(|(path, _)| b.listing.paths.contains_key(path))
}

/// The predecessors and their own history, newest first, less all that is still so or has been said before.
pub fn differences(
    artifacts: &[Artifact],
    predecessors: &[Predecessor],
    present: &Present,
    format: Format,
) -> Vec<FormerPackage> {
    let records = || predecessors.iter().filter_map(|old| old.package.record.as_ref());
    let all = predecessors.iter().map(|old| old.listing).chain(records().flat_map(|record| &record.history));
    let newest_first = all.sorted_by(|a, b| a.name.cmp(&b.name).then(b.version.compare(&a.version, format)));
    // Where each version has a prefix of its own, the history would otherwise grow by a whole tree each time.
    let prefix = &artifacts[0].prefix;
    let prefixes =
        records().map(|record| &record.prefix).filter(|old| !old.is_shared()).unique().collect_vec();
    let is_abandoned = |path| !prefix.holds(path) && prefixes.iter().any(|old| old.holds(path));

    let (mut seen, mut history) = (HashSet::new(), Vec::<FormerPackage>::new());
    for former in newest_first {
        let owner = position(artifacts, &former.name);
        let paths = former.paths.iter().filter(|&(path, was)| {
            let matters = match present.get(path) {
                Some(now) => now.kind != *was || owner.is_none_or(|owner| !now.owners.contains(&owner)),
                None => *was == PathType::Config || !is_abandoned(path),
            };
            matters && seen.insert((&former.name, path, was))
        });
        let paths = paths.map(|(path, was)| (path.clone(), was.clone())).collect();
        let (name, version, pins) = (former.name.clone(), former.version.clone(), former.pins.clone());
        let former = FormerPackage { name, version, pins, paths };
        let is_last_of_its_name =
            owner.is_none() && history.last().is_none_or(|last| last.name != former.name);
        if is_last_of_its_name || !former.paths.is_empty() {
            history.push(former);
        }
    }
    history
}
