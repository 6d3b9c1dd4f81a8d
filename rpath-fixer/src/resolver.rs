//! Finds needed libraries among the files of a release and of its base.
//!
//! It answers as the loader would: a needed name is a file name, symlinks are followed, and a file
//! for another machine is passed over. All paths are relative to the prefix, and no file is opened.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use serde::Serialize;

use crate::paths::{after_origin, entry_below_prefix, folder_of, normalize, relative_path};
use crate::{ElfFacts, ElfKind, Machine};

/// The folders that every file searches.
pub(crate) const STANDARD_FOLDERS: [&str; 2] = ["lib", "lib/llvm/lib"];
/// Where projects put libraries for each other, beside the public folders.
const SHARED_FOLDERS: [&str; 2] = ["lib/llvm/lib", "lib/rocm_sysdeps/lib"];
/// The most symlinks that Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Whether `folder`, below a prefix, is where public libraries go.
pub fn is_library_folder(folder: &str) -> bool {
    match folder.split_once('/') {
        Some((parent, triplet)) => {
            parent == "lib" && triplet.contains("-linux-gnu") && !triplet.contains('/')
        }
        None => matches!(folder, "lib" | "lib64"),
    }
}

/// Who ships a file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    Project(String),
    Base,
}

/// A file that needs libraries.
#[derive(Debug, Clone, Copy)]
pub struct Dependent<'a> {
    pub path: &'a Path,
    pub facts: &'a ElfFacts,
    pub owner: &'a Owner,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Found<'a> {
    /// What the loader opens: the library, or a symlink to it.
    pub path: &'a Path,
    pub owner: &'a Owner,
    /// The library itself.
    pub file: &'a Path,
}

#[derive(Debug, Clone)]
enum Kind {
    Library(Machine),
    Symlink(PathBuf),
}

#[derive(Debug, Clone)]
struct Node {
    path: PathBuf,
    owner: Owner,
    kind: Kind,
}

#[derive(Debug, Clone)]
pub struct Resolver {
    prefix: PathBuf,
    nodes: Vec<Node>,
    by_path: HashMap<PathBuf, usize>,
    by_name: HashMap<OsString, Vec<usize>>,
    by_folder: HashMap<PathBuf, Vec<usize>>,
    /// For each library, the symlinks that end at it. Made on first use.
    links_by_file: OnceLock<HashMap<PathBuf, Vec<usize>>>,
}

impl Resolver {
    /// `prefix` is where the files live once installed; absolute symlinks and run paths may name it.
    pub fn new(prefix: impl Into<PathBuf>) -> Self {
        Self {
            prefix: prefix.into(),
            nodes: Vec::new(),
            by_path: HashMap::new(),
            by_name: HashMap::new(),
            by_folder: HashMap::new(),
            links_by_file: OnceLock::new(),
        }
    }

    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// Takes any ELF file, and keeps those that can be loaded as libraries.
    pub fn add_file(&mut self, path: impl Into<PathBuf>, facts: &ElfFacts, owner: &Owner) {
        if matches!(facts.kind, ElfKind::Library | ElfKind::Loader) {
            self.add(Node { path: path.into(), owner: owner.clone(), kind: Kind::Library(facts.machine) });
        }
    }

    /// Takes any symlink, to a file or a folder, with its target as written.
    pub fn add_symlink(&mut self, path: impl Into<PathBuf>, target: impl Into<PathBuf>, owner: &Owner) {
        self.add(Node { path: path.into(), owner: owner.clone(), kind: Kind::Symlink(target.into()) });
    }

    /// Where the release and the base share a path, the release's file replaces the base's.
    fn add(&mut self, node: Node) {
        self.links_by_file.take();
        match self.by_path.get(&node.path) {
            Some(&index) if self.nodes[index].owner == Owner::Base => self.nodes[index] = node,
            Some(_) => {}
            None => {
                let name = node.path.file_name().unwrap_or_default().to_owned();
                self.by_name.entry(name).or_default().push(self.nodes.len());
                self.by_folder.entry(folder_of(&node.path).into()).or_default().push(self.nodes.len());
                self.by_path.insert(node.path.clone(), self.nodes.len());
                self.nodes.push(node);
            }
        }
    }

