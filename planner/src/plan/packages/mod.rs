//! Cuts the output files: a DEB or RPM for each package and distribution, and archives for each project.

mod architecture;
mod checks;
pub mod extras;
mod metadata;
mod naming;
mod relations;
mod scripts;
pub mod user_script;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use components::deps::Needs;
use components::split::PackageId;
use formats::model::{Artifact, Checks, Codec, Compression, Contents, Format, Metadata};
use itertools::Itertools;
use rocpack_core::Diagnostic;

use super::dependencies::External;
use super::inspect::gpu_code;
use super::packages::relations::Relater;
use super::release::{Release, Status};
use crate::gather::{environment, preflight};
use crate::{Architecture, PackageSet};

pub struct ArtifactPlanner<'a> {
    release: &'a Release<'a>,
    needs: &'a [Needs],
    external: &'a External<'a>,
    contents: &'a BTreeMap<PackageId, Contents>,
    maintainer: String,
    /// These three are by package.
    architectures: Vec<Architecture>,
    checks: Vec<Checks>,
    gpu_targets: Vec<BTreeSet<String>>,
}

impl<'a> ArtifactPlanner<'a> {
    pub fn new(
        release: &'a Release,
        needs: &'a [Needs],
        external: &'a External,
        contents: &'a BTreeMap<PackageId, Contents>,
        findings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let packages = || 0..release.packages.len();
        let gpu_targets = gpu_code::targets_held(release);
        findings.extend(gpu_code::unused_targets(release, &gpu_targets));
        Ok(Self {
            release,
            needs,
            external,
            contents,
            maintainer: environment::maintainer(release.settings().maintainer.as_deref(), findings),
            architectures: architecture::of_packages(release, needs)?,
            checks: packages()
                .map(|package| {
                    checks::of_package(release, package, external.debian_packages(&needs[package]))
                })
                .try_collect()?,
            gpu_targets,
        })
    }

    pub fn artifacts(&self, sets: &[PackageSet]) -> Result<Vec<Artifact>> {
        let (release, mut artifacts) = (self.release, Vec::new());
        for &set in sets {
            if set.format.is_native() {
                let names = release.written().map(|package| release.name(package, set)).collect_vec();
                preflight::refuse_duplicates(names.iter().map(String::as_str))?;
                for package in release.written() {
                    artifacts.push(self.package(package, set)?);
                }
            } else {
                artifacts
                    .extend((0..release.projects.len()).filter_map(|project| self.archive(project, set)));
            }
        }
        Ok(artifacts)
    }

    fn package(&self, package: PackageId, set: PackageSet) -> Result<Artifact> {
        let (release, needs, contents) = (self.release, &self.needs[package], &self.contents[&package]);
        let is_searched = !needs.provides.is_empty() && release.prefix().is_shared();
        let runs_ldconfig = is_searched || release.specs(package).any(|spec| spec.ldconfig);
        let scripts = scripts::of_package(release, package, contents, runs_ldconfig, set)?;
        let architecture = self.architectures[package];
        let mut metadata = Metadata {
            relations: Relater::new(release, package, set).relate(needs, self.external, scripts.tools),
            scripts: scripts.by_hook,
            scripted_links: scripts.links,
            ..metadata::describe(release, package, architecture, &self.maintainer, set)
        };
        if set.format == Format::Deb {
            add_deb_control(&mut metadata, &release.packages[package].status, needs, runs_ldconfig);
        }
        let extras = extras::of_package(release, package, contents, &metadata, set)?;
        Ok(Artifact { extras, ..self.artifact(&[package], metadata, architecture, set) })
    }

    /// `None` for a project of metapackages.
    fn archive(&self, project: usize, set: PackageSet) -> Option<Artifact> {
        let release = self.release;
        let packages = release
            .shipped_by(project)
            .filter(|package| !self.contents[package].entries.is_empty())
            .collect_vec();
        let architectures = packages.iter().map(|&package| self.architectures[package]);
        let architecture = architectures.max_by_key(|&architecture| architecture != Architecture::ALL)?;
        let metadata = Metadata {
            name: release.archive_name(project),
            ..metadata::describe(release, release.projects[project].main, architecture, &self.maintainer, set)
        };
        Some(self.artifact(&packages, metadata, architecture, set))
    }

    fn artifact(
        &self,
        packages: &[PackageId],
        metadata: Metadata,
        architecture: Architecture,
        set: PackageSet,
    ) -> Artifact {
        let (release, project) = (self.release, &self.release.project_of(packages[0]).spec);
        let of_distro = || Some(Compression::from(*set.distro?.codecs.first()?));
        let chosen = release.settings().compression;
        let compression = match set.format.is_native() {
            true => chosen.or_else(of_distro).unwrap_or_default(),
            false => chosen.filter(|chosen| chosen.codec() == Codec::Gzip).unwrap_or(Codec::Gzip.into()),
        };
        let mut checks = Checks::default();
        packages.iter().for_each(|&package| checks.extend(&self.checks[package]));
        for needed in checks.longer.iter_mut().flat_map(|check| &mut check.packages) {
            *needed = release.as_released(needed, set);
        }
        let platform = release.platform(release.packages[packages[0]].project);
        Artifact {
            file_name: naming::file_name(
                &metadata.name,
                &metadata.version,
                architecture,
                platform,
                set.format,
            ),
            format: set.format,
            compression,
            project: project.name.to_string(),
            distro: set.distro.map(|distro| distro.to_string()),
            prefix: release.prefix().clone(),
            metadata,
            contents: self.contents.keys().positions(|package| packages.contains(package)).collect(),
            extras: vec![],
            mtime: release.facts_of(packages[0]).mtime,
            gpu_targets: packages
                .iter()
                .flat_map(|&package| &self.gpu_targets[package])
                .sorted()
                .dedup()
                .cloned()
                .collect(),
            replaces: project.replaces.patterns().to_vec(),
            checks,
        }
    }
}

/// The fields and control files that only a DEB has.
fn add_deb_control(metadata: &mut Metadata, status: &Status, needs: &Needs, runs_ldconfig: bool) {
    if let Some(shlibs) = extras::shlibs(needs, metadata) {
        metadata.control_files.insert("shlibs".into(), shlibs);
    }
    if runs_ldconfig {
        metadata.control_files.insert("triggers".into(), "activate-noawait ldconfig\n".into());
    }
    if let Status::Debug { build_ids, .. } = status {
        metadata.control_fields.insert("Auto-Built-Package".into(), "debug-symbols".into());
        metadata.control_fields.insert("Build-Ids".into(), build_ids.join(" "));
    }
}
