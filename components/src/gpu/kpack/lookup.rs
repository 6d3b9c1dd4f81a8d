//! Follows the references of split binaries into the archives, from where the files are installed.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use itertools::Itertools;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use rocpack_core::{Detail, Diagnostic, Prefix, Severity, TreePath, codes};
use rpath_fixer::ReadAt;
use serde::{Deserialize, Serialize};

use super::reference::{PLACEHOLDER, key};
use super::{ArchiveIndex, Reference};
use crate::gpu::{GpuCode, GpuTarget, Targets};
use crate::scan::{Content, Tree};
use crate::tables::GPUS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KpackFile {
    Binary(Reference),
    Archive(Arc<ArchiveIndex>),
    /// One of the two, which cannot be read for the given reason.
    Unreadable(String),
}

impl KpackFile {
    /// For a file that is an archive or has a `.rocm_kpack_ref` section.
    pub fn read(file: &impl ReadAt) -> Option<Self> {
        GpuCode::read(file, &GPUS)
            .map_or_else(|why| Some(Self::Unreadable(why.to_string())), |code| code.kpack)
    }

    /// The targets that it holds code for itself.
    pub fn targets(&self) -> impl Iterator<Item = &GpuTarget> {
        self.index().into_iter().flat_map(|index| index.0.keys())
    }

    fn index(&self) -> Option<&ArchiveIndex> {
        if let Self::Archive(index) = self { Some(index) } else { None }
    }
}

/// Split binaries and archives, by installed path.
pub struct KpackFiles(pub BTreeMap<TreePath, KpackFile>);

impl KpackFiles {
    pub fn in_tree(tree: &Tree) -> Self {
        let files = tree.iter().filter_map(|(path, entry)| Some((path, entry.file()?)));
        let files = files.filter(|(_, file)| match &file.content {
            Content::Elf(facts) => facts.has_kpack_ref,
            content => matches!(content, Content::KpackArchive),
        });
        let read = files.collect_vec().into_par_iter().filter_map(|(path, file)| {
            let read = match fs_err::File::open(&file.source) {
                Ok(file) => KpackFile::read(file.file())?,
                Err(error) => KpackFile::Unreadable(error.to_string()),
            };
            Some((path.clone(), read))
        });
        Self(read.collect())
    }

    /// For each wrapper of the binary at `path`, the targets for which it finds code.
    pub fn follow(&self, path: &TreePath, reference: &Reference) -> Vec<Targets> {
        let archives = self.archives_of(path, reference);
        let targets_of = |&wrapper| {
            let key = key(&reference.kernel_name, wrapper);
            let holders = archives.iter().filter(|(target, index)| index.0[target].contains(&key));
            holders.map(|&(target, _)| target.clone()).collect()
        };
        reference.wrappers.iter().map(targets_of).collect()
    }

    /// The archives that the binary at `path` opens on some GPU, each with that target.
    fn archives_of(&self, path: &TreePath, reference: &Reference) -> Vec<(&GpuTarget, &ArchiveIndex)> {
        let mut archives = Vec::new();
        for pattern in reference.search_paths.iter().filter_map(|pattern| resolve(path, pattern)) {
            let start = pattern.split(PLACEHOLDER).next().unwrap_or_default();
            let files = self.0.range::<str, _>((Bound::Included(start), Bound::Unbounded));
            for (file, archive) in files.take_while(|(file, _)| file.as_str().starts_with(start)) {
                let is_named =
                    |target: &&GpuTarget| file.as_str() == pattern.replace(PLACEHOLDER, &target.to_string());
                archives.extend(
                    archive.targets().filter(is_named).filter_map(|target| Some((target, archive.index()?))),
                );
            }
        }
        archives
    }

    /// What is wrong whichever targets are wanted.
    pub fn findings(&self, prefix: &Prefix) -> Vec<Diagnostic> {
        let findings = self.0.iter().filter_map(|(path, file)| {
            let (code, text) = match file {
                KpackFile::Binary(reference) => self.problem_of(path, reference, prefix)?,
                KpackFile::Archive(_) => return None,
                KpackFile::Unreadable(why) => (codes::GPU_CODE_UNREADABLE, why.clone()),
            };
            Some((code, Detail::about(prefix.show(path), text)))
        });
        let findings = findings.collect_vec();
        let of = |code: codes::Code| {
            code.finding(
                findings.iter().filter(|(other, _)| *other == code).map(|(_, detail)| detail.clone()),
            )
        };
        // Without a list of targets, such gaps pass in a binary that is not split.
        let partial = of(codes::GPU_TARGET_PARTIAL).map(|finding| finding.severity(Severity::Warning));
        let others = [codes::GPU_CODE_UNREADABLE, codes::GPU_CODE_NOT_FOUND, codes::GPU_CODE_PACKED];
        others.into_iter().filter_map(of).chain(partial).collect()
    }

    fn problem_of(
        &self,
        path: &TreePath,
        reference: &Reference,
        prefix: &Prefix,
    ) -> Option<(codes::Code, String)> {
        let found = self.follow(path, reference);
        let all: Targets = found.iter().flatten().cloned().collect();
        if !all.is_empty() {
            let lacking = all.iter().filter(|target| found.iter().any(|held| !GPUS.covers(held, target)));
            let lacking = Some(lacking.format(", ").to_string()).filter(|names| !names.is_empty())?;
            return Some((
                codes::GPU_TARGET_PARTIAL,
                format!("some of its wrappers find no code for {lacking}"),
            ));
        }
        let searched = format!("searches {}", reference.search_paths.join(", "));
        let first_key = key(&reference.kernel_name, *reference.wrappers.first()?);
        let holds_it = |file: &KpackFile| {
            file.index().is_some_and(|index| index.0.values().any(|keys| keys.contains(&first_key)))
        };
        Some(match self.0.iter().find(|(_, file)| reference.can_be_followed() && holds_it(file)) {
            Some((archive, _)) => (
                codes::GPU_CODE_NOT_FOUND,
                format!("{searched}, but its code is in {}", prefix.show(archive)),
            ),
            None if self.archives_of(path, reference).is_empty() => (codes::GPU_CODE_PACKED, searched),
            None => (codes::GPU_CODE_NOT_FOUND, format!("{searched}, and no archive there has {first_key}")),
        })
    }
}

/// A search path of the binary at `path`, as a path from the root. `None` if it leads above that.
fn resolve(path: &TreePath, pattern: &str) -> Option<String> {
    let folder = if pattern.starts_with('/') { "" } else { path.folder() };
    let mut names = Vec::new();
    for name in folder.split('/').chain(pattern.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
