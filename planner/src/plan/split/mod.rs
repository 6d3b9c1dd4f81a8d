//! Divides each project's files among its packages.

mod convention;
pub mod debug;
pub mod gpu;

use anyhow::Result;
use components::scan::Entry;
use components::split::{Claim, PackageId};
use itertools::Itertools;
use rocpack_core::diagnostic::closest;
use rocpack_core::error::{Refusal, from_parser};
use rocpack_core::{Diagnostic, Place, codes};

use super::release::{ProjectFacts, Release, Status};
use crate::gather::{GatheredProject, preflight};
use crate::{PackageSpec, Upstream};

pub fn assign_files(
    release: &mut Release,
    mut projects: Vec<GatheredProject>,
    findings: &mut Vec<Diagnostic>,
) -> Result<()> {
    for (index, project) in projects.iter_mut().enumerate() {
        add_project(release, index, project, findings)?;
    }
    preflight::refuse_duplicates(release.packages.iter().map(|package| package.spec.name.as_str()))?;
    fold(release);
    gpu::add_packages(release, projects.iter_mut().flat_map(|project| project.gpu_archives.drain(..)));
    let is_contested = findings.iter().any(|finding| finding.is(codes::CLAIMED_TWICE));
    for (index, project) in projects.into_iter().enumerate() {
        add_manifest_files(release, index, project)?;
    }
    match release.layout.take_conflicts() {
        // With files that have no one owner, every later finding would be noise.
        conflicts if conflicts.is_some() || is_contested => {
            Err(Refusal::Blocked(findings.drain(..).chain(conflicts).collect()).into())
        }
        _ => Ok(()),
    }
}

fn add_project(
    release: &mut Release,
    index: usize,
    gathered: &mut GatheredProject,
    findings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let (project, prefix) = (&release.input.projects[index], release.prefix());
    let spec = &project.spec;
    let version: Upstream = project.version.parse().map_err(|cause: String| {
        Refusal::usage(
            from_parser(codes::BAD_VERSION, &cause, "give a version such as 1.2.0")
                .at(Place::package(&spec.name)),
        )
    })?;
    let stages = std::mem::take(&mut gathered.stages);
    let specs = if spec.packages.is_empty() {
        convention::packages(spec, &stages, prefix)
    } else {
        spec.packages.clone()
    };
    let components: Vec<_> = stages.iter().filter_map(|stage| stage.component.clone()).collect();
    let ids: Vec<_> =
        specs.iter().map(|spec| release.add_package(spec.clone(), index, Status::Shipped)).collect();
    let claims: Vec<_> = ids
        .iter()
        .zip(&specs)
        .filter(|(_, spec)| spec.claims_files())
        .map(|(&id, spec)| claim(id, spec))
        .collect();
    findings.extend(release.layout.assign_files(stages, &claims));
    if spec.split {
        convention::absorb_fileless(&mut release.layout, &ids);
    }
    findings.extend(drop_empty(release, &claims, &components));

    let main = specs
        .iter()
        .position(|package| package.name == spec.name)
        .or_else(|| specs.iter().position(|package| package.rest));
    release.projects.push(ProjectFacts {
        version,
        mtime: gathered.mtime,
        license_text: gathered.license_text.take(),
        changelog: std::mem::take(&mut gathered.changelog),
        checks: std::mem::take(&mut gathered.checks),
        main: ids[main.unwrap_or(0)],
    });
    Ok(())
}

fn claim(package: PackageId, spec: &PackageSpec) -> Claim<'_> {
    Claim {
        package,
        components: &spec.components,
        files: &spec.files,
        rest: spec.rest,
        exclude: &spec.exclude,
    }
}

fn drop_empty(release: &mut Release, claims: &[Claim], components: &[String]) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for claim in claims {
        let package = &mut release.packages[claim.package];
        let is_empty = release.layout.is_empty(claim.package) && package.spec.extra_files.is_empty();
        if is_empty {
            package.status = Status::Empty;
        }
        if is_empty && !package.spec.optional {
            let guess = claim.components.iter().find_map(|typed| {
                closest(typed, components.iter().map(String::as_str)).filter(|guess| guess != typed)
            });
            let help = match guess {
                Some(component) => format!("did you mean the component `{component}`?"),
                None => "check its `components` and `files`, or give it `optional = true`".to_owned(),
            };
            let finding = Diagnostic::new(codes::EMPTY_PACKAGE, "it gets no files, and is not written");
            findings.push(finding.at(Place::package(&package.spec.name)).help(help));
        }
    }
    findings
}

fn fold(release: &mut Release) {
    for package in 0..release.packages.len() {
        let spec = &release.packages[package].spec;
        let is_sibling =
            |&parent: &PackageId| release.packages[parent].project == release.packages[package].project;
        let named = spec.split_from.as_ref().and_then(|parent| release.find(parent)).filter(is_sibling);
        let parent = release
            .holder(named.unwrap_or(release.facts_of(package).main))
            .filter(|&parent| parent != package);
        if let Some(parent) = parent.filter(|_| release.settings().fold.matches(spec.name.as_str())) {
            release.layout.merge(package, parent);
            release.packages[package].status = Status::FoldedInto(parent);
        }
    }
}

/// The licence, and the files of `[[project.package.file]]`.
fn add_manifest_files(release: &mut Release, index: usize, mut gathered: GatheredProject) -> Result<()> {
    let (project, prefix) = (&release.input.projects[index], release.prefix());
    for package in release.shipped_by(index).collect_vec() {
        let files = release.specs(package).filter_map(|spec| gathered.extra_files.remove(spec.name.as_str()));
        for (path, entry) in files.flatten().collect_vec() {
            release.layout.place(path, entry, package);
        }
        let (Some(file), Some(license)) = (&project.spec.license_file, &gathered.license_file) else {
            continue;
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let path =
            prefix.below_root().join(&format!("share/doc/{}/{name}", release.layout.name(package)).parse()?);
        if release.layout.tree.get(path.as_str()).is_none() {
            release.layout.place(path, Entry { mode: 0o644, ..license.clone() }, package);
        }
    }
    Ok(())
}