    /// The copy of `soname` that `dependent` should load: its own project's, else one that is not private, else
    /// any; the release's before the base's. Among equals, the first on its present run path, then in a
    /// standard folder, then the nearest.
    pub fn resolve(&self, soname: &str, dependent: Dependent) -> Option<Found<'_>> {
        let machine = dependent.facts.machine;
        let searched = if self.has_several(soname) { self.searched(dependent) } else { vec![] };
        // No other copy can beat this one, and a tree may have hundreds.
        let mut on_path =
            searched.iter().filter_map(|folder| self.found(self.node(&folder.join(soname))?, machine));
        if let Some(found) = on_path.find(|found| found.owner == dependent.owner) {
            return Some(found);
        }
        let mut candidates = self.candidates(soname, machine);
        candidates
            .retain(|found| !(self.is_private(found, dependent) && self.is_link_time_only(found, dependent)));
        if candidates.len() < 2 {
            return candidates.pop();
        }
        candidates.into_iter().min_by_key(|found| {
            let folder = folder_of(found.path);
            let is_foreign = found.owner != dependent.owner;
            let rank =
                (is_foreign, is_foreign && self.is_private(found, dependent), *found.owner == Owner::Base);
            let position = searched.iter().position(|searched| searched == folder).unwrap_or(usize::MAX);
            let distance = relative_path(folder_of(dependent.path), folder).components().count();
            (rank, position, distance, found.path)
        })
    }

    /// Whether nothing suggests that `dependent` was linked with `found`: it is in no shared folder, not beside
    /// `dependent`, and not on its run path.
    pub fn is_private(&self, found: &Found, dependent: Dependent) -> bool {
        let (folder, origin) = (folder_of(found.path), folder_of(dependent.path));
        let is_shared = |folder: &str| is_library_folder(folder) || SHARED_FOLDERS.contains(&folder);
        // An entry may name the folder as it was in a build tree.
        let ends_there = |entry: &String| {
            normalize(after_origin(entry).map_or_else(|| entry.into(), |rest| origin.join(rest)))
                .ends_with(folder)
        };
        !(folder.to_str().is_some_and(is_shared)
            || folder == origin
            || dependent.facts.run_path_entries().iter().any(ends_there)
            || self.searched(dependent).iter().any(|searched| searched == folder))
    }

    /// Whether `found` is a stub or part of a sysroot. A program that loaded it would fail.
    fn is_link_time_only(&self, found: &Found, dependent: Dependent) -> bool {
        let folder = folder_of(found.path);
        folder.ends_with("stubs")
            || self.library_at(&folder.join("libc.so.6"), dependent.facts.machine).is_some()
    }

    /// The folders of the present run path of `dependent`, then the standard ones.
    fn searched(&self, dependent: Dependent) -> Vec<PathBuf> {
        let present = dependent.facts.run_path_entries().iter();
        present
            .filter_map(|entry| entry_below_prefix(entry, folder_of(dependent.path), &self.prefix))
            .chain(STANDARD_FOLDERS.map(PathBuf::from))
            .filter_map(|folder| self.follow(&folder))
            .collect()
    }

    /// Every copy of `soname` for `machine`, in the order in which they were added.
    pub fn candidates(&self, soname: &str, machine: Machine) -> Vec<Found<'_>> {
        self.named(soname).filter_map(|node| self.found(node, machine)).collect()
    }

    /// Whether there is any copy of `soname` for `machine`.
    pub fn has(&self, soname: &str, machine: Machine) -> bool {
        self.named(soname).any(|node| self.found(node, machine).is_some())
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Node> + use<'_> {
        self.by_name.get(OsStr::new(name)).into_iter().flatten().map(|&index| &self.nodes[index])
    }

    fn found<'a>(&'a self, node: &'a Node, machine: Machine) -> Option<Found<'a>> {
        Some(Found { path: &node.path, owner: &node.owner, file: self.library_at(&node.path, machine)? })
    }

    /// The library for `machine` that opening `path` gives.
    pub fn library_at(&self, path: &Path, machine: Machine) -> Option<&Path> {
        let node = self.node(&self.follow(path)?)?;
        matches!(node.kind, Kind::Library(it) if it == machine).then_some(&node.path)
    }

    /// The names of the libraries and symlinks in `folder`.
    pub(crate) fn names_in(&self, folder: &Path) -> impl Iterator<Item = &str> + use<'_> {
        let indexes = self.follow(folder).and_then(|folder| self.by_folder.get(&folder));
        indexes.into_iter().flatten().filter_map(|&index| self.nodes[index].path.file_name()?.to_str())
    }

    /// Whether more than one library or symlink is called `name`.
    pub(crate) fn has_several(&self, name: &str) -> bool {
        self.by_name.get(OsStr::new(name)).is_some_and(|indexes| indexes.len() > 1)
    }

    /// The symlinks that end at the library `file`.
    pub(crate) fn links_to(&self, file: &Path) -> impl Iterator<Item = &Path> {
        let links_by_file = self.links_by_file.get_or_init(|| {
            let mut links = HashMap::<_, Vec<_>>::new();
            for (index, node) in self.nodes.iter().enumerate() {
                if let Some(end) = self.follow(&node.path).filter(|end| *end != node.path) {
                    links.entry(end).or_default().push(index);
                }
            }
            links
        });
        links_by_file.get(file).into_iter().flatten().map(|&index| self.nodes[index].path.as_path())
    }

    pub(crate) fn owner_of(&self, path: &Path) -> Option<&Owner> {
        self.node(path).map(|node| &node.owner)
    }

    fn node(&self, path: &Path) -> Option<&Node> {
        self.by_path.get(path).map(|&index| &self.nodes[index])
    }

    /// `path` without symlinks; `None` if it leaves the prefix or loops.
    pub(crate) fn follow(&self, path: &Path) -> Option<PathBuf> {
        let mut reached = PathBuf::new();
        let mut ahead: Vec<Component> = path.components().rev().collect();
        let mut links_left = MAX_LINKS;
        while let Some(part) = ahead.pop() {
            match part {
                Component::CurDir => continue,
                Component::ParentDir if reached.pop() => continue,
                Component::Normal(name) => reached.push(name),
                _ => return None,
            }
            if let Some(Node { kind: Kind::Symlink(target), .. }) = self.node(&reached) {
                links_left = links_left.checked_sub(1)?;
                reached.pop();
                let mut target = target.as_path();
                if target.is_absolute() {
                    target = target.strip_prefix(&self.prefix).ok()?;
                    reached.clear();
                }
                ahead.extend(target.components().rev());
            }
        }
        Some(reached)
    }
}
