//! `artifact-archive`: artifact folders into one archive whose bytes depend only on their files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::model::Compression;
use planner::source_date_epoch;
use rocpack_core::error::failed;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::save::Staging;

use super::artifact::{ArtifactWriter, Folder, Item, Manifest, checksum};
use super::stream::Archive;

/// Several folders share one manifest, since TheRock's reader knows only the first.
pub fn archive(
    folders: &[PathBuf],
    output: &Path,
    compression: Compression,
    hash_file: Option<&Path>,
    observer: &dyn Observer,
) -> Result<Archive> {
    let folders = folders.iter().map(|folder| Folder::read(folder)).collect::<Result<Vec<_>>>()?;
    let mut manifest = Manifest::default();
    folders
        .iter()
        .flat_map(|folder| &folder.manifest.basedirs)
        .for_each(|basedir| manifest.add(basedir.clone()));
    let mtime = source_date_epoch()?.or(folders.iter().map(Folder::mtime).max()).unwrap_or(0);

    let (staging, staged) = stage(output)?;
    let mut merge = ArtifactWriter::create(&staged, manifest, compression, mtime)?;
    let progress = Progress::new(folders.iter().map(Folder::size).sum(), observer);
    for folder in folders {
        folder.visit(&progress, |Item { origin, stored, bytes, .. }| merge.add(origin, stored, bytes))?;
    }
    let archive = merge.finish()?.finish(output.parent().unwrap_or(output))?;

    // One that an earlier run left would make readers refuse the new archive.
    let earlier = Some(checksum::path_for(output)).filter(|path| path.exists());
    let mut stagings = vec![staging];
    for path in hash_file.into_iter().chain(earlier.as_deref()) {
        let (staging, staged) = stage(path)?;
        fs_err::write(staged, format!("{}\n", archive.sha256))?;
        stagings.push(staging);
    }
    stagings.into_iter().try_for_each(Staging::merge)?;
    Ok(archive)
}

/// Where to write `file` until it is whole.
fn stage(file: &Path) -> Result<(Staging, PathBuf)> {
    // Renaming over a device or a pipe would remove it.
    let name = file.file_name().filter(|_| file.is_file() || !file.exists()).ok_or_else(|| {
        failed(
            format!("{} is not a plain file", file.display()),
            "end the path in the name of a file to write",
        )
    })?;
    let staging = Staging::inside(&Path::new(".").join(file).with_file_name(""))?;
    let staged = staging.path().join(name);
    Ok((staging, staged))
}
