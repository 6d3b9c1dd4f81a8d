//! Writes files and folders, each whole or not at all.

pub mod guard;
mod staging;
mod transaction;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub use guard::Owner;
pub use staging::Staging;

/// Replaces whatever is at `path`, whole or not at all.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let saved = beside(path, bytes.as_ref())
        .and_then(|file| Ok(file.persist(path).map_err(|failure| failure.error)?));
    saved.map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// As [`replace`], but fails if anything is at `path`.
pub fn create(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let saved = beside(path, bytes.as_ref())
        .and_then(|file| Ok(file.persist_noclobber(path).map_err(|failure| failure.error)?));
    saved.map(drop).with_context(|| format!("cannot create {}", path.display()))
}

/// Copies a file with its mode and its modification time.
pub fn copy_with_date(from: &Path, to: &Path) -> Result<()> {
    fs_err::copy(from, to)?;
    let date = fs_err::metadata(from)?.modified()?;
    let dated = fs_err::File::open(to)?.file().set_modified(date);
    dated.with_context(|| format!("cannot set the time of {}", to.display()))
}

/// The file that an `--out` option means: `out` itself, or `name` in it if it is a folder or ends in a slash.
pub fn destination(out: PathBuf, name: &str) -> PathBuf {
    if out.is_dir() || out.to_string_lossy().ends_with('/') { out.join(name) } else { out }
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
