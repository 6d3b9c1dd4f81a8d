//! What each format makes of a release. A new format is a module here, and an arm in [`artifacts`].

mod archive;
mod deb;
mod rpm;
mod wheel;

use anyhow::Result;
use components::deps::Needs;
use components::split::PackageId;
use formats::model::{Artifact, Contents, Format, Metadata, Version};
use rocpack_core::Diagnostic;

use super::packages::ArtifactPlanner;
use super::packages::extras::Extras;
use super::release::Release;
use crate::{Architecture, PackageSet};

/// The output files of one package set. A format that cannot hold the packages as they are adds contents of
/// its own to `extra_contents`, which follow the packages' in the plan.
pub fn artifacts(
    planner: &ArtifactPlanner,
    set: PackageSet,
    extra_contents: &mut Vec<Contents>,
    findings: &mut Vec<Diagnostic>,
) -> Result<Vec<Artifact>> {
    match set.format {
        Format::Deb => planner.native_packages(set, &deb::FORMAT, findings),
        Format::Rpm => planner.native_packages(set, &rpm::FORMAT, findings),
        Format::Tgz | Format::Stgz => Ok(archive::of_projects(planner, set)),
        Format::Wheel => wheel::of_packages(planner, set, extra_contents, findings),
    }
}

/// A format that a package manager installs: one file for each package, with relations and scripts.
pub struct NativeFormat {
    /// Ends the name of a package of debug files.
    pub debug_suffix: &'static str,
    /// The default section of other packages.
    pub section: &'static str,
    pub debug_section: &'static str,
    /// A package's file name less its extension, from its name and its version without the epoch.
    pub file_stem: fn(&str, &Version, Architecture) -> String,
    /// Adds the fields and files that only this format has.
    pub complete: fn(&mut Draft) -> Result<()>,
}

impl NativeFormat {
    /// Formats without a package manager use RPM's naming.
    pub fn of(format: Format) -> &'static Self {
        if format == Format::Deb { &deb::FORMAT } else { &rpm::FORMAT }
    }
}

/// A package that has all that the native formats share.
pub struct Draft<'a> {
    pub release: &'a Release<'a>,
    pub package: PackageId,
    pub set: PackageSet,
    pub needs: &'a Needs,
    pub contents: &'a Contents,
    /// Whether the loader's cache must be rebuilt when the package comes or goes.
    pub runs_ldconfig: bool,
    /// The text of its file in `/etc/ld.so.conf.d`, if it has one.
    pub loader_config: Option<String>,
    pub metadata: Metadata,
    pub extras: Extras<'a>,
}
