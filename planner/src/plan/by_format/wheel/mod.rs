//! A wheel for each package. The wheels share one folder in site-packages, which has the layout of the prefix, so
//! run paths lead from one to another as they do between DEBs.

mod configs;
mod files;
mod python;
mod run_paths;
mod tags;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use components::split::PackageId;
use formats::model::wheel::{self, WheelName};
use formats::model::{Artifact, Bound, Contents, Metadata, Relation, RelationKind, Target, Version};
use itertools::Itertools;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, Place, codes};

use crate::gather::preflight;
use crate::plan::packages::ArtifactPlanner;
use crate::{PackageSet, Upstream};
use files::Files;

pub fn of_packages(
    planner: &ArtifactPlanner,
    set: PackageSet,
    extra_contents: &mut Vec<Contents>,
    findings: &mut Vec<Diagnostic>,
) -> Result<Vec<Artifact>> {
    let release = planner.release;
    let packages = (0..release.projects.len()).flat_map(|project| release.shipped_by(project)).collect_vec();
    let names = packages.iter().map(|&package| wheel::normalized(&release.name(package, set))).collect_vec();
    preflight::refuse_duplicates(names.iter().map(String::as_str))?;
    let siblings = names.iter().map(String::as_str).collect();
    let (mut files, mut beyond_manylinux, mut artifacts) = (Files::new(planner), Vec::new(), Vec::new());
    for (&package, name) in packages.iter().zip(&names) {
        let project = release.packages[package].project;
        let mut stored = files.of_package(package)?;
        let platform = tags::platform(planner, package, &mut beyond_manylinux);
        let (python, abi) = tags::python(&stored.entries, &platform);
        let wheel = WheelName {
            name: name.clone(),
            version: version(planner, package, name)?,
            build: release.build_tag(project, set),
            python,
            abi,
            platform,
        };
        if !stored.entries.is_empty() {
            stored.entries.push(python::folder_marker(release.prefix(), &wheel));
        }
        stored.entries.extend(python::path_file(&stored.entries, &wheel));
        stored.entries.extend(stored.commands.iter().filter_map(|command| command.script(&wheel)));
        stored.entries.sort_by(|a, b| a.path.cmp(&b.path));

        let metadata = Metadata {
            name: name.clone(),
            version: Version { epoch: None, upstream: wheel.version.clone(), release: wheel.build.clone() },
            architecture: wheel.architecture().to_owned(),
            relations: requirements(planner, package, &siblings, set)?,
            ..planner.describe(package, planner.architectures[package], set)
        };
        let compression = release.settings().compression.unwrap_or_default().for_tarball();
        let artifact = planner.artifact(&[package], wheel.file_stem(), metadata, compression, set);
        artifacts
            .push(Artifact { contents: vec![planner.contents.len() + extra_contents.len()], ..artifact });
        let original = &planner.contents[&package];
        extra_contents.push(Contents {
            package: original.package.clone(),
            mtime: original.mtime,
            entries: stored.entries,
        });
    }
    findings.extend(files.findings().into_iter().chain(codes::NOT_MANYLINUX.finding(beyond_manylinux)));
    Ok(artifacts)
}

/// Also refuses a name that Python cannot have.
fn version(planner: &ArtifactPlanner, package: PackageId, name: &str) -> Result<String> {
    if !wheel::is_valid_name(name) {
        let mistake = Diagnostic::new(codes::BAD_PACKAGE, format!("`{name}` cannot be the name of a wheel"));
        let help = "give the package a name of letters, digits and `-`, with `rename = { wheel = \"…\" }`";
        return Err(Refusal::usage(mistake.help(help)));
    }
    let release = planner.release;
    let version = release.wheel_version(release.packages[package].project);
    version.ok_or_else(|| inexpressible(&release.project_of(package).version, name))
}

fn inexpressible(version: &str, package: &str) -> anyhow::Error {
    let cause = format!("PEP 440 cannot express the version `{version}`, as a wheel needs");
    let help = "write one such as 1.2.0, 1.2.0rc1, 1.2.0.dev3 or 1.2.0+local";
    Refusal::usage(Diagnostic::new(codes::BAD_VERSION, cause).at(Place::package(package)).help(help))
}

/// The dependencies on other wheels of the release, and those that the manifest gives under the key `wheel`.
fn requirements(
    planner: &ArtifactPlanner,
    package: PackageId,
    siblings: &HashSet<&str>,
    set: PackageSet,
) -> Result<BTreeMap<RelationKind, Vec<Relation>>> {
    let release = planner.release;
    let written = release.specs(package).flat_map(|spec| &spec.depends).chain(&release.settings().depends);
    let for_pip =
        written.filter_map(|relation| relation.specific_choice(set)?).flat_map(|it| &it.0).collect_vec();
    let is_wheel =
        |target: &&Target| siblings.contains(&*wheel::normalized(&target.name)) || for_pip.contains(target);
    let respelled = |Target { name, bound }: &Target| -> Result<_> {
        let bound = bound.as_ref().map(|Bound { comparison, version }| {
            let of_upstream = || version.parse::<Upstream>().ok()?.for_wheel();
            let pep440 =
                version.parse().ok().or_else(of_upstream).ok_or_else(|| inexpressible(version, name))?;
            anyhow::Ok(Bound { comparison: *comparison, version: pep440.to_string() })
        });
        Ok(Relation(vec![Target { name: wheel::normalized(name), bound: bound.transpose()? }]))
    };
    let all = Metadata { relations: planner.relations(package, set), ..Metadata::default() };
    // pip knows no alternatives, so it gets the first.
    let depends: Vec<_> =
        all.needs().filter_map(|need| need.0.iter().find(is_wheel)).map(respelled).try_collect()?;
    Ok(BTreeMap::from_iter((!depends.is_empty()).then_some((RelationKind::Depends, depends))))
}
