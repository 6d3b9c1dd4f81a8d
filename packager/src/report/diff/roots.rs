//! Lines up two packages whose files lie below different folders.
//!
//! The same library is `/opt/rocm-7.0/lib/x` in a DEB, `lib/x` in our tarball and `x-1.0-Linux/lib/x` in
//! CPack's. Few packages state their prefix, so the roots are those two folders below which most paths match.

use std::cmp::Reverse;

use itertools::Itertools;
use rocpack_core::TreePath;
use rocpack_core::path::IN_A_PREFIX;
use serde::Serialize;

use crate::report::Inventory;

const DEEPEST_ROOT: usize = 5;
const CANDIDATES: usize = 12;
/// So many paths of a large package, evenly spread, stand for all of them.
const SAMPLE: usize = 500;

/// Both are empty where the paths match as they are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Roots {
    pub old: TreePath,
    pub new: TreePath,
}

impl Roots {
    pub(super) fn align(old: &Inventory, new: &Inventory) -> Self {
        let (old_paths, new_paths) = (sample(old), sample(new));
        let meetings = |roots: &Self| {
            let forward = old_paths.iter().filter(|path| holds(new, &moved(path, &roots.old, &roots.new)));
            let backward = new_paths.iter().filter(|path| holds(old, &moved(path, &roots.new, &roots.old)));
            forward.count() + backward.count()
        };
        let length = |roots: &Self| roots.old.as_str().len() + roots.new.as_str().len();
        let choices = candidates(&old_paths).into_iter().cartesian_product(candidates(&new_paths));
        let choices = choices.map(|(old, new)| Self { old, new });
        choices.min_by_key(|roots| (Reverse(meetings(roots)), length(roots))).unwrap_or_default()
    }

    pub fn differ(&self) -> bool {
        self.old != self.new
    }
}

fn sample(package: &Inventory) -> Vec<&TreePath> {
    package.leaves().step_by(package.files.len() / SAMPLE + 1).map(|file| &file.member.path).collect()
}

fn holds(package: &Inventory, path: &TreePath) -> bool {
    package.files.binary_search_by_key(&path, |file| &file.member.path).is_ok()
}

fn moved(path: &TreePath, from: &TreePath, to: &TreePath) -> TreePath {
    path.strip_prefix(from).map_or_else(|| path.clone(), |rest| to.join(&rest))
}

/// The package's own root, and the fullest folders that could be a prefix.
fn candidates(paths: &[&TreePath]) -> Vec<TreePath> {
    let could_be_prefix = |folder: &TreePath| {
        let mut names = folder.as_str().split('/');
        names.clone().count() <= DEEPEST_ROOT && !names.any(|name| IN_A_PREFIX.contains(&name))
    };
    let counts = paths.iter().flat_map(|path| path.ancestors()).filter(could_be_prefix).counts();
    let fullest = counts.into_iter().map(|(folder, count)| (Reverse(count), folder)).k_smallest(CANDIDATES);
    std::iter::once(TreePath::default()).chain(fullest.map(|(_, folder)| folder)).collect()
}
