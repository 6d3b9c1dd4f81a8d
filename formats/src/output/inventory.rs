//! The files of each package with their digests, for the bill of materials.

use std::collections::{BTreeMap, HashMap, btree_map};

use anyhow::Result;
use rayon::prelude::*;
use rocpack_core::TreePath;
use xxhash_rust::xxh3::xxh3_128;

use crate::index::{Index, Record};
use crate::model::{Artifact, Contents, Entry, EntryKind, Plan};
use crate::payload;
use crate::payload::{Digests, Wanted};

/// By the package's SHA-256.
pub type Inventories = HashMap<String, Vec<PackagedFile>>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackagedFile {
    /// As the package has it: below `/`, or in an archive below the prefix.
    pub path: TreePath,
    pub digests: FileDigests,
}

/// SPDX demands a SHA-1 of every file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileDigests {
    pub sha1: [u8; 20],
    pub sha256: [u8; 32],
}

/// Adds the inventory of each artifact of `plan`, and fills in the `contents` of its record. The files of a package
/// that `earlier` and `inventories` already describe are not read, nor are the contents that `digests` has.
pub fn complete(
    plan: &Plan,
    mut digests: BTreeMap<usize, Vec<Digests>>,
    records: &mut [Record],
    earlier: &Index,
    inventories: &mut Inventories,
) -> Result<()> {
    let known: HashMap<_, _> =
        earlier.artifacts.iter().map(|record| (&record.sha256, &record.contents)).collect();
    let mut unknown = Vec::new();
    for (artifact, record) in plan.artifacts.iter().zip(records) {
        match known.get(&record.sha256).filter(|_| inventories.contains_key(&record.sha256)) {
            Some(&contents) => record.contents = contents.clone(),
            None => unknown.push((artifact, record)),
        }
    }
    // A wheel has contents of its own, and is summarized by those that it was made from, which come first.
    let originals: HashMap<_, _> =
        plan.contents.iter().enumerate().rev().map(|(index, contents)| (&contents.package, index)).collect();
    let original = |index: usize| originals[&plan.contents[index].package];
    let parts = unknown.iter().flat_map(|(artifact, _)| &artifact.contents);
    for index in parts.flat_map(|&index| [index, original(index)]) {
        if let btree_map::Entry::Vacant(missing) = digests.entry(index) {
            missing.insert(digest_files(&plan.contents[index].entries)?);
        }
    }
    for (artifact, record) in unknown {
        let mut files = list(artifact, &artifact.extras, &digest_files(&artifact.extras)?);
        for &index in &artifact.contents {
            files.extend(list(artifact, &plan.contents[index].entries, &digests[&index]));
            let (contents, digests) = (&plan.contents[original(index)], &digests[&original(index)]);
            record.contents.insert(contents.package.clone(), summarize(contents, digests));
        }
        inventories.insert(record.sha256.clone(), files);
    }
    Ok(())
}

/// One for each entry.
fn digest_files(entries: &[Entry]) -> Result<Vec<Digests>> {
    let digest = |entry| payload::digest_entry(entries, entry, Wanted::ALL_BUT_MD5);
    (0..entries.len()).into_par_iter().with_max_len(16).map(digest).collect()
}

fn list(artifact: &Artifact, entries: &[Entry], digests: &[Digests]) -> Vec<PackagedFile> {
    let root = if artifact.format.is_archive() { artifact.prefix.below_root() } else { &TreePath::default() };
    let files = entries.iter().zip(digests).filter(|(entry, _)| entry.body().is_some());
    let names = files.flat_map(|(entry, &Digests { sha1, sha256, .. })| {
        entry.names().map(move |name| (name, FileDigests { sha1, sha256 }))
    });
    names
        .filter_map(|(name, digests)| Some(PackagedFile { path: name.strip_prefix(root)?, digests }))
        .collect()
}

/// A digest of names, modes, link targets and bytes. It is a sum, so that those of several packages can be added.
fn summarize(contents: &Contents, digests: &[Digests]) -> String {
    let mut sum = 0_u128;
    for (entry, digests) in contents.entries.iter().zip(digests) {
        let bytes = match &entry.kind {
            EntryKind::Symlink { target } => target.as_bytes(),
            EntryKind::File { .. } => &digests.sha256,
            EntryKind::Directory { .. } => continue,
        };
        for name in entry.names() {
            let hash = xxh3_128(&[name.as_str().as_bytes(), &[0], &entry.mode.to_le_bytes(), bytes].concat());
            sum = sum.wrapping_add(hash);
        }
    }
    format!("{sum:032x}")
}

/// A digest of the files of `records`, however they are split into packages. Archives hold no debug files.
pub fn total<'a>(records: impl Iterator<Item = &'a Record>) -> u128 {
    let packages: BTreeMap<_, _> = records.flat_map(|record| &record.contents).collect();
    let sums = packages.into_iter().filter(|(name, _)| !name.ends_with("-dbgsym"));
    sums.filter_map(|(_, sum)| u128::from_str_radix(sum, 16).ok()).fold(0, u128::wrapping_add)
}
