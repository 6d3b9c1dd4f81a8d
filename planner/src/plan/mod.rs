//! The second half of planning: from what was gathered to a [`Plan`].
//!
//! It runs no program and writes no file. It reads the parts of scanned files that would be too large to gather, such
//! as symbol tables, and the user's scripts. Its one look at this machine is the run-path rule's test of whether an
//! entry outside the prefix leads anywhere.

mod base;
mod by_format;
pub mod contents;
pub mod dependencies;
mod inspect;
pub mod packages;
mod release;
mod split;
#[cfg(test)]
mod tests;
mod upgrade;

use anyhow::Result;
use components::deps::Linkage;
use components::{deps, tables};
use formats::model::Plan;
use rocpack_core::allow::waive;
use rocpack_core::error::Refusal;

use crate::Input;
use crate::gather::Gathered;
use crate::input::package_set;
use base::Bases;
use contents::run_paths;
use dependencies::{External, bundled, compatibility};
use inspect::gpu_code;
use packages::ArtifactPlanner;
use release::Release;

/// Each step adds its findings to one list, so that a single run shows all that is wrong. Only what makes the later
/// steps meaningless ends it early.
pub fn plan(input: &Input, gathered: Gathered) -> Result<Plan> {
    let Gathered {
        projects,
        bases,
        stripped,
        host,
        previous,
        mappings,
        build_folders,
        maintainer,
        mut findings,
    } = gathered;
    let settings = &input.settings;
    let sets = package_set::chosen(settings)?;

    let mut release = Release::new(input, mappings, build_folders);
    split::assign_files(&mut release, projects, &mut findings)?;
    let bases = Bases::merge(bases, input, &release.layout.tree);

    findings.extend(inspect::check_and_repair(&mut release, &bases));
    findings.extend(inspect::private_files(&release));
    findings.extend(contents::capabilities::check(&release, &sets));
    findings.extend(inspect::alternatives(&release, &bases));
    findings.extend(inspect::outside_archives(&release, &sets));
    findings.extend(gpu_code::prove_targets(&release));
    findings.extend(split::debug::split_off(&mut release, &stripped)?);

    let layout = &release.layout;
    let linkage = Linkage::new(layout, &release.project_names(), &bases.tree, &bases.prefix)
        .built_in(release.mappings.clone())
        .preferring_system(&tables::LIBRARIES);
    let (mut needs, linkage_findings) = deps::derive(&linkage);
    findings.extend(linkage_findings);
    split::gpu::add_needs(&release, &mut needs);
    findings.extend(bundled::withdraw(&release, &host, &mut needs));
    let external = External::look_up(layout, &needs, &bases, &host, settings, &mut findings)?;
    findings.extend(deps::undefined_in_modules(layout, &bases.tree, &host.files));
    findings.extend(compatibility::judge(layout, &needs, settings));
    findings.extend(compatibility::unknown_versions(layout, &needs, &host, settings));
    findings.extend(compatibility::suited_distros(layout, &needs, settings, external.host_minimums()));

    let files = contents::file_groups(&release);
    let edits = run_paths::edits(&release, &linkage, &needs, &files, &mut findings);
    let contents = contents::of_packages(&release, &files, edits)?;

    let planner =
        ArtifactPlanner::new(&release, &needs, &external, &contents, maintainer.as_deref(), &mut findings)?;
    let (mut artifacts, mut extra_contents) = (Vec::new(), Vec::new());
    for set in sets {
        let mut of_set = by_format::artifacts(&planner, set, &mut extra_contents, &mut findings)?;
        if set.format.is_native() {
            let contents: Vec<_> = contents.values().collect();
            findings.extend(upgrade::prepare(&mut of_set, &contents, set, input, &previous));
        }
        artifacts.extend(of_set);
    }

    let findings = packages::declared::waive_by_package(&release, findings);
    let findings = Refusal::unless_blocking(waive(findings, &settings.allow))?;
    Ok(Plan {
        contents: contents.into_values().chain(extra_contents).collect(),
        artifacts,
        findings,
        build: None,
    })
}
