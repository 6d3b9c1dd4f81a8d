//! Writes a single file, so that it appears whole or not at all.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// Replaces whatever is at `path`.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let saved = beside(path, bytes.as_ref()).and_then(|file| Ok(file.persist(path)?));
    saved.map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// Fails if anything is at `path`.
pub fn create(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let saved = beside(path, bytes.as_ref()).and_then(|file| Ok(file.persist_noclobber(path)?));
    saved.map(drop).with_context(|| format!("cannot create {}", path.display()))
}

fn beside(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let folder = std::path::absolute(path)?.with_file_name("");
    fs_err::create_dir_all(&folder)?;
    // As for any new file, the umask narrows these.
    let permissions = PermissionsExt::from_mode(0o666);
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    file.write_all(bytes)?;
    Ok(file)
}
