//! `artifact-flatten` and `artifact-flatten-split`: artifacts into one install tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::TreePath;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::save::Staging;

use super::artifact::{Artifact, Item, Manifest};
use super::stream::{FolderWriter, Merge, Placement};

/// Adds to what `destination` holds. Gives the stage folders that the manifests list.
pub fn flatten(
    artifacts: &[PathBuf],
    destination: &Path,
    observer: &dyn Observer,
) -> Result<BTreeSet<TreePath>> {
    let artifacts = artifacts.iter().map(|path| Artifact::open(path)).collect::<Result<Vec<_>>>()?;
    let progress = Progress::new(artifacts.iter().map(Artifact::size).sum(), observer);
    let staging = Staging::inside(destination)?;
    let mut merge = Merge::new(FolderWriter::new(staging.path(), Placement::Link)?);
    let mut basedirs = BTreeSet::new();
    for artifact in artifacts {
        let manifest = artifact
            .visit(&progress, |Item { origin, member, bytes, .. }| merge.add(origin, &member, bytes))?;
        basedirs.extend(manifest.basedirs);
    }
    merge.finish()?.finish()?;
    staging.merge()?;
    Ok(basedirs)
}

/// The artifact folders in `folder` that are named `<prefix>_*`, such as those that kpack makes of one.
pub fn split_artifacts(folder: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    let mut artifacts = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let has_prefix = entry.file_name().to_string_lossy().starts_with(&format!("{prefix}_"));
        if has_prefix && entry.path().join(Manifest::FILE_NAME).exists() {
            artifacts.push(entry.path());
        }
    }
    artifacts.sort();
    Ok(artifacts)
}
