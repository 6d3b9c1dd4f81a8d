//! Decides the run path of each ELF file, and the byte edits that set it while the file is written.

use std::path::{Path, PathBuf};

use anyhow::Result;
use components::deps::{Linkage, Needs};
use formats::model::{Patch, PatchBytes};
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::{Detail, Diagnostic, codes};
use rpath_fixer::{Decision, ElfFacts, Note, Rule, RunPath, Tag, after_origin, normalize};

use super::FileGroup;
use crate::RunPathSpec;
use crate::plan::release::Release;

pub struct Edit {
    pub patches: Vec<Patch>,
    pub final_size: u64,
}

impl Edit {
    fn plan(source: &Path, run_path: &RunPath) -> Result<Option<Self>, rpath_fixer::Error> {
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
) -> Result<Vec<Option<Edit>>> {
    let judge = Judge {
        release,
        linkage,
        build_folders: release.build_folders.clone(),
        base_prefix: linkage.base_prefix.to_string().into(),
    };
    let outcomes = files.par_iter().map(|group| {
        let is_native = |facts: &&ElfFacts| Some(facts.machine) == needs[group.package].machine;
        let facts = group.entry.elf().filter(|facts| facts.kind.takes_run_path()).filter(is_native)?;
        let Decision { run_path, notes } = judge.decide(group, facts)?;
        Some(Box::new((Edit::plan(&group.file.source, &run_path), notes)))
    });
    let mut report = Report::default();
    let edits = files.iter().zip(outcomes.collect::<Vec<_>>()).map(|(group, outcome)| {
        let (edit, notes) = *outcome?;
        report.add(&release.layout.show(group.names[0]), edit, notes)
    });
    let edits = edits.collect();
    findings.extend(report.findings());
    Ok(edits)
}

struct Judge<'a> {
    release: &'a Release<'a>,
    linkage: &'a Linkage<'a>,
    build_folders: Vec<PathBuf>,
    base_prefix: PathBuf,
}

impl Judge<'_> {
    fn decide(&self, group: &FileGroup, facts: &ElfFacts) -> Option<Decision> {
        let (release, prefix) = (self.release, self.release.prefix());
        let applies = |spec: &&RunPathSpec| {
            spec.files.is_empty() || group.names.iter().any(|name| spec.files.matches_installed(name, prefix))
        };
        let specs = release.project_of(group.package).spec.run_paths.iter().filter(applies).collect_vec();
        let tag = release.settings().run_path_tag.map(Tag::from);
        let works = |name: &&rocpack_core::TreePath| {
            let below = name.below(prefix.below_root());
            below.is_some_and(|below| self.linkage.resolver.has_working_run_path(Path::new(below), facts))
        };
        let is_kept = release.input.policy.keeps_working_run_paths && group.names.iter().all(works);
        if is_kept || specs.iter().any(|spec| spec.keep) {
            return Some(Decision {
                run_path: RunPath { tag: tag?, ..facts.run_path.clone()? },
                notes: vec![],
            });
        }
        let of_package = release.specs(group.package).flat_map(|spec| &spec.run_paths);
        let extra = specs.iter().flat_map(|spec| &spec.add).chain(of_package).cloned().collect_vec();
        let rule = Rule {
            tag: tag.unwrap_or_default(),
            extra: &extra,
            dropped_folders: &self.build_folders,
            base_prefix: Some(&self.base_prefix),
            ..Rule::new(&self.linkage.resolver)
        };
        let facts = &self.linkage.as_installed(facts);
        // The rule must not lead to a copy that the dependencies pass over.
        let is_passed_over = |soname: &str| {
            !self.linkage.resolver.candidates(soname, facts.machine).is_empty()
                && self.linkage.provider(soname, group.names[0], facts, group.package).is_none()
        };
        let mut loaded = facts.clone();
        loaded.needed.retain(|soname| !is_passed_over(soname));
        let names: Option<Vec<_>> = group.names.iter().map(|name| name.below(prefix.below_root())).collect();
        let is_privileged = group.entry.mode & 0o6000 != 0;
        match names.filter(|_| !is_privileged) {
            Some(names) => rule.decide(&names, &loaded, self.linkage.owner(group.package)),
            None => self.decide_absolute(&rule, group, loaded),
        }
    }

    /// The entries of a file inside the prefix, made absolute. A file outside does not move with the prefix,
    /// and the loader ignores `$ORIGIN` in a setuid or setgid program.
    fn decide_absolute(&self, rule: &Rule, group: &FileGroup, mut facts: ElfFacts) -> Option<Decision> {
        let anchor = |entry: &mut String, origin: &Path| {
            if let Some(rest) = after_origin(entry) {
                *entry = normalize(origin.join(rest)).display().to_string();
            }
        };
        let home = Path::new("/").join(group.names[0].parent()?);
        let old = facts.run_path.iter_mut().flat_map(|run_path| &mut run_path.entries);
        let is_shipped =
            |entry: &String| entry.starts_with('/') && self.release.layout.tree.follow(entry).is_some();
        let shipped = old
            .update(|entry| anchor(entry, &home))
            .filter(|entry| is_shipped(entry))
            .map(|entry| entry.clone())
            .collect_vec();
        let mut decision =
            rule.decide(&[group.names[0].file_name()], &facts, self.linkage.owner(group.package))?;
        let entries = &mut decision.run_path.entries;
        entries.iter_mut().for_each(|entry| anchor(entry, self.linkage.resolver.prefix()));
        *entries = entries.iter().chain(&shipped).unique().cloned().collect();
        decision.notes.retain(|note| !matches!(note, Note::Dropped { entry, .. } if shipped.contains(entry)));
        Some(decision)
    }
}

#[derive(Default)]
struct Report {
    failed: Vec<Detail>,
    kept: Vec<Detail>,
    dropped: Vec<Detail>,
}

impl Report {
    fn add(
        &mut self,
        name: &str,
        edit: Result<Option<Edit>, rpath_fixer::Error>,
        notes: Vec<Note>,
    ) -> Option<Edit> {
        for note in notes {
            let list =
                if matches!(note, Note::KeptOutside { .. }) { &mut self.kept } else { &mut self.dropped };
            list.push(Detail::about(name, note));
        }
        edit.unwrap_or_else(|error| {
            self.failed.push(Detail::about(name, error));
            None
        })
    }

    fn findings(self) -> impl Iterator<Item = Diagnostic> {
        [
            codes::RUN_PATH_NOT_SET.finding(self.failed),
            codes::RUN_PATH_OUTSIDE.finding(self.kept),
            codes::RUN_PATH_DROPPED.finding(self.dropped),
        ]
        .into_iter()
        .flatten()
    }
}
