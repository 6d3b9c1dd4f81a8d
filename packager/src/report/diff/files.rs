//! The files that differ between two packages.

use std::collections::HashSet;

use formats::model::Format;
use itertools::Itertools;
use rocpack_core::TreePath;
use serde::Serialize;

use super::{Change, Roots, Scope, Status, facts};
use crate::report::{File, Inventory};

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct FileChange {
    pub status: Status,
    /// Relative to the roots, where those differ. A folder's ends in a slash.
    pub path: String,
    pub old_size: Option<u64>,
    pub new_size: Option<u64>,
    /// Whether the file is on both sides, with other bytes.
    pub contents_differ: bool,
    pub changes: Vec<Change>,
}

/// A file under the path that its counterpart has too.
struct Aligned<'a> {
    path: String,
    file: &'a File,
    /// A folder that has something in it, which some formats list and others leave out.
    is_implied: bool,
}

pub fn compare(old: &Inventory, new: &Inventory, roots: &Roots, scope: Scope) -> Vec<FileChange> {
    let lead = if old.format.is_native() && new.format.is_native() && !roots.differ() { "/" } else { "" };
    // An RPM lists a folder to own it, and only an owned folder is removed with the package.
    let every_folder_counts = old.format == Format::Rpm && new.format == Format::Rpm;
    let (old, new) = (align(old, &roots.old, lead), align(new, &roots.new, lead));
    let pairs = old.iter().merge_join_by(&new, |old, new| old.path.cmp(&new.path));
    let differences = pairs.filter_map(|pair| match pair.left_and_right() {
        (Some(old), Some(new)) => changed(old, new, scope),
        (old, new) => {
            let only = old.or(new).filter(|only| every_folder_counts || !only.is_implied)?;
            Some(FileChange::new(only, old, new))
        }
    });
    differences.collect()
}

/// Sorted by the new paths. What lies outside `root` keeps its whole path, after a slash.
fn align<'a>(package: &'a Inventory, root: &TreePath, lead: &str) -> Vec<Aligned<'a>> {
    let parents: HashSet<_> = package.files.iter().filter_map(|file| file.member.path.parent()).collect();
    let inside = package.files.iter().filter(|file| root.strip_prefix(&file.member.path).is_none());
    let aligned = inside.map(|file| {
        let whole = &file.member.path;
        let path =
            whole.strip_prefix(root).map_or_else(|| format!("/{whole}"), |rest| format!("{lead}{rest}"));
        Aligned { path, file, is_implied: file.is_directory() && parents.contains(whole) }
    });
    aligned.sorted_by(|a, b| a.path.cmp(&b.path)).collect()
}

fn changed(old: &Aligned, new: &Aligned, scope: Scope) -> Option<FileChange> {
    // Most files are untouched, and listing their facts would be most of the work.
    if essence(old.file) == essence(new.file) {
        return None;
    }
    let changes = facts::compare(facts::of_file(old.file, scope), facts::of_file(new.file, scope));
    let contents_differ = old.file.digest != new.file.digest;
    (contents_differ || !changes.is_empty()).then(|| FileChange {
        contents_differ,
        changes,
        ..FileChange::new(new, Some(old), Some(new))
    })
}

/// All that a file's facts are derived from.
fn essence(file: &File) -> impl PartialEq {
    (file.digest, &file.member.kind, file.member.mode, &file.member.owner, file.is_config)
}

impl FileChange {
    fn new(named: &Aligned, old: Option<&Aligned>, new: Option<&Aligned>) -> Self {
        let [old_size, new_size] = [old, new].map(|side| side.map(|side| side.file.member.size));
        let path = format!("{}{}", named.path, if named.file.is_directory() { "/" } else { "" });
        Self {
            status: Status::of(old, new),
            path,
            old_size,
            new_size,
            contents_differ: false,
            changes: vec![],
        }
    }
}
