//! `list` and `copy`: the files of several folders, laid over each other and filtered.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use components::{Diagnostic, Severity, TreePath};

use super::glob::Filter;
use super::stream::{FolderWriter, Found, Merge, Placement, Staging, ensure_outside, walk};
use crate::error::Refusal;

/// Whether a file that gets lost is an error.
#[derive(Clone, Copy)]
pub struct Strictness(pub bool);

impl Strictness {
    pub(super) fn judge(self, mut findings: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Refusal> {
        if self.0 {
            findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
        }
        Refusal::unless_blocking(findings)
    }
}

pub struct Fileset {
    basedirs: Vec<PathBuf>,
    /// For each path, what each folder has there. The last one counts.
    layers: BTreeMap<TreePath, Vec<Found>>,
}

pub struct Copying {
    pub placement: Placement,
    /// Whether what the destination held goes.
    pub replaces: bool,
    pub strictness: Strictness,
}

impl Fileset {
    pub fn select(basedirs: &[PathBuf], include: &[String], exclude: &[String]) -> Result<Self> {
        let filter = Filter::new(include, exclude)?;
        let basedirs = basedirs.iter().map(fs_err::canonicalize).collect::<Result<Vec<_>, _>>()?;
        let mut layers = BTreeMap::<_, Vec<_>>::new();
        for basedir in &basedirs {
            for found in walk(basedir)?.into_iter().filter(|found| filter.accepts(found.path())) {
                layers.entry(found.path().clone()).or_default().push(found);
            }
        }
        Ok(Self { basedirs, layers })
    }

    pub fn paths(&self) -> Vec<&TreePath> {
        self.layers.keys().collect()
    }

    /// Gives the findings, none of which blocks.
    pub fn copy(mut self, destination: &Path, copying: &Copying) -> Result<Vec<Diagnostic>> {
        if copying.replaces {
            ensure_outside(destination, &self.basedirs)?;
        }
        self.leave_out_earlier_copy(destination);
        let layers = || self.layers.values().filter_map(|layers| layers.split_last());
        let pairs = layers().flat_map(|(top, hidden)| hidden.iter().map(move |hidden| (hidden, top)));
        let findings = copying.strictness.judge(shadowed_files(pairs)?.into_iter().collect())?;

        let staging = Staging::inside(destination)?;
        let mut merge = Merge::new(FolderWriter::new(staging.path(), copying.placement)?);
        for (found, _) in layers() {
            merge.add_found(&found.source.to_string_lossy().into(), &TreePath::default(), found)?;
        }
        merge.finish()?.finish()?;
        if copying.replaces {
            staging.replace()?
        } else {
            staging.merge()?
        }
        Ok(findings)
    }

    /// A destination inside a base folder would otherwise be nested once more by every run.
    fn leave_out_earlier_copy(&mut self, destination: &Path) {
        if let Ok(destination) = destination.canonicalize()
            && !self.basedirs.iter().any(|basedir| basedir.starts_with(&destination))
        {
            self.layers
                .values_mut()
                .for_each(|layers| layers.retain(|found| !found.source.starts_with(&destination)));
        }
    }
}

/// Of pairs of a file that is left out and the one that has its path, reports those that differ.
pub(super) fn shadowed_files<'a>(
    pairs: impl Iterator<Item = (&'a Found, &'a Found)>,
) -> Result<Option<Diagnostic>> {
    let mut lines = Vec::new();
    for (lost, kept) in pairs {
        if !lost.is_same_as(kept)? {
            lines.push(format!("{} gives way to {}", lost.source.display(), kept.source.display()));
        }
    }
    Ok(Diagnostic::warning(
        "shadowed-file",
        "two folders hold different files at one path, and only one is taken",
    )
    .details(lines)
    .help("install one of them under another name, or not at all")
    .if_any())
}
