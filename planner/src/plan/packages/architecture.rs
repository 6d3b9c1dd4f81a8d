//! The architecture of each package.

use std::collections::HashSet;

use components::deps::Needs;
use components::scan::Content;
use components::split::PackageId;
use rocpack_core::{Diagnostic, Place, codes};

use crate::Architecture;
use crate::plan::release::Release;

/// That of a package's own host code. Without any it is `all`, unless it serves to build against its project's.
pub fn of_packages(release: &Release, needs: &[Needs]) -> Result<Vec<Architecture>, Diagnostic> {
    let for_building = packages_for_building(release);
    let of_project = |package: PackageId| {
        let siblings = release.shipped_by(release.packages[package].project);
        std::iter::once(release.facts_of(package).main)
            .chain(siblings)
            .find_map(|sibling| needs[sibling].machine)
    };
    let architectures = release.packages.iter().enumerate().map(|(id, package)| {
        let machine = match package.spec.architecture {
            Some(chosen) if chosen != Architecture::ANY => return Ok(chosen),
            None if !for_building.contains(&id) => needs[id].machine,
            _ => needs[id].machine.or_else(|| of_project(id)),
        };
        let Some(machine) = machine else { return Ok(Architecture::ALL) };
        Architecture::of(machine).ok_or_else(|| {
            Diagnostic::new(
                codes::UNKNOWN_ARCHITECTURE,
                format!("its files are for {machine}, which has no package architecture"),
            )
            .at(Place::package(&package.spec.name))
        })
    });
    architectures.collect()
}

/// Those with a CMake or pkg-config file, or with a link to host code.
fn packages_for_building(release: &Release) -> HashSet<PackageId> {
    let tree = &release.layout.tree;
    let holders = release.layout.owned().filter(|(path, entry, _)| match entry.link_target() {
        Some(_) => tree.follow(path.as_str()).is_some_and(|(_, end)| end.elf().is_some()),
        None => matches!(entry.content(), Some(Content::Text(_))),
    });
    holders.map(|(.., package)| package).collect()
}
