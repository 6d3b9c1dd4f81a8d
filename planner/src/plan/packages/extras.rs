//! Small files that only a DEB or only an RPM holds. They lie outside the prefix, where the formats may differ.

use std::collections::BTreeMap;

use anyhow::Result;
use formats::model::{Body, Contents, Entry, EntryKind};
use itertools::Itertools;
use rocpack_core::{Prefix, TreePath};
use rpath_fixer::is_library_folder;

use crate::plan::contents::folders;

pub fn loader_config(package: &str) -> String {
    format!("etc/ld.so.conf.d/{package}.conf")
}

/// What the package's loader configuration lists: its public library folders, or else `lib`.
pub fn loader_folders(contents: &Contents, prefix: &Prefix) -> Vec<TreePath> {
    let paths = contents.entries.iter().map(|entry| &entry.path);
    let public = paths.filter(|path| path.below(prefix.below_root()).is_some_and(is_library_folder));
    let lib = |_| prefix.below_root().join(&"lib".parse().expect("a valid path"));
    public.cloned().pad_using(1, lib).collect()
}

pub struct Extras<'a> {
    contents: &'a Contents,
    prefix: &'a Prefix,
    entries: BTreeMap<TreePath, Entry>,
}

impl<'a> Extras<'a> {
    pub fn new(contents: &'a Contents, prefix: &'a Prefix) -> Self {
        Self { contents, prefix, entries: BTreeMap::new() }
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries.into_values().collect()
    }

    fn shipped(&self, path: &TreePath) -> Option<&Entry> {
        let entries = &self.contents.entries;
        entries.binary_search_by(|entry| entry.path.cmp(path)).ok().map(|index| &entries[index])
    }

    pub fn add_file(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.add(path.parse()?, 0o644, EntryKind::plain_file(Body::generated(bytes), vec![]));
        Ok(())
    }

    /// What the package holds itself wins, be it the file or a link in place of its folder.
    pub fn add(&mut self, path: TreePath, mode: u32, kind: EntryKind) {
        let is_no_folder = |folder| {
            self.shipped(&folder).is_some_and(|entry| !matches!(entry.kind, EntryKind::Directory { .. }))
        };
        let is_shipped = self.contents.entries.iter().flat_map(Entry::names).contains(&path);
        if !is_shipped && !path.ancestors().any(is_no_folder) {
            self.add_folder(&path.parent().unwrap_or_default());
            self.entries.insert(path.clone(), Entry { path, mode, kind });
        }
    }

    /// With those that lead to it.
    pub fn add_folder(&mut self, folder: &TreePath) {
        let folders = folder.ancestors().chain([folder.clone()]);
        for folder in
            folders.filter(|folder| !folder.is_root() && self.shipped(folder).is_none()).collect_vec()
        {
            self.add_lone_folder(folder);
        }
    }

    pub fn add_lone_folder(&mut self, folder: TreePath) {
        self.entries.insert(folder.clone(), folders::entry(folder, 0o755, self.prefix));
    }
}
