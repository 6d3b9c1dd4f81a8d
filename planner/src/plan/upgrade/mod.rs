//! What the DEBs or RPMs of one package set need in order to replace the earlier releases.

mod collisions;
mod history;
mod obstacles;
mod present;
mod relations;
mod versions;

use formats::model::{Artifact, Contents, Format, FormerPackage};
use rocpack_core::{Diagnostic, codes};

use crate::{Input, PackageSet};
use present::Present;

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
    let mut findings = versions::judge(artifacts, &predecessors, &present, set);
    let history = history::differences(artifacts, &predecessors, &present, set.format);
    relations::recommend_new_parts(artifacts, &predecessors, &present);
    for former in &history {
        let keepers = relations::take_over(artifacts, former, &present);
        keepers.first().into_iter().for_each(|&keeper| artifacts[keeper].history.push(former.clone()));
    }
    // The scripts name every package whose files they may have to move.
    let kept: Vec<_> = artifacts.iter().flat_map(|artifact| artifact.history.clone()).collect();
    if set.format == Format::Deb {
        kept.iter().for_each(|former| relations::remove_before_unpacking(artifacts, former, &present));
    }
    findings.extend(codes::UPGRADE_THROUGH_LINK.finding(match set.format {
        Format::Deb => collisions::under_dpkg(artifacts, &kept, &present),
        _ => [collisions::under_dnf(&kept, &present), collisions::under_rpm(&kept, &present)].concat(),
    }));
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
