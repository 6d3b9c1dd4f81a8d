//! The tags that say which machines and Pythons a wheel is for.

use std::collections::BTreeSet;

use components::deps::version_numbers;
use components::split::PackageId;
use components::tables::MANYLINUX;
use formats::model::Entry;
use formats::model::wheel::ANY_PLATFORM;
use itertools::Itertools;
use rocpack_core::{Detail, PythonVersion};

use super::python::site_folders;
use crate::Architecture;
use crate::plan::packages::ArtifactPlanner;

/// The Python tag and the ABI tag.
pub fn python(members: &[Entry], platform: &str) -> (String, String) {
    let of_modules = members.iter().filter_map(|member| PythonVersion::of_module(member.path.as_str()));
    let of_folders = site_folders(members).into_iter().filter_map(|(_, version)| version);
    let versions: BTreeSet<_> = of_modules.chain(of_folders).collect();
    if versions.is_empty() {
        // A module for the stable ABI does not say which version it needs, and 3.2 is the first to have that ABI.
        let is_stable_abi = members.iter().any(|member| member.path.file_name().ends_with(".abi3.so"));
        return if is_stable_abi { ("cp32".into(), "abi3".into()) } else { ("py3".into(), "none".into()) };
    }
    let pythons = versions.iter().map(|version| format!("cp3{}", version.minor)).dedup().join(".");
    // Installers know no tag that has an ABI and no platform.
    let abis = versions.iter().map(|version| version.abi_tag()).join(".");
    (pythons, if platform == ANY_PLATFORM { "none".into() } else { abis })
}

/// The libraries of the release's other wheels do not count. Adds to `beyond` what no manylinux level allows.
pub fn platform(planner: &ArtifactPlanner, package: PackageId, beyond: &mut Vec<Detail>) -> String {
    let (needs, architecture) = (&planner.needs[package], planner.architectures[package]);
    if architecture == Architecture::ALL {
        return ANY_PLATFORM.to_owned();
    }
    let of_base = needs.base_libraries.iter().map(|(soname, (_, need))| (soname, need));
    let judged = MANYLINUX.judge(architecture.rpm, needs.system_libraries.iter().chain(of_base));
    for need in judged.iter().filter(|need| need.level.is_none()) {
        beyond.extend(
            need.users.iter().map(|user| Detail::needs(planner.release.layout.show(user), need.name)),
        );
    }
    let levels = judged.iter().map(|need| need.level).chain([MANYLINUX.lowest(architecture.rpm)]);
    let levels: Option<Vec<_>> = levels.collect();
    match levels.into_iter().flatten().max_by_key(|level| version_numbers(level)) {
        Some(level) => format!("manylinux_{}_{}", level.replace('.', "_"), architecture.rpm),
        None => format!("linux_{}", architecture.rpm.replace("armv7hl", "armv7l")),
    }
}
