//! The packages of `split-gpu`. A package `NAME` with GPU code becomes `NAME-host`, a package such as `NAME-gfx942`
//! for each processor, and the metapackage `NAME`, so that an upgrade from the whole package loses nothing.

use std::collections::BTreeMap;

use components::deps::Needs;
use components::gpu::Processor;
use components::split::PackageId;
use itertools::Itertools;

use crate::gather::GpuArchive;
use crate::plan::release::{Release, Status};
use crate::{Architecture, PackageSpec};

pub struct GpuPackages {
    pub metapackage: PackageId,
    by_processor: BTreeMap<Processor, PackageId>,
}

impl GpuPackages {
    /// The packages that bring GPU code, the one for all GPUs first.
    pub fn choices(&self) -> impl Iterator<Item = PackageId> {
        std::iter::once(self.metapackage).chain(self.by_processor.values().copied())
    }
}

pub fn add_packages(release: &mut Release, archives: impl Iterator<Item = GpuArchive>) {
    // Several install components may hold the same binary.
    let archives = archives.unique_by(|archive| (archive.binary.clone(), archive.path.clone()));
    let owned =
        archives.filter_map(|archive| Some((release.layout.owner(archive.binary.as_str())?, archive)));
    for (host, archives) in owned.into_group_map().into_iter().sorted_by_key(|(host, _)| *host) {
        let (whole, project) = (release.packages[host].spec.clone(), release.packages[host].project);
        let named = |suffix: &str| PackageSpec {
            name: whole.name.with_suffix(suffix),
            rename: whole.rename.map_or(&whole.name, |name| name.with_suffix(suffix)),
            section: whole.section.clone(),
            architecture: Some(Architecture::ANY),
            ..PackageSpec::default()
        };
        // The host package keeps the manifest's name inside the planner, so the manifest's relations lead to it.
        let PackageSpec { name, rename, .. } = named("-host");
        release.packages[host].spec.rename = rename;
        release.layout.rename(host, &name);

        let mut by_processor = BTreeMap::new();
        for archive in archives.into_iter().sorted_by_key(|archive| archive.processor) {
            let processor = archive.processor;
            let package = *by_processor.entry(processor).or_insert_with(|| {
                let description =
                    format!("This package holds the GPU code of {} for {processor}.", whole.name);
                let spec = PackageSpec { description: Some(description), ..named(&format!("-{processor}")) };
                release.add_package(spec, project, Status::Shipped)
            });
            release.layout.place(archive.path, archive.entry, package);
        }
        let description = format!("This package installs {} with its GPU code for every GPU.", whole.name);
        let spec = PackageSpec {
            summary: whole.summary.clone(),
            description: Some(description),
            waivers: whole.waivers.clone(),
            ..named("")
        };
        let metapackage = release.add_package(spec, project, Status::Shipped);
        release.gpu_packages.insert(host, GpuPackages { metapackage, by_processor });
    }
}

/// A GPU's package needs its host package, and the same GPU's code for the host packages which that one needs.
pub fn add_needs(release: &Release, needs: &mut [Needs]) {
    for (&host, packages) in &release.gpu_packages {
        let below =
            needs[host].packages.iter().filter_map(|other| release.gpu_packages.get(other)).collect_vec();
        for (processor, &package) in &packages.by_processor {
            let others =
                below.iter().map(|other| *other.by_processor.get(processor).unwrap_or(&other.metapackage));
            needs[package].packages.extend(others.chain([host]));
        }
        needs[packages.metapackage].packages.extend(packages.by_processor.values().chain([&host]));
    }
}
