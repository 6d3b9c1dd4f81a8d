//! The stage folders that packages can draw on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use formats::read::progress_through;
use rayon::prelude::*;
use rocpack_core::error::Advise;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::{Diagnostic, TreePath, codes};
use walkdir::WalkDir;

use super::list::Draw;
use crate::artifact::{Artifact, ArtifactName, Catalog, Item, Manifest};
use crate::stream::{FolderWriter, Merge, Placement};

/// One line of one artifact's manifest.
pub struct Slice {
    pub artifact: ArtifactName,
    basedir: TreePath,
    /// Missing where the artifact took no file from it.
    pub folder: PathBuf,
}

pub struct Store(Vec<Slice>);

impl Store {
    /// Archives are unpacked below `scratch`.
    pub fn open(catalog: Catalog, scratch: &Path, observer: &dyn Observer) -> Result<Self> {
        let archives = catalog.0.iter().map(|(_, path)| path).filter(|path| !path.is_dir());
        let progress = progress_through(archives, observer);
        let slices_of = |(artifact, path): (ArtifactName, PathBuf)| {
            let (manifest, folder) = if path.is_dir() {
                (Manifest::of_folder(&path)?, path)
            } else {
                let folder = scratch.join(artifact.to_string());
                (unpack(&path, &folder, &progress)?, folder)
            };
            let slice =
                |basedir| Slice { artifact: artifact.clone(), folder: folder.join(&basedir), basedir };
            Ok(manifest.basedirs.into_iter().map(slice).collect::<Vec<_>>())
        };
        let slices = catalog.0.into_par_iter().map(slices_of).collect::<Result<Vec<_>>>()?;
        Ok(Self(slices.into_iter().flatten().collect()))
    }

    /// What `draw` takes of the artifacts for `target`. A subproject's name need only end one of the folder's names.
    pub fn select(&self, draw: &Draw, target: &str) -> Vec<&Slice> {
        let is_drawn = |slice: &&Slice| {
            let basedir = slice.basedir.as_str().to_lowercase();
            draw.subprojects.iter().any(|subproject| {
                subproject.components.contains(&slice.artifact.component)
                    && basedir.contains(&format!("{}/", subproject.name.to_lowercase()))
            })
        };
        let of_artifact = self.0.iter().filter(|slice| slice.artifact.name == draw.artifact);
        of_artifact
            .filter(|slice| slice.artifact.bare_target().eq_ignore_ascii_case(target))
            .filter(is_drawn)
            .collect()
    }

    /// Whether the build's own manifest says that kpack has split the artifacts.
    pub fn is_split(&self) -> Result<bool> {
        let manifests = self.0.iter().map(|slice| slice.folder.join("share/therock/therock_manifest.json"));
        for path in manifests.filter(|path| path.exists()) {
            let manifest: serde_json::Value = serde_json::from_slice(&fs_err::read(&path)?)
                .with_context(|| format!("cannot read {}", path.display()))
                .advise("build or fetch that artifact again")?;
            if manifest["flags"]["KPACK_SPLIT_ARTIFACTS"] == true {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reports the folders that hold files and are not among `taken`. Debug files are never packaged.
    pub fn left_over(&self, taken: &BTreeSet<&Path>) -> Option<Diagnostic> {
        let left = self
            .0
            .iter()
            .filter(|slice| slice.artifact.component != "dbg" && !taken.contains(&*slice.folder));
        let left = left.filter(|slice| slice.has_files());
        Diagnostic::new(codes::UNPACKAGED_ARTIFACT, "no package takes the files of these stage folders")
            .details(left.map(|slice| format!("{} ({})", slice.artifact, slice.basedir)))
            .if_any()
    }
}

impl Slice {
    pub fn has_files(&self) -> bool {
        WalkDir::new(&self.folder).into_iter().flatten().any(|entry| !entry.file_type().is_dir())
    }
}

fn unpack(archive: &Path, folder: &Path, progress: &Progress) -> Result<Manifest> {
    let mut merge = Merge::new(FolderWriter::new(folder, Placement::Copy)?);
    let manifest = Artifact::Archive(archive)
        .visit(progress, |Item { origin, stored, bytes, .. }| merge.add(origin, stored, bytes))?;
    merge.finish()?.finish()?;
    Ok(manifest)
}
