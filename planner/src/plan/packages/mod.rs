//! Each package's name, version, relations and scripts, and the output files that hold them.

mod architecture;
mod changelog;
mod checks;
pub mod declared;
pub mod extras;
mod libraries;
mod links;
mod metadata;
mod naming;
pub mod relations;
mod rpmbuild;
mod scripts;
pub mod snippet;
pub mod user_script;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use components::deps::Needs;
use components::split::PackageId;
use formats::model::{
    Artifact, Checks, Compression, Contents, Format, Libraries, Metadata, Relation, RelationKind, Version,
};
use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, codes};

use super::by_format::{Draft, NativeFormat};
use super::dependencies::External;
use super::inspect::gpu_code;
use super::release::Release;
use crate::gather::preflight;
use crate::{Architecture, PackageSet};
use extras::Extras;
use relations::Relater;
use rpmbuild::Capabilities;

const NO_MAINTAINER: &str = "Unnamed Maintainer <maintainer@example.org>";

/// What the artifacts of every package set have in common.
pub struct ArtifactPlanner<'a> {
    pub release: &'a Release<'a>,
    pub needs: &'a [Needs],
    external: &'a External<'a>,
    /// Of each written package.
    pub contents: &'a BTreeMap<PackageId, Contents>,
    maintainer: &'a str,
    /// These are by package.
    pub architectures: Vec<Architecture>,
    checks: Vec<Checks>,
    libraries: Vec<Libraries>,
    gpu_targets: Vec<BTreeSet<String>>,
}

impl<'a> ArtifactPlanner<'a> {
    pub fn new(
        release: &'a Release,
        needs: &'a [Needs],
        external: &'a External,
        contents: &'a BTreeMap<PackageId, Contents>,
        default_maintainer: Option<&'a str>,
        findings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let gpu_targets = gpu_code::targets_held(release);
        findings.extend(gpu_code::unused_targets(release, &gpu_targets));
        let given = release.settings().maintainer.as_deref().filter(|text| !text.trim().is_empty());
        let maintainer = given.or(default_maintainer).unwrap_or_else(|| {
            findings
                .push(Diagnostic::new(codes::NO_MAINTAINER, format!("the packages name {NO_MAINTAINER}")));
            NO_MAINTAINER
        });
        let checks = (needs.iter().enumerate())
            .map(|(package, needs)| checks::of_package(release, package, external.debian_packages(needs)))
            .collect();
        let architectures = architecture::of_packages(release, needs)?;
        Ok(Self {
            release,
            needs,
            external,
            contents,
            maintainer,
            architectures,
            checks,
            libraries: libraries::of_packages(release, needs),
            gpu_targets,
        })
    }

