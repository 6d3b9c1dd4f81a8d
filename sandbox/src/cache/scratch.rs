//! Temporary folders on the cache's file system.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Key;

/// A folder that goes when it is dropped, whatever modes a sandbox has left in it.
pub struct Scratch(pub(super) PathBuf);

impl Scratch {
    /// A name that no other run has.
    pub fn unique_key(&self) -> Result<Key> {
        Key::of_files(&self.0)
    }
}

impl std::ops::Deref for Scratch {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_tree(&self.0);
    }
}

/// What cannot be removed now is pruned later.
pub fn remove_tree(folder: &Path) {
    if std::fs::remove_dir_all(folder).is_err() && folder.exists() {
        // Folders only: a file here may be a hard link to an input.
        let open_folders = ["-type", "d", "!", "-perm", "-700", "-exec", "chmod", "u+rwx", "{}", ";"];
        let _ = Command::new("find").arg(folder).args(open_folders).output();
        let _ = std::fs::remove_dir_all(folder);
    }
}
