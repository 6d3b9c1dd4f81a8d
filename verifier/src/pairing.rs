//! Which build of packages is verified for which distribution.

use anyhow::Result;
use formats::distro::Distro;
use itertools::Itertools;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes};

use super::packages::DistroBuild;

/// Pairs builds with the distributions that were asked for. With none, each build goes to its own.
pub fn pair<'c>(
    builds: &'c [DistroBuild],
    asked: &[Distro],
) -> Result<Vec<(&'c DistroBuild, Option<Distro>)>> {
    let mut pairs = Vec::new();
    for &distro in asked.iter().unique_by(|distro| distro.name()) {
        let suited = suited_to(distro, builds);
        if suited.is_empty() {
            return Err(nothing_for(distro.name()));
        }
        pairs.extend(suited.into_iter().map(|build| (build, Some(distro))));
    }
    if asked.is_empty() {
        pairs.extend(
            builds.iter().map(|build| (build, build.distro.as_ref().and_then(|name| name.parse().ok()))),
        );
    }
    if pairs.is_empty() { Err(nothing_for("these formats")) } else { Ok(pairs) }
}

/// Of each format that it can install, its own build, or else the one for any distribution.
fn suited_to(distro: Distro, builds: &[DistroBuild]) -> Vec<&DistroBuild> {
    let tag = distro.release_tag.trim_start_matches(['.', '~']);
    let is_own = |build: &DistroBuild| {
        build.distro.as_deref().is_some_and(|name| name == distro.name() || name.ends_with(tag))
    };
    let has_own = |format| builds.iter().any(|build| build.format == format && is_own(build));
    let installable =
        builds.iter().filter(|build| !build.format.is_native() || build.format == distro.format);
    installable.filter(|build| is_own(build) || build.distro.is_none() && !has_own(build.format)).collect()
}

fn nothing_for(what: &str) -> anyhow::Error {
    let none = Diagnostic::new(codes::NO_PACKAGES, format!("no package is for {what}"));
    Refusal::usage(none.help("leave it out of --distro or --format"))
}
