//! The differences between two packages, or two releases.
//!
//! Times, compression and the order of members never count. Packages of two formats are compared in
//! what both formats can say, which is their [`Scope`].

mod facts;
mod files;
mod pairs;
mod parts;
mod roots;

use std::path::Path;

use anyhow::Result;
use formats::model::Format;
use formats::read::progress_through;
use rayon::prelude::*;
use rocpack_core::event::{Observer, Progress};
use serde::Serialize;

pub use facts::Change;
pub use files::FileChange;
pub use pairs::pair;
pub use parts::locate;
pub use roots::Roots;

use super::{Inventory, ReleaseFolder};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Same,
    Added,
    Removed,
    Changed,
}

impl Status {
    /// Of something that is not the same on both sides.
    fn of<T>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Changed,
        }
    }
}

/// Each scope includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// One of two formats is an archive, which has nothing else.
    Files,
    /// A DEB and an RPM, whose relations name different things and whose scripts get different arguments.
    CommonMetadata,
    #[default]
    Everything,
}

impl Scope {
    fn of(old: Format, new: Format) -> Self {
        match (old == new, old.is_native() && new.is_native()) {
            (true, _) => Self::Everything,
            (false, true) => Self::CommonMetadata,
            (false, false) => Self::Files,
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Side {
    pub file: String,
    pub size: u64,
    pub installed_size: u64,
}

impl From<&Inventory> for Side {
    fn from(package: &Inventory) -> Self {
        Self { file: package.file.clone(), size: package.size, installed_size: package.installed_size }
    }
}

#[derive(Debug, Serialize)]
pub struct PackageDiff {
    pub status: Status,
    pub old: Option<Side>,
    pub new: Option<Side>,
    pub scope: Scope,
    pub roots: Roots,
    /// Of metadata, relations, sonames and GPU targets.
    pub changes: Vec<Change>,
    pub files: Vec<FileChange>,
    /// Why two packages that install the same files have other bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
}

impl PackageDiff {
    /// A package without a counterpart is only named.
    pub fn new(old: Option<&Inventory>, new: Option<&Inventory>) -> Self {
        let mut diff = Self {
            status: Status::of(old, new),
            old: old.map(Side::from),
            new: new.map(Side::from),
            scope: Scope::default(),
            roots: Roots::default(),
            changes: vec![],
            files: vec![],
            encoding: None,
        };
        if let Some((old, new)) = old.zip(new) {
            diff.compare(old, new);
        }
        diff
    }

    fn compare(&mut self, old: &Inventory, new: &Inventory) {
        self.scope = Scope::of(old.format, new.format);
        self.roots = Roots::align(old, new);
        self.changes = facts::compare(
            facts::of_package(old, &self.roots.old, self.scope),
            facts::of_package(new, &self.roots.new, self.scope),
        );
        self.files = files::compare(old, new, &self.roots, self.scope);
        if self.changes.is_empty() && self.files.is_empty() {
            self.status = Status::Same;
            self.encoding = parts::of_encoding(old, new);
        }
    }
}

pub fn packages(old: &Path, new: &Path, observer: &dyn Observer) -> Result<PackageDiff> {
    read_pair([Some(old), Some(new)], &progress_through([old, new], observer))
}

pub fn releases(
    old: &ReleaseFolder,
    new: &ReleaseFolder,
    observer: &dyn Observer,
) -> Result<Vec<PackageDiff>> {
    let progress = progress_through(old.packages.iter().chain(&new.packages), observer);
    let pairs = pair(old.packages.iter().collect(), new.packages.iter().collect());
    let compare =
        |(old, new): pairs::Pair| read_pair([old, new].map(|side| side.map(AsRef::as_ref)), &progress);
    pairs.into_par_iter().map(compare).collect()
}

/// Reads both packages at once, and keeps only their differences.
fn read_pair([old, new]: [Option<&Path>; 2], progress: &Progress) -> Result<PackageDiff> {
    let read = |path: Option<&Path>| path.map(|path| Inventory::read(path, progress)).transpose();
    let (old, new) = rayon::join(|| read(old), || read(new));
    Ok(PackageDiff::new(old?.as_ref(), new?.as_ref()))
}
