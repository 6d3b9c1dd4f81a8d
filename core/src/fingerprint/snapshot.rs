//! What a folder held at one moment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::{Fingerprint, HashCache};

/// Like a git tree, it holds names, kinds, contents, link targets and whether a file is executable. So a copy that
/// another user makes on another day has the same one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot(BTreeMap<OsString, (u8, Option<Fingerprint>)>);

impl Snapshot {
    /// What cannot be read, or vanishes meanwhile, is left for the step that needs it to report.
    pub fn take(root: &Path, hashes: &HashCache, skip: impl Fn(&DirEntry) -> bool) -> Self {
        let walk = WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !skip(entry));
        let entries = walk.flatten().collect::<Vec<_>>().into_par_iter().filter_map(|entry| {
            let (path, metadata) = (entry.path(), entry.path().symlink_metadata().ok()?);
            let state = if metadata.is_file() {
                let kind = if metadata.mode() & 0o100 == 0 { b'f' } else { b'x' };
                (kind, hashes.contents(path, &metadata).ok())
            } else if metadata.is_symlink() {
                (b'l', Some(Fingerprint::of_bytes(path.read_link().ok()?.as_os_str().as_bytes())))
            } else {
                (if metadata.is_dir() { b'd' } else { b'?' }, None)
            };
            Some((path.strip_prefix(root).ok()?.as_os_str().to_owned(), state))
        });
        Self(entries.collect())
    }

    /// The paths that `other` lacks or holds differently, each folder before its contents.
    pub fn difference<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Path> {
        let differing = self.0.iter().filter(|(path, state)| other.0.get(*path) != Some(state));
        differing.map(|(path, _)| Path::new(path))
    }

    /// The same in every build of rocpack, since release.json records it.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut listing = vec![];
        for (path, (kind, contents)) in &self.0 {
            let contents = contents.map_or(0, |contents| contents.0).to_be_bytes();
            for part in [path.as_bytes(), &[0, *kind], &contents] {
                listing.extend_from_slice(part);
            }
        }
        Fingerprint::of_bytes(&listing)
    }
}