    pub fn native_packages(
        &self,
        set: PackageSet,
        format: &NativeFormat,
        findings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Artifact>> {
        let (release, policy) = (self.release, &self.release.input.policy);
        let names = release.written().map(|package| release.name(package, set)).collect_vec();
        preflight::refuse_duplicates(names.iter().map(String::as_str))?;
        let of_distro = || Some(Compression::from(*set.distro?.codecs.first()?));
        let compression = release.settings().compression.or_else(of_distro).unwrap_or_default();
        let closures = declared::closures(policy);
        let capabilities =
            (policy.follows_distro_tools && set.format == Format::Rpm).then(|| Capabilities::find(release));
        let capabilities = capabilities.transpose()?;
        let (mut artifacts, mut undeclared) = (Vec::new(), Vec::new());
        for (package, name) in release.written().zip(&names) {
            let declared = policy.declared.get(name);
            if declared.is_some_and(|declared| declared.is_skipped) {
                continue;
            }
            let mut draft = self.draft(package, set)?;
            if let Some(declared) = declared {
                let added =
                    declared::apply(&mut draft.metadata, declared, &closures[name.as_str()], set.format);
                if let Some(capabilities) = &capabilities {
                    capabilities.add(&mut draft.metadata, package, &closures[name.as_str()]);
                }
                undeclared.extend(
                    added.iter().map(|added| Detail::from(format!("{name} needs {added}")).name(name)),
                );
            }
            (format.complete)(&mut draft)?;
            let version = Version { epoch: None, ..draft.metadata.version.clone() };
            let stem = (format.file_stem)(name, &version, self.architectures[package]);
            let artifact = self.artifact(&[package], stem, draft.metadata, compression, set);
            let mut artifact = Artifact { extras: draft.extras.into_entries(), ..artifact };
            links::keep(&mut artifact, draft.contents);
            artifacts.push(artifact);
        }
        let finding =
            Diagnostic::new(codes::UNDECLARED_DEPENDENCY, "dependencies were added, which the files need");
        findings.extend(finding.details(undeclared).if_any());
        Ok(artifacts)
    }

    fn draft(&self, package: PackageId, set: PackageSet) -> Result<Draft<'a>> {
        let (release, needs, contents) = (self.release, &self.needs[package], &self.contents[&package]);
        let prefix = release.prefix();
        let loader_config = release.specs(package).any(|spec| spec.ldconfig).then(|| {
            extras::loader_folders(contents, prefix).iter().map(|folder| format!("/{folder}\n")).join("")
        });
        let runs_ldconfig = loader_config.is_some() || (!needs.provides.is_empty() && prefix.is_shared());
        let scripts = scripts::of_package(release, package, contents, runs_ldconfig, set)?;
        let metadata = Metadata {
            relations: Relater::new(release, package, set).relate(needs, self.external, scripts.tools),
            scripts: scripts.by_hook,
            scripted_links: scripts.links,
            capabilities: super::contents::capabilities::of_package(release, package),
            ..self.describe(package, self.architectures[package], set)
        };
        let mut extras = Extras::new(contents, prefix);
        for alternative in release.specs(package).flat_map(|spec| &spec.alternatives) {
            extras.add_folder(&alternative.link.installed(prefix).parent().unwrap_or_default());
        }
        Ok(Draft { release, package, set, needs, contents, runs_ldconfig, loader_config, metadata, extras })
    }

    /// For a format without scripts.
    pub fn relations(&self, package: PackageId, set: PackageSet) -> BTreeMap<RelationKind, Vec<Relation>> {
        Relater::new(self.release, package, set).relate(&self.needs[package], self.external, vec![])
    }

    /// All of a package's metadata that does not follow from its files.
    pub fn describe(&self, package: PackageId, architecture: Architecture, set: PackageSet) -> Metadata {
        metadata::describe(self.release, package, architecture, self.maintainer, set)
    }

    /// An output file that holds `packages`, which are all of one project.
    pub fn artifact(
        &self,
        packages: &[PackageId],
        file_stem: String,
        metadata: Metadata,
        compression: Compression,
        set: PackageSet,
    ) -> Artifact {
        let (release, project) = (self.release, &self.release.project_of(packages[0]).spec);
        let mut checks = Checks::default();
        packages.iter().for_each(|&package| checks.extend(&self.checks[package]));
        for needed in checks.longer.iter_mut().flat_map(|check| &mut check.packages) {
            *needed = release.as_released(needed, set);
        }
        let gpu_targets = packages.iter().flat_map(|&package| &self.gpu_targets[package]);
        Artifact {
            file_name: file_stem + set.format.extension(),
            format: set.format,
            compression,
            project: project.name.to_string(),
            distro: set.distro.map(|distro| distro.to_string()),
            prefix: release.prefix().clone(),
            metadata,
            contents: self.contents.keys().positions(|package| packages.contains(package)).collect(),
            extras: vec![],
            mtime: release.facts_of(packages[0]).mtime,
            gpu_targets: gpu_targets.sorted().dedup().cloned().collect(),
            replaces: project.replaces.patterns().to_vec(),
            checks,
            libraries: Libraries {
                needed: packages.iter().flat_map(|&package| self.libraries[package].needed.clone()).collect(),
                bundled: packages
                    .iter()
                    .flat_map(|&package| self.libraries[package].bundled.clone())
                    .collect(),
            },
            history: vec![],
        }
    }
}
