//! The installed tree of a whole release, and which package holds each part of it.

use std::io;
use std::io::{BufRead, BufReader};

use rocpack_core::{Detail, Diagnostic, Prefix, TreePath, codes};

use crate::scan::{Entry, File, Node, Tree};

/// Counts packages in the order in which they were added.
pub type PackageId = usize;

#[derive(Debug)]
pub struct Layout {
    pub prefix: Prefix,
    pub tree: Tree,
    names: Vec<String>,
    conflicts: Vec<Detail>,
}

impl Layout {
    pub fn new(prefix: Prefix) -> Self {
        Self { prefix, tree: Tree::default(), names: vec![], conflicts: vec![] }
    }

    pub fn add_package(&mut self, name: &str) -> PackageId {
        self.names.push(name.to_owned());
        self.names.len() - 1
    }

    pub fn rename(&mut self, package: PackageId, name: &str) {
        name.clone_into(&mut self.names[package]);
    }

    pub fn package_count(&self) -> usize {
        self.names.len()
    }

    pub fn name(&self, package: PackageId) -> &str {
        &self.names[package]
    }

    pub fn owner(&self, path: &str) -> Option<PackageId> {
        self.tree.get(path)?.package
    }

    pub fn is_empty(&self, package: PackageId) -> bool {
        !self.owned().any(|(.., owner)| owner == package)
    }

    /// Whether `package` has a file or a link, and not only empty folders.
    pub fn has_files(&self, package: PackageId) -> bool {
        self.owned().any(|(_, entry, owner)| owner == package && !entry.is_directory())
    }

    /// Every file, link and empty folder, sorted by path.
    pub fn owned(&self) -> impl Iterator<Item = (&TreePath, &Entry, PackageId)> {
        self.tree.iter().filter_map(|(path, entry)| Some((path, entry, entry.package?)))
    }

    pub fn show(&self, path: &TreePath) -> String {
        self.prefix.show(path)
    }

    /// Gives `package` an entry. If the path is taken, [`Self::take_conflicts`] will say so.
    pub fn place(&mut self, path: TreePath, entry: Entry, package: PackageId) {
        match self.tree.get_mut(path.as_str()) {
            Some(present) if present.is_directory() && entry.is_directory() => {
                present.package.get_or_insert(package);
            }
            _ => {
                if self.admits(&path, package) {
                    self.tree.insert(path, Entry { package: Some(package), ..entry });
                }
            }
        }
    }

    /// Whether `path` is free for `package`. If not, the conflict is recorded.
    pub(super) fn admits(&mut self, path: &TreePath, package: PackageId) -> bool {
        if self.tree.is_empty() {
            return true;
        }
        let mut way = std::iter::once(path.clone()).chain(path.ancestors());
        let nearest = way.find_map(|step| Some((self.tree.get(step.as_str())?, step)));
        let blocker = nearest.filter(|(entry, step)| step == path || !entry.is_directory());
        let Some((_, blocker)) = blocker else { return true };
        self.clash(&blocker, package);
        false
    }

    /// Moves all that `from` holds into `to`.
    pub fn merge(&mut self, from: PackageId, to: PackageId) {
        for (_, entry) in self.tree.iter_mut().filter(|(_, entry)| entry.package == Some(from)) {
            entry.package = Some(to);
        }
    }

    pub fn take_conflicts(&mut self) -> Option<Diagnostic> {
        self.conflicts.dedup();
        codes::FILE_CONFLICT.finding(std::mem::take(&mut self.conflicts))
    }

    pub(super) fn add_conflict(&mut self, path: &TreePath, cause: &str) {
        self.conflicts.push(Detail::about(self.show(path), cause));
    }

    fn clash(&mut self, path: &TreePath, newcomer: PackageId) {
        let holders = || self.tree.below(path).find_map(|(_, entry)| entry.package);
        let first = self.owner(path.as_str()).or_else(holders).unwrap_or(newcomer);
        self.add_conflict(path, &format!("in both {} and {}", self.names[first], self.names[newcomer]));
    }
}

/// Whether installing either entry gives the same result.
pub fn are_identical(a: &Entry, b: &Entry) -> bool {
    match (&a.node, &b.node) {
        (Node::Directory, Node::Directory) => true,
        (Node::Symlink(a), Node::Symlink(b)) => a == b,
        (Node::File(first), Node::File(second)) => {
            a.mode == b.mode && have_same_bytes(first, second).unwrap_or(false)
        }
        _ => false,
    }
}

fn have_same_bytes(a: &File, b: &File) -> io::Result<bool> {
    if a.stamp.size != b.stamp.size {
        return Ok(false);
    }
    if [a, b].iter().any(|file| file.in_memory().is_some()) {
        return Ok(a.read()? == b.read()?);
    }
    let [a, b] = [a, b].map(|file| std::fs::File::open(&file.source).map(BufReader::new));
    let (mut a, mut b) = (a?, b?);
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        a.consume(length);
        b.consume(length);
    }
}
