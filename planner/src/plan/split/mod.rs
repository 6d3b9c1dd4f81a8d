//! Scans each project's stages and shares their files out among its packages.

mod convention;
pub mod debug;

use std::path::Path;

use anyhow::{Context, Result};
use components::checks::undo_strict_umask;
use components::scan::{Entry, Tree};
use components::split::{Claim, Layout, PackageId, Staged};
use itertools::Itertools;
use rocpack_core::diagnostic::closest;
use rocpack_core::error::{Advise, Refusal, from_parser};
use rocpack_core::event::Observer;
use rocpack_core::install_tree::is_destdir;
use rocpack_core::{Diagnostic, Place, TreePath, codes};

use super::packages::extras;
use super::release::{ProjectFacts, Release, Status};
use crate::gather::{environment, preflight};
use crate::generate;
use crate::{Input, PackageSpec, Project, Stage, Upstream};

pub fn release<'a>(
    input: &'a Input,
    observer: &dyn Observer,
    findings: &mut Vec<Diagnostic>,
) -> Result<Release<'a>> {
    let layout = Layout::new(input.settings.prefix.clone());
    let mut release = Release { input, layout, packages: vec![], projects: vec![] };
    for (index, project) in input.projects.iter().enumerate() {
        observer.detail(&format!("scanning {}", project.spec.name));
        add_project(&mut release, index, findings)?;
    }
    preflight::refuse_duplicates(release.packages.iter().map(|package| package.spec.name.as_str()))?;
    fold(&mut release);
    let is_contested = findings.iter().any(|finding| finding.is(codes::CLAIMED_TWICE));
    for index in 0..input.projects.len() {
        add_manifest_files(&mut release, index)?;
    }
    match release.layout.take_conflicts() {
        // With files that have no one owner, every later finding would be noise.
        conflicts if conflicts.is_some() || is_contested => {
            Err(Refusal::Blocked(findings.drain(..).chain(conflicts).collect()).into())
        }
        _ => Ok(release),
    }
}

fn add_project(release: &mut Release, index: usize, findings: &mut Vec<Diagnostic>) -> Result<()> {
    let (input, prefix) = (release.input, release.prefix());
    let project = &input.projects[index];
    let spec = &project.spec;
    let version: Upstream = project.version.parse().map_err(|cause: String| {
        Refusal::usage(
            from_parser(codes::BAD_VERSION, &cause, "give a version such as 1.2.0")
                .at(Place::package(&spec.name)),
        )
    })?;
    let is_shipped =
        |stage: &&Stage| !stage.component.as_ref().is_some_and(|name| spec.exclude_components.contains(name));
    let mut stages: Vec<_> = project
        .stages
        .iter()
        .filter(is_shipped)
        .map(|stage| scan(stage, project, input, findings))
        .try_collect()?;

    let entries = || stages.iter().flat_map(|stage| stage.tree.iter());
    let newest = entries().filter(|(_, entry)| !entry.is_directory()).map(|(_, entry)| entry.mtime).max();
    if newest.is_none() && !project.stages.is_empty() {
        return Err(nothing_to_pack(project).into());
    }
    let license_text = extras::license_text(project, entries())?;
    stages.extend(generated(project, &stages, input)?);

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
    findings.extend(release.layout.share_out(stages, &claims));
    if spec.split {
        convention::absorb_fileless(&mut release.layout, &ids);
    }
    findings.extend(drop_empty(release, &claims, &components));

    let main = specs
        .iter()
        .position(|package| package.name == spec.name)
        .or_else(|| specs.iter().position(|package| package.rest));
    let mtime = project.date.map_or_else(|| environment::mtime(project.source.as_deref(), newest), Ok)?;
    release.projects.push(ProjectFacts { version, mtime, license_text, main: ids[main.unwrap_or(0)] });
    Ok(())
}

