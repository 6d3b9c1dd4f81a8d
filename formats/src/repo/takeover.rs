//! Makes a catalog for a repository of the first layout: flat folders, and a hidden list of their files.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rocpack_core::TreePath;
use rocpack_core::error::Advise;

use super::PUBLIC_KEY;
use super::catalog::{Catalog, WrittenFile};
use super::package::Published;
use crate::payload::sha256_of;
use crate::{read, signer};

pub const FILE_LIST: &str = ".rocpack-repo.json";

/// The packages become the suite `stable`, which the flat indexes go on listing.
pub fn read(folder: &Path) -> Result<Option<Catalog>> {
    let list = folder.join(FILE_LIST);
    if !list.exists() {
        return Ok(None);
    }
    let mut paths: Vec<TreePath> = serde_json::from_slice(&fs_err::read(&list)?)
        .with_context(|| format!("{} is damaged", list.display()))
        .advise("restore it, or add the packages of this repository to a new one")?;
    // A killed run lists files that it never wrote.
    paths.retain(|path| folder.join(path).is_file());

    let mut catalog = Catalog::empty();
    if let Some(key) = paths.iter().find(|path| path.file_name() == PUBLIC_KEY) {
        catalog.settings.key = Some(signer::fingerprint_of(&folder.join(key))?);
    }
    let described: Vec<_> = paths.par_iter().map(|path| describe(folder, path)).collect::<Result<_>>()?;
    for (path, (file, package)) in paths.into_iter().zip(described) {
        catalog.files.insert(path, file);
        // Those runs published a file twice if it came under two names.
        let is_new =
            |new: &Published| !catalog.named(&new.name).iter().any(|old| old.has_name_and_version_of(new));
        if let Some(package) = package.filter(is_new) {
            catalog.insert(package);
        }
    }
    Ok(Some(catalog))
}

fn describe(folder: &Path, path: &TreePath) -> Result<(WrittenFile, Option<Published>)> {
    let file = folder.join(path);
    let mut package = None;
    if path.as_str().ends_with(".deb") || path.as_str().ends_with(".rpm") {
        let top_folder = path.folder().parse().map_err(anyhow::Error::msg)?;
        package = Some(Published::describe(&read::Package::open(&file)?, Some(top_folder))?);
    }
    let sha256 = package.as_ref().map_or_else(|| sha256_of(&file), |package| Ok(package.sha256.clone()))?;
    Ok((WrittenFile { sha256, size: fs_err::metadata(&file)?.len(), unused_since: None }, package))
}
