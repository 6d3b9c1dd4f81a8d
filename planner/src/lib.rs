//! Decides which file goes in which package, with what edits and relations. What can be refused is refused here.
//!
//! [`plan`] reads as the list of steps. Each adds its findings to one list, so that a single run shows all that
//! is wrong; only what makes the later steps meaningless ends it early.

mod architecture;
mod artifacts;
mod base;
mod bundled;
pub mod check;
mod checks;
mod compatibility;
mod contents;
mod convention;
mod debug;
mod environment;
mod external;
mod extras;
mod flavors;
mod folders;
mod gather;
pub mod generate;
mod gpu_code;
mod host;
mod input;
mod inspect;
mod keys;
mod metadata;
mod naming;
mod preflight;
mod relations;
mod release;
mod run_paths;
mod scripts;
mod user_script;

use anyhow::Result;
use components::deps::Linkage;
use components::{deps, tables};
use formats::model::Plan;
use rocpack_core::allow::waive;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;

pub use compatibility::judge as judge_compatibility;
pub use environment::source_date_epoch;
pub use flavors::Flavor;
pub use host::{debian_packages_of_library, is_system_library};
pub use input::{Base, Input, Project, Stage};
pub use keys::*;
pub use preflight::preflight;

use artifacts::Cutter;
use base::Bases;
use external::External;

pub fn plan(input: &Input, observer: &dyn Observer) -> Result<Plan> {
    let settings = &input.settings;
    preflight(input)?;
    let flavors = flavors::chosen(settings)?;
    let mut findings = Vec::new();

    let mut release = gather::release(input, observer, &mut findings)?;
    let bases = Bases::scan(input, &release.layout.tree)?;
    findings.extend(inspect::check_and_repair(&mut release, &bases)?);
    findings.extend(inspect::private_files(&release));
    findings.extend(inspect::alternatives(&release, &bases));
    findings.extend(inspect::outside_archives(&release, &flavors));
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
    let cutter = Cutter::new(&release, &needs, &external, &contents, &mut findings)?;
    let artifacts = cutter.artifacts(&flavors)?;

    let findings = Refusal::unless_blocking(waive(findings, &settings.allow))?;
    Ok(Plan { contents: contents.into_values().collect(), artifacts, findings })
}
