//! A TGZ or STGZ, which holds all of a project's packages.

use formats::model::{Artifact, Metadata};
use itertools::Itertools;

use crate::plan::packages::ArtifactPlanner;
use crate::{Architecture, PackageSet};

pub fn of_projects(planner: &ArtifactPlanner, set: PackageSet) -> Vec<Artifact> {
    (0..planner.release.projects.len()).filter_map(|project| archive(planner, project, set)).collect()
}

/// `None` for a project of metapackages.
fn archive(planner: &ArtifactPlanner, project: usize, set: PackageSet) -> Option<Artifact> {
    let release = planner.release;
    let has_files = |package: &_| !planner.contents[package].entries.is_empty();
    let packages = release.shipped_by(project).filter(has_files).collect_vec();
    let architectures = packages.iter().map(|&package| planner.architectures[package]);
    let architecture = architectures.max_by_key(|&architecture| architecture != Architecture::ALL)?;
    let main = planner.describe(release.projects[project].main, architecture, set);
    let metadata = Metadata { name: release.archive_name(project), ..main };
    let stem = format!("{}-{}-{}", metadata.name, metadata.version, release.platform(project));
    let compression = release.settings().compression.unwrap_or_default().for_tarball();
    Some(planner.artifact(&packages, stem, metadata, compression, set))
}
