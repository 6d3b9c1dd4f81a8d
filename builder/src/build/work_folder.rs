//! The work folder, which one run uses at a time.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::index::Index;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};
use walkdir::WalkDir;

/// The lock's file. It also tells a work folder from the sources that it may lie among.
const MARKER: &str = "rocpack.lock";

#[derive(Debug)]
pub struct WorkFolder {
    path: PathBuf,
    _lock: File,
}

impl WorkFolder {
    /// Makes the folder, and waits for any other run in it to end.
    pub fn lock(path: &Path, observer: &dyn Observer) -> Result<Self> {
        let (path, lock) = open(path).map_err(|error| {
            Diagnostic::new(codes::INVALID_WORK_DIR, format!("cannot use the work folder: {error}"))
                .help("choose another with --work-dir")
        })?;
        rocpack_core::lock::wait_for(&lock, &path, observer)?;
        Ok(Self { path, _lock: lock })
    }

    /// Makes the folder without locking it, for a cache that has a lock of its own.
    pub fn create(path: &Path) -> std::io::Result<()> {
        open(path).map(drop)
    }

    /// Empties a folder in a work folder.
    pub fn clear(folder: &Path) -> Result<()> {
        empty(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// The folder's real path, and its lock's file.
fn open(path: &Path) -> std::io::Result<(PathBuf, File)> {
    if !path.exists() {
        fs_err::create_dir_all(path)?;
        fs_err::write(path.join(".gitignore"), "*\n")?;
    }
    Ok((fs_err::canonicalize(path)?, fs_err::File::create(path.join(MARKER))?.into_file()))
}

/// Whether it is a work folder or an output folder.
pub fn is_own_folder(folder: &Path) -> bool {
    folder.join(MARKER).exists() || Index::read(folder).is_ok_and(|index| index.is_some())
}

/// Leaves `folder` there and empty.
pub fn empty(folder: &Path) -> Result<()> {
    remove(folder)?;
    Ok(fs_err::create_dir_all(folder)?)
}

/// Removes whatever is at `path`, even if it holds read-only folders.
pub fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {}
        Ok(_) => return Ok(fs_err::remove_file(path)?),
        Err(_) => return Ok(()),
    }
    if fs_err::remove_dir_all(path).is_err() {
        for entry in WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
            fs_err::set_permissions(entry.path(), Permissions::from_mode(0o700))?;
        }
        fs_err::remove_dir_all(path)?;
    }
    Ok(())
}
