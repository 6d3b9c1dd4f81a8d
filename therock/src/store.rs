//! The stage folders that packages take their files from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::read::progress_through;
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::{Detail, Diagnostic, TreePath, codes};
use walkdir::WalkDir;

use crate::artifact::{Artifact, ArtifactName, Catalog, Item, Manifest};
use crate::build_manifest;
use crate::packages::ArtifactUse;
use crate::stream::{FolderWriter, Merge, Placement};

/// One line of one artifact's manifest.
pub struct StageFolder {
    pub artifact: ArtifactName,
    basedir: TreePath,
    /// Missing where the artifact took no file from it.
    pub folder: PathBuf,
}

pub struct ArtifactStore(Vec<StageFolder>);

impl ArtifactStore {
    /// Archives are unpacked below `scratch`.
    pub fn open(catalog: Catalog, scratch: &Path, observer: &dyn Observer) -> Result<Self> {
        let archives = catalog.0.iter().map(|(_, path)| path).filter(|path| !path.is_dir());
        let progress = progress_through(archives, observer);
        let stages_of = |(artifact, path): (ArtifactName, PathBuf)| {
            let (manifest, folder) = if path.is_dir() {
                (Manifest::of_folder(&path)?, path)
            } else {
                let folder = scratch.join(artifact.to_string());
                (unpack(&path, &folder, &progress)?, folder)
            };
            let stage =
                |basedir| StageFolder { artifact: artifact.clone(), folder: folder.join(&basedir), basedir };
            Ok(manifest.basedirs.into_iter().map(stage).collect::<Vec<_>>())
        };
        let stages = catalog.0.into_par_iter().map(stages_of).collect::<Result<Vec<_>>>()?;
        Ok(Self(stages.into_iter().flatten().collect()))
    }

    /// What `used` takes of the artifacts for `target`. A subproject's name need only end one of the folder's names.
    pub fn select(&self, used: &ArtifactUse, target: &str) -> Vec<&StageFolder> {
        let is_used = |stage: &&StageFolder| {
            let basedir = stage.basedir.as_str().to_lowercase();
            used.subprojects.iter().any(|subproject| {
                subproject.components.contains(&stage.artifact.component)
                    && basedir.contains(&format!("{}/", subproject.name.to_lowercase()))
            })
        };
        self.of_artifact(used, target).filter(is_used).collect()
    }

    /// All stage folders of the components that `used` names, whichever subproject they belong to.
    pub fn of_artifact(&self, used: &ArtifactUse, target: &str) -> impl Iterator<Item = &StageFolder> {
        self.0.iter().filter(move |StageFolder { artifact, .. }| {
            artifact.name == used.artifact
                && artifact.bare_target().eq_ignore_ascii_case(target)
                && used
                    .subprojects
                    .iter()
                    .any(|subproject| subproject.components.contains(&artifact.component))
        })
    }

    pub fn stages(&self) -> impl Iterator<Item = &StageFolder> {
        self.0.iter()
    }

    /// Whether kpack has split the artifacts, if the build's own manifest is among them.
    pub fn says_whether_split(&self) -> Result<Option<bool>> {
        let manifests = self.0.iter().map(|stage| stage.folder.join(build_manifest::PATH));
        let read = |path: PathBuf| build_manifest::enables_kpack(fs_err::File::open(&path)?, &path);
        manifests.filter(|path| path.exists()).map(read).process_results(|flags| flags.max())
    }

    /// Reports the folders that hold files and are not among `taken`. Debug files are never packaged.
    pub fn left_over(&self, taken: &BTreeSet<&Path>) -> Option<Diagnostic> {
        let left = self
            .0
            .iter()
            .filter(|stage| stage.artifact.component != "dbg" && !taken.contains(&*stage.folder));
        let left = left.filter(|stage| stage.has_files());
        Diagnostic::new(codes::UNPACKAGED_ARTIFACT, "no package takes the files of these stage folders")
            .details(left.map(|stage| {
                Detail::from(format!("{} ({})", stage.artifact, stage.basedir)).name(&stage.artifact)
            }))
            .if_any()
    }
}

impl StageFolder {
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
