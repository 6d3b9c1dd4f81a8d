//! What the DEBs or RPMs of one package set need in order to replace the earlier releases.

mod history;
mod obstacles;
mod relations;
mod versions;

use std::collections::HashMap;

use formats::model::{Artifact, Contents, Format, FormerPackage, PathType};
use rocpack_core::{Diagnostic, TreePath};

use crate::{Input, PackageSet};

/// Who has each path in the new release, as indexes into the artifacts. Only a folder can have several owners.
struct Present(HashMap<TreePath, (PathType, Vec<usize>)>);

impl Present {
    fn new(artifacts: &[Artifact], contents: &[&Contents]) -> Self {
        let mut paths = HashMap::new();
        for (index, artifact) in artifacts.iter().enumerate() {
            for entry in contents[artifact.contents[0]].entries.iter().chain(&artifact.extras) {
                for name in entry.names() {
                    paths.entry(name.clone()).or_insert_with(|| (entry.into(), vec![])).1.push(index);
                }
            }
        }
        Self(paths)
    }

    /// The artifacts that cannot be installed beside `former`, since they have something at one of its paths.
    fn takers<'a>(&'a self, former: &'a FormerPackage) -> impl Iterator<Item = usize> + 'a {
        let clashes = former.paths.iter().filter_map(|(path, was)| {
            self.0.get(path).filter(|(is, _)| (was, is) != (&PathType::Folder, &PathType::Folder))
        });
        clashes.flat_map(|(_, owners)| owners.iter().copied())
    }
}

/// `listings` runs parallel to the input's previous packages, and `contents` is the plan's.
pub fn prepare(
    artifacts: &mut [Artifact],
    contents: &[&Contents],
    set: PackageSet,
    input: &Input,
    listings: &[Option<FormerPackage>],
) -> Vec<Diagnostic> {
    if !input.previous.is_given || artifacts.is_empty() {
        return vec![];
    }
    let present = Present::new(artifacts, contents);
    let predecessors = history::predecessors(artifacts, set, input, listings);
    let findings = versions::judge(artifacts, &predecessors, &present, set);
    let history = history::differences(artifacts, &predecessors, &present, set.format);
    relations::recommend_new_parts(artifacts, &predecessors, &present);
    for former in &history {
        let keepers = relations::take_over(artifacts, former, &present);
        keepers.first().into_iter().for_each(|&keeper| artifacts[keeper].history.push(former.clone()));
    }
    // The scripts name every package whose files they may have to move.
    let kept: Vec<_> = artifacts.iter().flat_map(|artifact| artifact.history.clone()).collect();
    for (index, artifact) in artifacts.iter_mut().enumerate() {
        let obstacles = obstacles::Obstacles::find(index, artifact, &kept, &present);
        match set.format {
            Format::Deb => obstacles.add_to_deb(artifact),
            _ => obstacles.add_to_rpm(artifact),
        }
    }
    findings
}

fn position(artifacts: &[Artifact], name: &str) -> Option<usize> {
    artifacts.iter().position(|artifact| artifact.metadata.name == name)
}
