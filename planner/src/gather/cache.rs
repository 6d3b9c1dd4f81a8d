//! Keeps the files that are made from a staged file in the work folder, so that a rerun need not make them again.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::{Fingerprint, interrupt};

/// The folder that `make` has filled for the present contents of `source` and for `options`. The cache has a folder
/// for each source path, and in it one for the file's latest state.
pub fn made_from(
    cache: &Path,
    source: &Path,
    options: impl Hash,
    make: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    interrupt::check()?;
    let home = cache.join(Fingerprint::of(&std::path::absolute(source)?).to_string());
    let folder = home.join(Fingerprint::of(&(Fingerprint::of_contents(source)?, options)).to_string());
    if !folder.exists() {
        fs_err::create_dir_all(cache)?;
        let partial = tempfile::tempdir_in(cache)?;
        make(partial.path())?;
        if home.exists() {
            fs_err::remove_dir_all(&home)?;
        }
        fs_err::create_dir_all(&home)?;
        fs_err::rename(partial.keep(), &folder)?;
    }
    Ok(folder)
}
