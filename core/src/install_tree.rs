//! Tells an install tree, which a project or a base may be given as, from any other folder.

use std::io;
use std::path::{Path, PathBuf};

use crate::path::IN_A_PREFIX;

/// Whether `folder` is the top of an install tree, and not a wrapper around one.
pub fn is_prefix(folder: &Path) -> bool {
    IN_A_PREFIX.iter().any(|name| folder.join(name).is_dir())
}

/// Whether `folder` stands for `/`, as a DESTDIR does, and not for a prefix.
pub fn is_destdir(folder: &Path) -> bool {
    let has_any = |names: [&str; 2]| names.iter().any(|name| folder.join(name).is_dir());
    has_any(["opt", "usr"]) && !has_any(["bin", "lib"])
}

/// Steps into the `rocm-7.1/` or `opt/rocm/` that a tarball may wrap its files in.
pub fn unwrapped(mut folder: PathBuf) -> io::Result<PathBuf> {
    while !is_prefix(&folder) {
        let mut below = fs_err::read_dir(&folder)?
            .flatten()
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        match (below.next(), below.next()) {
            (Some(only), None) => folder = only.path(),
            _ => break,
        }
    }
    Ok(folder)
}
