//! Paths inside packages. They are checked once, here, so that every format can hold them.

use std::borrow::Borrow;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use schemars::JsonSchema;
use serde_with::{DeserializeFromStr, SerializeDisplay};

/// The folders that an install tree begins with. They lie in a prefix, and are never part of one.
pub const IN_A_PREFIX: [&str; 10] =
    ["bin", "etc", "include", "lib", "lib32", "lib64", "libexec", "llvm", "sbin", "share"];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("the name {0:?} is not UTF-8")]
    NotUtf8(std::path::PathBuf),
    #[error("the name {0:?} holds a control character, which package databases cannot store")]
    ControlCharacter(String),
    #[error("`{0}` must be a relative path without `..`")]
    NotBelow(String),
    #[error("`{0}` must be an absolute path without `..`, such as /opt/rocm")]
    NotAbsolute(String),
}

/// A relative path without `.`, `..`, empty components or control characters. The root is the empty path.
/// A folder sorts before everything in it.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    SerializeDisplay,
    DeserializeFromStr,
    JsonSchema,
)]
pub struct TreePath(String);

impl TreePath {
    pub fn from_path(path: &Path) -> Result<Self, PathError> {
        path.to_str().ok_or_else(|| PathError::NotUtf8(path.to_owned()))?.parse()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn parent(&self) -> Option<Self> {
        (!self.is_root()).then(|| Self(self.folder().to_owned()))
    }

    /// The text of its parent, which takes no allocation.
    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The folders that hold this path, nearest first, without the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent).filter(|folder| !folder.is_root())
    }

    pub fn join(&self, below: &Self) -> Self {
        match (self.is_root(), below.is_root()) {
            (true, _) => below.clone(),
            (_, true) => self.clone(),
            _ => Self([self.as_str(), below.as_str()].join("/")),
        }
    }

    /// The rest of this path, if it is `folder` or lies below it.
    pub fn strip_prefix(&self, folder: &Self) -> Option<Self> {
        self.below(folder).map(|rest| Self(rest.to_owned()))
    }

    /// The text of [`Self::strip_prefix`], which takes no allocation.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(&folder.0)?;
        if folder.is_root() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}

impl FromStr for TreePath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        if text.contains(char::is_control) {
            return Err(PathError::ControlCharacter(text.to_owned()));
        }
        let names: Vec<_> = text.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if text.starts_with('/') || names.contains(&"..") {
            return Err(PathError::NotBelow(text.to_owned()));
        }
        Ok(Self(names.join("/")))
    }
}

impl fmt::Display for TreePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl AsRef<Path> for TreePath {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl Borrow<str> for TreePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// The absolute folder that a release installs into.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr, JsonSchema,
)]
pub struct Prefix(TreePath);

impl Prefix {
    /// The prefix as a path below `/`.
    pub fn below_root(&self) -> &TreePath {
        &self.0
    }

    /// Whether the installed `path` is the prefix or lies below it.
    pub fn holds(&self, path: &TreePath) -> bool {
        path.below(&self.0).is_some()
    }

    /// Whether the system has files here too, and the loader searches its `lib` without being told.
    pub fn is_shared(&self) -> bool {
        matches!(self.0.as_str(), "" | "usr" | "usr/local")
    }

    /// An installed path as messages give it: relative to the prefix if it is inside, else absolute.
    pub fn show(&self, path: &TreePath) -> String {
        path.below(&self.0).filter(|rest| !rest.is_empty()).map_or_else(|| format!("/{path}"), str::to_owned)
    }
}

impl Default for Prefix {
    fn default() -> Self {
        Self(TreePath("opt/rocm".to_owned()))
    }
}

impl FromStr for Prefix {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        match text.trim_start_matches('/').parse() {
            Ok(path) if text.starts_with('/') => Ok(Self(path)),
            Err(error @ PathError::ControlCharacter(_)) => Err(error),
            _ => Err(PathError::NotAbsolute(text.to_owned())),
        }
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> TreePath {
        text.parse().unwrap()
    }

    #[test]
    fn paths_are_normalised_or_refused() {
        assert_eq!(path("./lib//llvm/").as_str(), "lib/llvm");
        for bad in ["/lib", "lib/../..", "a\nb"] {
            assert!(bad.parse::<TreePath>().is_err(), "{bad}");
        }
        assert_eq!("//opt/rocm/".parse::<Prefix>().unwrap().to_string(), "/opt/rocm");
        assert!("opt/rocm".parse::<Prefix>().is_err());
    }

    #[test]
    fn a_prefix_is_stripped_only_at_a_slash() {
        assert_eq!(path("opt/rocm/lib").strip_prefix(&path("opt/rocm")), Some(path("lib")));
        assert_eq!(path("opt/rocm").strip_prefix(&path("opt/rocm")), Some(path("")));
        assert_eq!(path("opt/rocm-7").strip_prefix(&path("opt/rocm")), None);
        assert_eq!(path("opt").strip_prefix(&path("")), Some(path("opt")));
    }
}
