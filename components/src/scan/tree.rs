//! An install tree in memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::Arc;

use rocpack_core::{Stamp, TreePath};
use rpath_fixer::ElfFacts;

use super::content::is_config;
use super::{Content, Shebang};
use crate::split::PackageId;
use crate::tables::LAYOUT;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// A larger file is data, or a script that carries an archive.
const MAX_INTERPRETED_BYTES: u64 = 1 << 20;

/// Entries by their installed path below `/`. Every folder that leads to an entry is one too, except the root.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    entries: BTreeMap<TreePath, Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Permission bits, with setuid, setgid and sticky.
    pub mode: u32,
    /// Seconds since 1970.
    pub mtime: u64,
    pub node: Node,
    /// Set in a layout, for each file, link and empty folder. Other folders go with what they hold.
    pub package: Option<PackageId>,
}

#[derive(Clone, Debug)]
pub enum Node {
    Directory,
    Symlink(String),
    File(Arc<File>),
}

#[derive(Clone, Debug)]
pub struct File {
    /// Where the bytes are on this machine.
    pub source: PathBuf,
    pub stamp: Stamp,
    pub link_group: Option<LinkGroup>,
    pub content: Content,
    /// All its bytes, if rocpack has made or repaired them. A [`Content::Text`] holds its own.
    pub rewritten: Option<Vec<u8>>,
    /// Whether `setcap` has given it any.
    pub has_capabilities: bool,
}

/// Equal for the names of one hard-linked file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkGroup {
    pub device: u64,
    pub inode: u64,
}

/// Where a path leads once its symbolic links are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolution {
    /// It need not be in the tree. `None` if the links form a loop.
    pub end: Option<TreePath>,
    /// The links on the way, in order.
    pub links: Vec<TreePath>,
}

impl Entry {
    /// A folder that no scan saw, but that leads to an entry.
    pub fn directory() -> Self {
        Self { mode: 0o755, mtime: 0, node: Node::Directory, package: None }
    }

    /// A file of mode 0644 that exists only in memory.
    pub fn generated(name: &str, bytes: Vec<u8>) -> Self {
        let mut stamp = Stamp::default();
        stamp.size = bytes.len() as u64;
        let (content, rewritten) =
            if is_config(name) { (Content::Text(bytes), None) } else { (Content::Data, Some(bytes)) };
        let file = File {
            source: name.into(),
            stamp,
            link_group: None,
            content,
            rewritten,
            has_capabilities: false,
        };
        Self { mode: 0o644, node: Node::File(Arc::new(file)), ..Self::directory() }
    }

    pub fn is_directory(&self) -> bool {
        matches!(self.node, Node::Directory)
    }

    pub fn is_executable(&self) -> bool {
        self.file().is_some() && self.mode & 0o111 != 0
    }

    pub fn file(&self) -> Option<&File> {
        if let Node::File(file) = &self.node { Some(file) } else { None }
    }

    pub fn link_target(&self) -> Option<&str> {
        if let Node::Symlink(target) = &self.node { Some(target) } else { None }
    }

    pub fn content(&self) -> Option<&Content> {
        self.file().map(|file| &file.content)
    }

    pub fn elf(&self) -> Option<&ElfFacts> {
        if let Content::Elf(facts) = self.content()? { Some(facts) } else { None }
    }
}

impl File {
    /// The bytes to pack, if they are not those of the source.
    pub fn in_memory(&self) -> Option<&[u8]> {
        match &self.content {
            Content::Text(bytes) => Some(bytes),
            _ => self.rewritten.as_deref(),
        }
    }

    /// Its bytes, with any repairs.
    pub fn read(&self) -> io::Result<Cow<'_, [u8]>> {
        self.in_memory().map_or_else(|| fs_err::read(&self.source).map(Cow::from), |bytes| Ok(bytes.into()))
    }

    /// Gives it other bytes, of the same kind.
    pub fn rewrite(&mut self, bytes: Vec<u8>) {
        match &mut self.content {
            Content::Text(text) => return *text = bytes,
            Content::Script(shebang) => {
                if let Some(new) = bytes.strip_prefix(b"#!").and_then(Shebang::parse) {
                    *shebang = new;
                }
            }
            _ => {}
        }
        self.rewritten = Some(bytes);
    }

    /// Whether it is a script or holds settings, so that a program may open what it names. `path` is its own.
    pub fn is_interpreted(&self, path: &TreePath) -> bool {
        let name = path.file_name();
        let is_known = || {
            name.rsplit_once('.')
                .is_some_and(|(_, extension)| LAYOUT.interpreted_extensions.contains(extension))
                || path.folder().split('/').any(|folder| matches!(folder, "etc" | "modulefiles" | "bin"))
        };
        self.stamp.size <= MAX_INTERPRETED_BYTES
            && (matches!(self.content, Content::Script(_))
                || (matches!(self.content, Content::Data) && is_known()))
    }
}