fn scan(stage: &Stage, project: &Project, input: &Input, findings: &mut Vec<Diagnostic>) -> Result<Staged> {
    let prefix = &input.settings.prefix;
    let (folder, mount) = match &stage.destdir {
        Some(destdir) => (destdir, &TreePath::default()),
        None if is_destdir(&stage.folder) && !prefix.below_root().is_root() => {
            let cause = format!("this looks like a DESTDIR, whose opt or usr would install below {prefix}");
            let mistake = Diagnostic::new(codes::INVALID_TREE, cause).at(Place::file(stage.folder.display()));
            let help = "name the prefix inside it, as in `--tree dest/opt/tools --prefix /opt/tools`, \
                        or give `--prefix /`";
            return Err(Refusal::usage(mistake.help(help)));
        }
        None => (&stage.folder, prefix.below_root()),
    };
    // What is excluded is not even read, so it may be a socket or unreadable.
    let is_excluded = |below: &Path| {
        let exclude = &project.spec.exclude;
        !exclude.is_empty()
            && TreePath::from_path(below)
                .is_ok_and(|below| exclude.matches_installed(&mount.join(&below), prefix))
    };
    let mut tree = Tree::scan_where(folder, mount, |below| !is_excluded(below))?;
    // rocpack's own builds run under umask 022, so a component that is wholly closed is meant to be.
    if stage.destdir.is_none() && stage.component.is_none() {
        findings.extend(undo_strict_umask(&mut tree, prefix));
    }
    Ok(Staged { component: stage.component.clone(), tree })
}

fn nothing_to_pack(project: &Project) -> Diagnostic {
    Diagnostic::new(codes::EMPTY_PROJECT, format!("{} has no files to pack", project.spec.name))
        .details(project.stages.iter().map(|stage| stage.folder.display()))
}

/// The files that the manifest asks to have made, as one more stage.
fn generated(project: &Project, stages: &[Staged], input: &Input) -> Result<Option<Staged>> {
    let spec = &project.spec;
    if spec.generate.files.is_empty() {
        return Ok(None);
    }
    let tree = stages.iter().flat_map(|stage| stage.tree.clone()).collect();
    let summary = spec.summary.as_deref().unwrap_or(&spec.name);
    let subject = generate::Subject {
        name: &spec.name,
        version: &project.version,
        summary,
        prefix: &input.settings.prefix,
        tree: &tree,
    };
    let folder = input.work_dir.join("generated");
    fs_err::create_dir_all(&folder)?;
    let mut tree = Tree::default();
    for file in generate::files(&spec.generate, &subject)? {
        // Named by its text, so that a rerun, or another run in this folder, finds the same file.
        let source = folder.join(format!(
            "{:.16}-{}",
            blake3::hash(file.text.as_bytes()).to_hex(),
            file.path.file_name()
        ));
        if !fs_err::read(&source).is_ok_and(|bytes| bytes == file.text.as_bytes()) {
            fs_err::write(&source, &file.text)?;
        }
        tree.insert(file.path, Entry { mode: 0o644, ..Entry::read_file(&source)? });
    }
    Ok(Some(Staged { component: None, tree }))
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
fn add_manifest_files(release: &mut Release, index: usize) -> Result<()> {
    let (project, prefix) = (&release.input.projects[index], release.prefix());
    let read = |source: &Path| {
        Entry::read_file(&project.manifest_dir.join(source))
            .with_context(|| format!("cannot read a file that the project {} names", project.spec.name))
            .advise("`source` and `license-file` each name one readable file, relative to the manifest")
    };
    for package in release.shipped_by(index).collect_vec() {
        for file in release.specs(package).flat_map(|spec| spec.extra_files.clone()).collect_vec() {
            let entry = read(&file.source)?;
            let mode = file.mode.map_or(if entry.is_executable() { 0o755 } else { 0o644 }, |mode| mode.0);
            release.layout.place(file.destination.installed(prefix), Entry { mode, ..entry }, package);
        }
        let Some(license) = &project.spec.license_file else { continue };
        let name = license.file_name().unwrap_or_default().to_string_lossy();
        let path =
            prefix.below_root().join(&format!("share/doc/{}/{name}", release.layout.name(package)).parse()?);
        if release.layout.tree.get(path.as_str()).is_none() {
            release.layout.place(path, Entry { mode: 0o644, ..read(license)? }, package);
        }
    }
    Ok(())
}
