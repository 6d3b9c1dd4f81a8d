//! Cuts the output files: a DEB or RPM for each package and distribution, and archives for each project.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use components::Diagnostic;
use components::deps::Needs;
use components::split::PackageId;
use itertools::Itertools;

use super::external::External;
use super::relations::Relater;
use super::release::{Release, Status};
use super::{
    Architecture, Flavor, architecture, environment, extras, inspect, metadata, naming, preflight, scripts,
};
use crate::model::{Artifact, Checks, Codec, Compression, Contents, Format, Metadata};

pub struct Cutter<'a> {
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

impl<'a> Cutter<'a> {
    pub fn new(
        release: &'a Release,
        needs: &'a [Needs],
        external: &'a External,
        contents: &'a BTreeMap<PackageId, Contents>,
        findings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let packages = || 0..release.packages.len();
        Ok(Self {
            release,
            needs,
            external,
            contents,
            maintainer: environment::maintainer(release.settings().maintainer.as_deref(), findings),
            architectures: architecture::of_packages(release, needs)?,
            checks: packages().map(|package| checks(release, package)).try_collect()?,
            gpu_targets: inspect::gpu_targets(release),
        })
    }

    pub fn artifacts(&self, flavors: &[Flavor]) -> Result<Vec<Artifact>> {
        let mut artifacts = Vec::new();
        for &flavor in flavors {
            if flavor.format.is_native() {
                let names =
                    self.release.written().map(|package| self.release.name(package, flavor)).collect_vec();
                preflight::refuse_duplicates(names.iter().map(String::as_str))?;
                artifacts.extend(
                    self.release
                        .written()
                        .map(|package| self.package(package, flavor))
                        .collect::<Result<Vec<_>>>()?,
                );
            } else {
                artifacts.extend(
                    (0..self.release.projects.len()).filter_map(|project| self.archive(project, flavor)),
                );
            }
        }
        Ok(artifacts)
    }

    fn package(&self, package: PackageId, flavor: Flavor) -> Result<Artifact> {
        let (release, needs, contents) = (self.release, &self.needs[package], &self.contents[&package]);
        let is_searched = !needs.provides.is_empty() && release.prefix().is_shared();
        let runs_ldconfig = is_searched || release.specs(package).any(|spec| spec.ldconfig);
        let scripts = scripts::of_package(release, package, contents, runs_ldconfig, flavor)?;
        let architecture = self.architectures[package];
        let mut metadata = Metadata {
            relations: Relater::new(release, package, flavor).relate(needs, self.external, scripts.tools),
            scripts: scripts.by_hook,
            scripted_links: scripts.links,
            ..metadata::describe(release, package, architecture, &self.maintainer, flavor)
        };
        if flavor.format == Format::Deb {
            let triggers = runs_ldconfig.then(|| "activate-noawait ldconfig\n".to_owned());
            let files = [("shlibs", extras::shlibs(needs, &metadata)), ("triggers", triggers)];
            metadata
                .control_files
                .extend(files.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?))));
            if let Status::Debug { build_ids, .. } = &release.packages[package].status {
                let fields =
                    [("Auto-Built-Package", "debug-symbols".to_owned()), ("Build-Ids", build_ids.join(" "))];
                metadata.control_fields.extend(fields.map(|(name, value)| (name.to_owned(), value)));
            }
        }
        let extras = extras::of_package(release, package, contents, &metadata, flavor)?;
        Ok(Artifact { extras, ..self.artifact(&[package], metadata, architecture, flavor) })
    }

    /// `None` for a project of metapackages.
    fn archive(&self, project: usize, flavor: Flavor) -> Option<Artifact> {
        let release = self.release;
        let packages = release
            .shipped_by(project)
            .filter(|package| !self.contents[package].entries.is_empty())
            .collect_vec();
        let architectures = packages.iter().map(|&package| self.architectures[package]);
        let architecture = architectures.max_by_key(|&architecture| architecture != Architecture::ALL)?;
        let metadata = Metadata {
            name: format!(
                "{}{}",
                release.input.projects[project].spec.name,
                &*release.settings().name_suffix
            ),
            ..metadata::describe(
                release,
                release.projects[project].main,
                architecture,
                &self.maintainer,
                flavor,
            )
        };
        Some(self.artifact(&packages, metadata, architecture, flavor))
    }

    fn artifact(
        &self,
        packages: &[PackageId],
        metadata: Metadata,
        architecture: Architecture,
        flavor: Flavor,
    ) -> Artifact {
        let (release, project) = (self.release, &self.release.project_of(packages[0]).spec);
        let of_distro = || Some(Compression::from(*flavor.distro?.codecs.first()?));
        let chosen = release.settings().compression;
        let compression = match flavor.format.is_native() {
            true => chosen.or_else(of_distro).unwrap_or_default(),
            false => chosen.filter(|chosen| chosen.codec() == Codec::Gzip).unwrap_or(Codec::Gzip.into()),
        };
        let mut checks = Checks::default();
        packages.iter().for_each(|&package| checks.extend(&self.checks[package]));
        let platform = project.archive_suffix.as_ref().map_or("Linux", |suffix| suffix.as_str());
        Artifact {
            file_name: naming::file_name(
                &metadata.name,
                &metadata.version,
                architecture,
                platform,
                flavor.format,
            ),
            format: flavor.format,
            compression,
            project: project.name.to_string(),
            distro: flavor.distro.map(|distro| distro.to_string()),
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

fn checks(release: &Release, package: PackageId) -> Result<Checks, Diagnostic> {
    let project = release.project_of(package);
    let mut checks = Checks::default();
    for spec in release.specs(package) {
        checks.extend(&Checks::gather(
            &spec.smoke,
            &spec.checks,
            project.source.as_ref().unwrap_or(&project.manifest_dir),
        )?);
    }
    Ok(checks)
}
