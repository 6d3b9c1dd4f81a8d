//! What a folder held at one moment. As in git's index, a file is read again only if its stamp has changed.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::digest::Digest;
use super::work_folder::MARKER;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<String, Entry>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    stamp: Digest,
    contents: Digest,
    modified: SystemTime,
}

impl Snapshot {
    pub fn of_sources(root: &Path, previous: &Self) -> Result<Self> {
        Self::take(walk(root, is_beside_sources), root, previous)
    }

    pub fn of_install_tree(root: &Path, previous: &Self) -> Result<Self> {
        Self::take(walk(root, |_| false), root, previous)
    }

    fn take(files: Vec<(PathBuf, Metadata)>, root: &Path, previous: &Self) -> Result<Self> {
        let entries = files.into_par_iter().map(|(file, metadata)| {
            let path = file.strip_prefix(root)?.to_string_lossy().into_owned();
            let stamp = match metadata.is_dir() {
                true => stamp(&metadata),
                false => Digest::of(&(stamp(&metadata), metadata.ctime(), metadata.ctime_nsec())),
            };
            let entry = match previous.0.get(&path) {
                Some(known) if known.stamp == stamp => *known,
                _ => Entry {
                    stamp,
                    contents: contents(&file, &metadata),
                    modified: metadata.modified()?.max(SystemTime::UNIX_EPOCH),
                },
            };
            Ok((path, entry))
        });
        entries.collect::<Result<_>>().map(Self)
    }

    /// Adds the entries of `other`, as if they were in `folder`.
    pub fn include(&mut self, folder: &str, other: &Self) {
        self.0.extend(other.0.iter().map(|(path, entry)| (format!("{folder}/{path}"), *entry)));
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn digest(&self) -> Digest {
        self.digest_of(|_| true)
    }

    pub fn digest_of(&self, counts: impl Fn(&str) -> bool) -> Digest {
        let counted = self.0.iter().filter(|(path, _)| counts(path));
        Digest::of(&counted.map(|(path, entry)| (path, entry.contents)).collect::<Vec<_>>())
    }

    /// A file that has changed since `previous`, yet is dated before `time`. Ninja and make would miss it.
    pub fn backdated(&self, previous: &Self, time: SystemTime) -> Option<&str> {
        let has_changed =
            |path, entry: &Entry| previous.0.get(path).is_some_and(|old| old.contents != entry.contents);
        let mut entries = self.0.iter();
        entries
            .find(|(path, entry)| entry.modified <= time && has_changed(*path, entry))
            .map(|(path, _)| path.as_str())
    }
}

/// A digest of a file or a folder that reads no file.
pub fn stamps(root: &Path, skip: fn(&DirEntry) -> bool) -> Digest {
    let own = root.metadata().ok().map(|metadata| stamp(&metadata));
    let files = walk(root, skip).into_iter().map(|(file, metadata)| (file, stamp(&metadata)));
    Digest::of(&(own, files.collect::<Vec<_>>()))
}

/// All below `root`. What cannot be read, or vanishes meanwhile, is left to the step that needs it.
fn walk(root: &Path, skip: fn(&DirEntry) -> bool) -> Vec<(PathBuf, Metadata)> {
    let entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    let paths: Vec<_> =
        entries.filter_entry(|entry| !skip(entry)).flatten().map(DirEntry::into_path).collect();
    paths
        .into_par_iter()
        .filter_map(|path| path.symlink_metadata().ok().map(|metadata| (path, metadata)))
        .collect()
}

/// Leaves out the change time, which a view's hard links move, and the times of folders.
fn stamp(file: &Metadata) -> Digest {
    let identity = (!file.is_dir()).then(|| (file.size(), file.ino(), file.mtime(), file.mtime_nsec()));
    Digest::of(&(file.mode(), identity))
}

fn contents(path: &Path, metadata: &Metadata) -> Digest {
    let body = metadata.is_file().then(|| Digest::of_contents(path).ok());
    Digest::of(&(metadata.mode(), body, metadata.is_symlink().then(|| path.read_link().ok())))
}

/// Version control, caches, and the folders of rocpack and of other builds.
fn is_beside_sources(entry: &DirEntry) -> bool {
    let markers = [MARKER, "CMakeCache.txt", formats::index::FILE_NAME];
    [".git", "__pycache__"].iter().any(|name| entry.file_name() == *name)
        || entry.file_type().is_dir() && markers.iter().any(|marker| entry.path().join(marker).exists())
}
