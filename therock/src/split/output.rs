//! Writes the artifacts that one input is split into.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use components::gpu::kpack;
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::event::Observer;
use rocpack_core::save::Staging;

use super::contents::{SortedArtifact, StagedFile};
use crate::artifact::Manifest;
use crate::stream::{FolderWriter, Merge, Placement};

/// `folders` has an empty folder for each of the artifact's targets, and one for `host` if that is to be written.
pub fn write(
    artifact: &SortedArtifact,
    folders: &BTreeMap<&str, Staging>,
    host: &str,
    observer: &dyn Observer,
) -> Result<()> {
    let group = &artifact.input.prefix;
    let mut archives = BTreeMap::new();
    for (&name, folder) in folders {
        let folder = folder.path();
        if name == host {
            write_files(folder, &artifact.host_files, &artifact.manifest)?;
            artifact.binaries.par_iter().try_for_each(|binary| {
                binary.write_host(group, &folder.join(&binary.stage).join(&binary.path))
            })?;
            continue;
        }
        let files = artifact.database_files.get(name).map_or(&[][..], Vec::as_slice);
        let mut stages = files.iter().map(|(stage, _)| stage).collect_vec();
        if let Some(target) = artifact.code_targets.iter().find(|target| target.to_string() == name) {
            let with_code = artifact.binaries.iter().filter(|binary| binary.has_code_for(target));
            let with_code = with_code.map(|binary| &binary.stage).sorted().collect_vec();
            archives
                .insert(target.clone(), folder.join(with_code[0]).join(kpack::archive_path(group, target)));
            stages.extend(with_code);
            stages.sort();
        }
        write_files(folder, files, &Manifest { basedirs: stages.into_iter().unique().cloned().collect() })?;
    }
    kpack::write_archives(group, &artifact.binaries, &archives, observer)
}

/// The files are copied and not linked, since TheRock's packaging edits artifacts in place.
fn write_files(folder: &Path, files: &[StagedFile], manifest: &Manifest) -> Result<()> {
    let mut merge = Merge::new(FolderWriter::new(folder, Placement::Copy)?);
    for (stage, found) in files {
        merge.add_found(&found.source.to_string_lossy().into(), stage, found)?;
    }
    merge.finish()?.finish()?;
    // An empty stage folder stays, so that splitting the result again gives the same manifest.
    manifest.basedirs.iter().try_for_each(|stage| fs_err::create_dir_all(folder.join(stage)))?;
    Ok(fs_err::write(folder.join(Manifest::FILE_NAME), manifest.to_string())?)
}
