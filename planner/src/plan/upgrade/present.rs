//! The paths of the new release.

use std::collections::BTreeMap;
use std::ops::Deref;

use formats::model::{Artifact, Contents, FormerPackage, PathType};
use rocpack_core::TreePath;

pub struct Present(BTreeMap<TreePath, PresentPath>);

pub struct PresentPath {
    pub kind: PathType,
    size: u64,
    /// Indexes into the artifacts. Only a folder can have several.
    pub owners: Vec<usize>,
}

impl Present {
    pub fn new(artifacts: &[Artifact], contents: &[&Contents]) -> Self {
        let mut paths = BTreeMap::new();
        for (index, artifact) in artifacts.iter().enumerate() {
            for entry in contents[artifact.contents[0]].entries.iter().chain(&artifact.extras) {
                let unowned = || PresentPath { kind: entry.into(), size: entry.body_size(), owners: vec![] };
                entry
                    .names()
                    .for_each(|name| paths.entry(name.clone()).or_insert_with(unowned).owners.push(index));
            }
        }
        Self(paths)
    }

    /// The artifacts that cannot be installed beside `former`, since they have something at one of its paths.
    pub fn takers<'a>(&'a self, former: &'a FormerPackage) -> impl Iterator<Item = usize> + 'a {
        let clashes = former.paths.iter().filter_map(|(path, was)| {
            self.get(path).filter(|now| (was, &now.kind) != (&PathType::Folder, &PathType::Folder))
        });
        clashes.flat_map(|now| now.owners.iter().copied())
    }
}

impl Deref for Present {
    type Target = BTreeMap<TreePath, PresentPath>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl PresentPath {
    /// A plan has no digests, so files of one size may still differ.
    pub fn may_equal(&self, other: &Self) -> bool {
        let is_file = |it: &Self| matches!(it.kind, PathType::File | PathType::Config);
        self.size == other.size && (self.kind == other.kind || is_file(self) && is_file(other))
    }
}
