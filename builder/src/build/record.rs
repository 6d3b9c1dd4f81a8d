//! Writes down how a release was built.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use formats::build_record::{BuildRecord, BuildSystem, ProjectRecord};
use rocpack_core::fingerprint::HashCache;

use super::cmake::cache::Cache;
use super::doctor::host::Host;
use super::runner::environment;
use super::{Outcome, Report, Request, Workspace, sources};
use crate::manifest::{Origin, Project};

pub fn of(workspace: &Workspace, request: &Request, outcome: &Outcome) -> Result<BuildRecord> {
    let host = Host::detect();
    let projects = workspace.projects.iter().zip(&outcome.projects);
    Ok(BuildRecord {
        rocpack: env!("CARGO_PKG_VERSION").to_owned(),
        environment: environment::recorded(),
        base: outcome.base,
        system: BuildSystem {
            packages: host.versions(),
            name: host.name,
            clean: request.isolation.is_clean_system,
        },
        projects: projects.map(|(project, report)| of_project(project, report)).collect::<Result<_>>()?,
        ..BuildRecord::default()
    })
}

/// The date of the packages of a project that CMake builds. A finished tree's files have their own.
pub fn date(project: &Project, report: &Report) -> Result<Option<u64>> {
    let own = match project.origin {
        Origin::CMake(_) => {
            project.revision.as_ref().map(|it| it.date).or(report.installed.map(sources::date_of))
        }
        Origin::Tree(_) => None,
    };
    Ok(planner::source_date_epoch()?.or(own))
}

fn of_project(project: &Project, report: &Report) -> Result<ProjectRecord> {
    let hashes = HashCache::open(project.folders.hashes().with_extension("sources"));
    let files = sources::fingerprint(project.origin.folder(), &hashes);
    hashes.save()?;
    let build = project.folders.build();
    let cache = Cache::read(&build);
    let numbers = ["MAJOR", "MINOR", "PATCH"].map(|part| cache.get(&format!("CMAKE_CACHE_{part}_VERSION")));
    let cmake = numbers.into_iter().collect::<Option<Vec<_>>>().map(|numbers| numbers.join("."));
    // The record is to be the same in any folder.
    let places = [
        (project.folders.sysroot(), "${base}"),
        (build.clone(), "${build}"),
        (project.origin.folder().into(), "${source}"),
    ];
    let portable = |value: &str| {
        places
            .iter()
            .fold(value.to_owned(), |value, (path, name)| value.replace(&*path.to_string_lossy(), name))
    };
    Ok(ProjectRecord {
        name: project.name.clone(),
        commit: project.revision.as_ref().map(|revision| revision.commit.clone()),
        sources: Some(files),
        source_date_epoch: date(project, report)?.unwrap_or_default(),
        compilers: cmake
            .as_ref()
            .map(|version| compilers(&build.join("CMakeFiles").join(version)))
            .unwrap_or_default(),
        cmake,
        options: project
            .recipe
            .options
            .iter()
            .map(|(name, value)| (name.to_owned(), portable(value)))
            .collect(),
        network: report.network,
    })
}

/// CMake keeps what it has learnt of each language's compiler in a file of `set` commands.
fn compilers(folder: &Path) -> BTreeMap<String, String> {
    let described = ["C", "CXX", "HIP", "CUDA", "Fortran"].into_iter().filter_map(|language| {
        let code = std::fs::read_to_string(folder.join(format!("CMake{language}Compiler.cmake"))).ok()?;
        let value = |name| {
            Some(code.split_once(&format!("set(CMAKE_{language}_COMPILER_{name} \""))?.1.split_once('"')?.0)
        };
        Some((language.to_owned(), format!("{} {}", value("ID")?, value("VERSION")?)))
    });
    described.collect()
}
