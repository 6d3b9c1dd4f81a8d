//! Decides which file goes in which package, with what edits and relations.

pub mod contents;
pub mod dependencies;
pub mod inspect;
pub mod packages;
pub mod release;
pub mod split;

use anyhow::Result;
use components::deps::Linkage;
use components::{deps, tables};
use formats::model::Plan;
use rocpack_core::allow::waive;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;

use crate::Input;
use crate::gather::base::Bases;
use crate::gather::preflight::preflight;
use crate::input::package_set;
use contents::run_paths;
use dependencies::{External, bundled, compatibility};
use inspect::gpu_code;
use packages::ArtifactPlanner;
use split::debug;

pub fn plan(input: &Input, observer: &dyn Observer) -> Result<Plan> {
    let settings = &input.settings;
    preflight(input)?;
    let sets = package_set::chosen(settings)?;
    let mut findings = Vec::new();

    let mut release = split::release(input, observer, &mut findings)?;
    let bases = Bases::scan(input, &release.layout.tree)?;
    findings.extend(inspect::check_and_repair(&mut release, &bases)?);
    findings.extend(inspect::private_files(&release));
    findings.extend(inspect::alternatives(&release, &bases));
    findings.extend(inspect::outside_archives(&release, &sets));
    findings.extend(gpu_code::prove_targets(&release));
    if settings.debug_packages || settings.strip {
        findings.extend(debug::split_off(&mut release, observer)?);
    }

    let linkage = Linkage::new(&release.layout, &release.project_names(), &bases.tree, &bases.prefix)
        .built_in(inspect::mounts(input)?)
        .preferring_system(&tables::LIBRARIES);
    let (mut needs, linkage_findings) = deps::derive(&linkage);
    findings.extend(linkage_findings);
    findings.extend(bundled::withdraw(&release, &mut needs));
    let external = External::look_up(&release.layout, &needs, &bases, settings, &mut findings)?;
    findings.extend(compatibility::judge(&release.layout, &needs, settings));
    findings.extend(compatibility::suited_distros(
        &release.layout,
        &needs,
        settings,
        external.host_minimums(),
    ));

    let files = contents::file_groups(&release);
    let edits = run_paths::edits(&release, &linkage, &needs, &files, &mut findings)?;
    let contents = contents::of_packages(&release, &files, edits)?;
    let planner = ArtifactPlanner::new(&release, &needs, &external, &contents, &mut findings)?;
    let artifacts = planner.artifacts(&sets)?;

    let findings = Refusal::unless_blocking(waive(findings, &settings.allow))?;
    Ok(Plan { contents: contents.into_values().collect(), artifacts, findings, build: None })
}
