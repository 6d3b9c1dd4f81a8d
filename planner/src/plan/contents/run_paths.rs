//! Applies rpath-fixer's rule to the release, and plans the byte edits that set each run path while its file is written.

use std::path::{Path, PathBuf};

use components::deps::{Linkage, Needs};
use components::tables::LIBRARIES;
use formats::model::{Patch, PatchBytes};
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::{Detail, Diagnostic, TreePath, codes};
use rpath_fixer::{
    Decision, InstalledFile, Machine, Note, Rule, RunPath, Tag, is_installed_location, is_library_on_host,
};

use super::{FileGroup, capabilities};
use crate::RunPathSpec;
use crate::plan::release::Release;

pub struct Edit {
    pub patches: Vec<Patch>,
    pub final_size: u64,
}

impl Edit {
    pub fn plan(source: &Path, run_path: &RunPath) -> Result<Option<Self>, rpath_fixer::Error> {
        let lighten = |rpath_fixer::Patch { offset, bytes, copied_from }| {
            let moved = copied_from.map(|start| PatchBytes::Moved(start..start + bytes.len() as u64));
            Patch { offset, bytes: moved.unwrap_or(PatchBytes::New(bytes)) }
        };
        let edit = rpath_fixer::Edit::plan(&std::fs::File::open(source)?, Some(run_path))?;
        Ok(edit.map(|edit| Self {
            patches: edit.patches.into_iter().map(lighten).collect(),
            final_size: edit.final_size,
        }))
    }
}

/// One for each of `files`.
pub fn edits(
    release: &Release,
    linkage: &Linkage,
    needs: &[Needs],
    files: &[FileGroup],
    findings: &mut Vec<Diagnostic>,
) -> Vec<Option<Edit>> {
    let described = files.par_iter().enumerate().filter_map(|(index, group)| {
        Some((index, installed_file(release, linkage, group, needs[group.package].machine?)?))
    });
    let (indexes, installed): (Vec<_>, Vec<_>) = described.unzip();
    let chosen_tag = release.settings().run_path_tag.map(Tag::from);
    let base_prefix = PathBuf::from(linkage.base_prefix.to_string());
    let tree = &release.layout.tree;
    let rule = Rule {
        tag: chosen_tag.unwrap_or_default(),
        dropped_folders: &release.build_folders,
        base_prefix: Some(&base_prefix),
        is_shipped: &|entry| tree.follow(entry).is_some(),
        is_library: is_needed_from_there,
        ..Rule::new(&linkage.resolver)
    };
    let planned =
        (rule.decide(&installed), &indexes, &installed).into_par_iter().map(|(decision, &index, file)| {
            let group = &files[index];
            let with_chosen_tag = || {
                let run_path = RunPath {
                    tag: chosen_tag.filter(|_| file.is_kept)?,
                    ..group.entry.elf()?.run_path.clone()?
                };
                Some(Decision { run_path, notes: vec![] })
            };
            let Some(Decision { run_path, notes }) = decision?.or_else(with_chosen_tag) else {
                return Ok((None, vec![]));
            };
            Ok((Edit::plan(&group.file.source, &run_path)?, notes))
        });
    let mut report = Report::default();
    let mut edits = files.iter().map(|_| None).collect_vec();
    for (&index, outcome) in indexes.iter().zip(planned.collect::<Vec<_>>()) {
        edits[index] = report.add(&release.layout.show(files[index].names[0]), outcome);
    }
    findings.extend(report.findings());
    edits
}

/// `None` unless `group` is a dynamic executable or library for `machine`.
fn installed_file<'a>(
    release: &Release,
    linkage: &'a Linkage,
    group: &FileGroup,
    machine: Machine,
) -> Option<InstalledFile<'a>> {
    let facts = group.entry.elf().filter(|facts| facts.kind.takes_run_path() && facts.machine == machine)?;
    let applies = |spec: &&RunPathSpec| {
        spec.files.is_empty()
            || group.names.iter().any(|name| spec.files.matches_installed(name, release.prefix()))
    };
    let specs = release.project_of(group.package).spec.run_paths.iter().filter(applies).collect_vec();
    let of_package = release.specs(group.package).flat_map(|spec| &spec.run_paths);
    let works = |name: &&TreePath| {
        let below = name.below(release.prefix().below_root());
        below.is_some_and(|below| linkage.resolver.has_working_run_path(Path::new(below), facts))
    };
    let is_kept = specs.iter().any(|spec| spec.keep)
        || (release.input.policy.keeps_working_run_paths && group.names.iter().all(works));

    let mut facts = linkage.as_installed(facts);
    // The run path must not lead to a copy that the package's dependencies pass over for the system's.
    let is_passed_over = |soname: &str| {
        linkage.resolver.has(soname, machine)
            && linkage.provider(soname, group.names[0], &facts, group.package).is_none()
    };
    facts.needed = facts.needed.iter().filter(|soname| !is_passed_over(soname)).cloned().collect();
    Some(InstalledFile {
        paths: group.names.iter().map(|name| Path::new("/").join(name)).collect(),
        facts,
        owner: linkage.owner(group.package),
        is_privileged: group.entry.mode & 0o6000 != 0
            || group
                .names
                .iter()
                .any(|name| capabilities::are_granted(release, group.package, name, group.entry)),
        is_kept,
        extra: specs.iter().flat_map(|spec| &spec.add).chain(of_package).cloned().collect(),
    })
}

/// The build machine's own copy of a system library does not count, since the package depends on the system's.
fn is_needed_from_there(path: &Path, machine: Machine) -> bool {
    let is_in_every_system =
        || path.file_name().and_then(|name| LIBRARIES.debian_packages(name.to_str()?)).is_some();
    is_library_on_host(path, machine) && (is_installed_location(path) || !is_in_every_system())
}

#[derive(Default)]
struct Report {
    failed: Vec<Detail>,
    outside: Vec<Detail>,
    dropped: Vec<Detail>,
}

impl Report {
    fn add(
        &mut self,
        name: &str,
        outcome: Result<(Option<Edit>, Vec<Note>), rpath_fixer::Error>,
    ) -> Option<Edit> {
        let (edit, notes) = outcome.map_err(|error| self.failed.push(Detail::about(name, error))).ok()?;
        for note in notes {
            match &note {
                Note::KeptOutside { entry, library }
                    if entry.starts_with('/') && !is_installed_location(entry.as_ref()) =>
                {
                    self.outside.push(Detail::about(name, format!("loads {library} from {entry}")));
                }
                Note::Dropped { .. } => self.dropped.push(Detail::about(name, note)),
                _ => {}
            }
        }
        edit
    }

    fn findings(self) -> impl Iterator<Item = Diagnostic> {
        [
            codes::RUN_PATH_NOT_SET.finding(self.failed),
            codes::RUN_PATH_OUTSIDE.finding(self.outside),
            codes::RUN_PATH_DROPPED.finding(self.dropped),
        ]
        .into_iter()
        .flatten()
    }
}
