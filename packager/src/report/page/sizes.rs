//! Every file, for the treemap and the search. The types are those of `assets/files.js`.
//!
//! This is nearly all of a large page, so a folder's path is written once and a file is an array.

use std::collections::BTreeMap;

use formats::read::Kind;
use itertools::Itertools;
use rocpack_core::TreePath;
use serde::Serialize;

use super::Opened;
use crate::report::{File, Inventory};

#[derive(Serialize)]
pub struct PackageSizes<'a> {
    name: &'a str,
    folders: BTreeMap<TreePath, Vec<Leaf<'a>>>,
}

/// A name, a size and a remark.
#[derive(Serialize)]
struct Leaf<'a>(&'a str, u64, String);

pub fn all<'a>(sample: &'a [Opened]) -> Vec<PackageSizes<'a>> {
    sample
        .iter()
        .map(|package| PackageSizes { name: &package.listed.name, folders: folders(&package.inventory) })
        .collect()
}

fn folders(package: &Inventory) -> BTreeMap<TreePath, Vec<Leaf<'_>>> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for file in package.leaves() {
        let path = &file.member.path;
        let leaf = Leaf(path.file_name(), file.installed_size(), remark(file));
        folders.entry(path.parent().unwrap_or_default()).or_default().push(leaf);
    }
    folders
}

fn remark(file: &File) -> String {
    match (&file.member.kind, &file.hard_link_to) {
        (Kind::Symlink { target }, _) => format!("link to {target}"),
        (_, Some(target)) => format!("hard link to {target}"),
        _ => file.gpu_targets().join(" "),
    }
}