impl Tree {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Follows no link.
    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.entries.get(path)
    }

    pub fn get_mut(&mut self, path: &str) -> Option<&mut Entry> {
        self.entries.get_mut(path)
    }

    /// Sorted by path, so a folder comes before its contents.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&TreePath, &Entry)> {
        self.entries.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&TreePath, &mut Entry)> {
        self.entries.iter_mut()
    }

    /// All that `folder` holds, at any depth.
    pub fn below(&self, folder: &TreePath) -> impl Iterator<Item = (&TreePath, &Entry)> + use<'_> {
        let start = if folder.is_root() { String::new() } else { format!("{folder}/") };
        self.entries
            .range::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded))
            .take_while(move |(path, _)| path.as_str().starts_with(&start))
    }

    /// Adds an entry and the folders that lead to it. Returns the entry that it replaces.
    pub fn insert(&mut self, path: TreePath, entry: Entry) -> Option<Entry> {
        for folder in path.ancestors() {
            if self.entries.contains_key(&folder) {
                break;
            }
            self.entries.insert(folder, Entry::directory());
        }
        self.entries.insert(path, entry)
    }

    /// Adds the entries of `other` whose paths are free.
    pub fn fill_from(&mut self, mut other: Self) {
        other.entries.append(&mut self.entries);
        *self = other;
    }

    /// Drops the files and links that `keep` rejects, and the rejected folders that are then empty.
    pub fn retain(&mut self, mut keep: impl FnMut(&TreePath, &Entry) -> bool) {
        let rejected = self.iter().rev().filter(|(path, entry)| !keep(path, entry));
        for path in rejected.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            if self.below(&path).next().is_none() {
                self.entries.remove(&path);
            }
        }
    }

    /// The entry that opening `path` would reach.
    pub fn follow(&self, path: &str) -> Option<(&TreePath, &Entry)> {
        self.entries.get_key_value(&self.resolve(path).end?)
    }

    /// Walks `path` from `/`, as the kernel would. It may hold `..`. Names outside the tree count as folders.
    pub fn resolve(&self, path: &str) -> Resolution {
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let mut here = String::new();
        let mut links = Vec::new();
        while let Some(name) = pending.pop() {
            let folder = here.len();
            match name {
                "" | "." => continue,
                ".." => here.truncate(here.rfind('/').unwrap_or(0)),
                _ => here.extend([if folder == 0 { "" } else { "/" }, name]),
            }
            let Some((link, entry)) = self.entries.get_key_value(here.as_str()) else { continue };
            let Some(target) = entry.link_target() else { continue };
            if links.len() == MAX_LINKS {
                return Resolution { end: None, links };
            }
            links.push(link.clone());
            here.truncate(if target.starts_with('/') { 0 } else { folder });
            pending.extend(target.rsplit('/'));
        }
        Resolution { end: here.parse().ok(), links }
    }
}

impl IntoIterator for Tree {
    type Item = (TreePath, Entry);
    type IntoIter = std::collections::btree_map::IntoIter<TreePath, Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl Extend<(TreePath, Entry)> for Tree {
    fn extend<I: IntoIterator<Item = (TreePath, Entry)>>(&mut self, entries: I) {
        for (path, entry) in entries {
            self.insert(path, entry);
        }
    }
}

impl FromIterator<(TreePath, Entry)> for Tree {
    fn from_iter<I: IntoIterator<Item = (TreePath, Entry)>>(entries: I) -> Self {
        // Built at once, a map takes half the memory and a fraction of the time that inserting would.
        let mut tree = Self { entries: entries.into_iter().collect() };
        let mut last_folder = "";
        let mut missing = Vec::new();
        for path in tree.entries.keys() {
            if path.folder() != last_folder && tree.get(path.folder()).is_none() {
                missing.extend(path.parent().filter(|folder| !folder.is_root()));
            }
            last_folder = path.folder();
        }
        tree.extend(missing.into_iter().map(|folder| (folder, Entry::directory())));
        tree
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn links(links: &[(&str, &str)]) -> Tree {
        let link = |target: &str| Entry { node: Node::Symlink(target.to_owned()), ..Entry::directory() };
        links.iter().map(|(path, target)| (path.parse().unwrap(), link(target))).collect()
    }

    #[test]
    fn dot_dot_applies_after_a_link_is_followed() {
        let tree = links(&[("opt/llvm", "lib/llvm"), ("opt/lib/llvm/cc", "/usr/bin/cc")]);
        assert_eq!(tree.resolve("opt/llvm/../x").end.unwrap().as_str(), "opt/lib/x");
        let compiler = tree.resolve("/opt/llvm/cc");
        assert_eq!(compiler.end.unwrap().as_str(), "usr/bin/cc");
        assert_eq!(compiler.links.len(), 2);
    }

    #[test]
    fn a_loop_has_no_end() {
        assert_eq!(links(&[("a", "b"), ("b", "a")]).resolve("a").end, None);
    }

    #[test]
    fn a_folder_stays_while_it_holds_anything() {
        let mut tree = links(&[("a/b/kept", "x"), ("a/c/gone", "x"), ("a-b", "x")]);
        tree.retain(|path, _| path.file_name() == "kept");
        assert_eq!(tree.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>(), ["a", "a/b", "a/b/kept"]);
    }
}
