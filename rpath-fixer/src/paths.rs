//! Arithmetic on paths that need not exist.

use std::path::{Component, Path, PathBuf};

/// The top-level folders that every Linux has, less those that hold builds and home folders.
const SYSTEM_FOLDERS: [&str; 13] =
    ["bin", "dev", "etc", "lib", "lib32", "lib64", "libx32", "proc", "run", "sbin", "sys", "usr", "var"];
/// Folders inside those that hold builds all the same.
const SCRATCH_FOLDERS: [&str; 3] = ["/var/tmp", "/dev/shm", "/var/lib/jenkins"];

/// Whether the absolute, normalized `path` lies in a folder of the operating system.
pub fn is_system_path(path: &Path) -> bool {
    let is_listed = path.iter().nth(1).is_none_or(|top| SYSTEM_FOLDERS.iter().any(|folder| top == *folder));
    is_listed && !SCRATCH_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// Whether the absolute `path` lies where software is installed. A run path that leads elsewhere, such as to `/tmp` or a
/// home folder, means nothing on another machine, and anybody might put a library there.
pub fn is_installed_location(path: &Path) -> bool {
    let path = normalize(path);
    path.starts_with("/opt") || is_system_path(&path)
}

/// The way from the folder `from` to `to`: empty if they are the same.
/// Both are free of `..`, and either both are absolute or both start at the same folder.
///
/// ```
/// # use std::path::Path;
/// assert_eq!(rpath_fixer::relative_path("lib/llvm/bin", "lib/x"), Path::new("../../x"));
/// ```
pub fn relative_path(from: impl AsRef<Path>, to: impl AsRef<Path>) -> PathBuf {
    let (from, to) = (from.as_ref(), to.as_ref());
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

/// Removes `.` and `..` by the text alone. A relative path that climbs out keeps its leading `..`.
///
/// ```
/// # use std::path::Path;
/// assert_eq!(rpath_fixer::normalize("bin/./../../lib/"), Path::new("../lib"));
/// ```
pub fn normalize(path: impl AsRef<Path>) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.as_ref().components() {
        match (part, parts.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// What follows `$ORIGIN` in a run path entry that starts with it.
pub fn after_origin(entry: &str) -> Option<&Path> {
    let rest = entry.strip_prefix("$ORIGIN").or_else(|| entry.strip_prefix("${ORIGIN}"))?;
    (rest.is_empty() || rest.starts_with('/')).then(|| Path::new(rest.trim_start_matches('/')))
}

/// The run path entry that leads from a file in the folder `from` to the folder `to`.
pub fn origin_entry(from: &Path, to: &Path) -> String {
    match relative_path(from, to) {
        way if way.as_os_str().is_empty() => "$ORIGIN".into(),
        way => format!("$ORIGIN/{}", way.display()),
    }
}

/// The folder below the prefix to which `entry` leads a file in the folder `from`.
pub(crate) fn entry_below_prefix(entry: &str, from: &Path, prefix: &Path) -> Option<PathBuf> {
    let absolute = match after_origin(entry) {
        Some(rest) => prefix.join(from).join(rest),
        None => PathBuf::from(entry),
    };
    normalize(absolute).strip_prefix(prefix).ok().map(Path::to_path_buf)
}
