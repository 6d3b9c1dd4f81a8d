//! `list` and `copy`: the files of several folders, laid over each other and filtered.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::allow::waive;
use rocpack_core::error::Refusal;
use rocpack_core::save::{Owner, Staging, guard};
use rocpack_core::{Allow, Detail, Diagnostic, Severity, TreePath, codes};

use super::glob::Filter;
use super::stream::{FolderWriter, Found, Merge, Placement, walk};

/// Which findings are errors.
#[derive(Clone, Copy)]
pub struct Strictness<'a> {
    /// Whether warnings are.
    pub is_strict: bool,
    pub allow: &'a [Allow],
}

impl Strictness<'_> {
    pub(super) fn enforce(self, mut findings: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Refusal> {
        if self.is_strict {
            findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
        }
        Refusal::unless_blocking(waive(findings, self.allow))
    }
}

pub struct Fileset {
    basedirs: Vec<PathBuf>,
    /// For each path, what each folder has there. The last one counts.
    layers: BTreeMap<TreePath, Vec<Found>>,
}

pub struct CopyOptions<'a> {
    pub placement: Placement,
    /// Whether to remove what the destination holds.
    pub replaces: bool,
    pub strictness: Strictness<'a>,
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
    pub fn copy(mut self, destination: &Path, options: &CopyOptions) -> Result<Vec<Diagnostic>> {
        let inputs_inside = self.leave_out(destination)?;
        if options.replaces {
            guard::ensure_holds_none(
                destination,
                self.basedirs.iter().map(PathBuf::as_path).chain([Path::new(".")]),
            )?;
            if let Some(input) = inputs_inside.first() {
                let help = "write to a folder outside the base folders, or leave this one out with --exclude";
                return Err(guard::would_delete(destination, input, help));
            }
        }
        let layers = || self.layers.values().filter_map(|layers| layers.split_last());
        let pairs = layers().flat_map(|(top, hidden)| hidden.iter().map(move |hidden| (hidden, top)));
        let findings = options.strictness.enforce(shadowed_files(pairs)?.into_iter().collect())?;

        let staging = Staging::inside(destination)?;
        let mut merge = Merge::new(FolderWriter::new(staging.path(), options.placement)?);
        for (found, _) in layers() {
            merge.add_found(&found.source.to_string_lossy().into(), &TreePath::default(), found)?;
        }
        merge.finish()?.finish()?;
        if options.replaces {
            staging.replace(&AnyOwner)?
        } else {
            staging.merge()?
        }
        Ok(findings)
    }

    /// Takes the files of a destination inside a base folder out of the selection, and returns those that are not
    /// an earlier copy of it. Every run would otherwise nest the destination once more.
    fn leave_out(&mut self, destination: &Path) -> Result<Vec<PathBuf>> {
        let destination = guard::resolve(destination)?;
        if self.basedirs.iter().any(|basedir| basedir.starts_with(&destination)) {
            return Ok(vec![]);
        }
        let is_inside = |found: &mut Found| found.source.starts_with(&destination);
        let inside: Vec<_> =
            self.layers.values_mut().flat_map(|layers| layers.extract_if(.., is_inside)).collect();
        let mut originals = Vec::new();
        for found in inside.into_iter().filter(|found| !found.is_directory()) {
            let path = TreePath::from_path(found.source.strip_prefix(&destination)?)?;
            let source = self.layers.get(&path).and_then(|layers| layers.last());
            if !source.map_or(Ok(false), |source| source.is_same_as(&found))? {
                originals.push(found.source);
            }
        }
        Ok(originals)
    }
}

/// `copy` removes whatever its destination holds, as `fileset_tool.py` does.
struct AnyOwner;

impl Owner for AnyOwner {
    fn record(&self) -> Option<&str> {
        None
    }

    fn files(&self, _: &Path) -> impl Fn(&Path) -> bool {
        |_| true
    }
}

/// Of pairs of a file that is left out and the one that has its path, reports those that differ.
pub(super) fn shadowed_files<'a>(
    pairs: impl Iterator<Item = (&'a Found, &'a Found)>,
) -> Result<Option<Diagnostic>> {
    let mut lines = Vec::new();
    for (lost, kept) in pairs {
        if !lost.is_same_as(kept)? {
            let line = format!("{} is hidden by {}", lost.source.display(), kept.source.display());
            lines.push(Detail::from(line).path(lost.path()));
        }
    }
    Ok(Diagnostic::new(
        codes::SHADOWED_FILE,
        "two folders hold different files at one path, and only one is taken",
    )
    .details(lines)
    .if_any())
}
