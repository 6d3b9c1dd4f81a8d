//! Which cut of packages is verified for which distribution.

use anyhow::Result;
use formats::distro::Distro;
use itertools::Itertools;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes};

use super::packages::Cut;

/// Pairs cuts with the distributions that were asked for. With none, each cut goes to its own.
pub fn pair<'c>(cuts: &'c [Cut], asked: &[Distro]) -> Result<Vec<(&'c Cut, Option<Distro>)>> {
    let mut pairs = Vec::new();
    for &distro in asked.iter().unique_by(|distro| distro.name()) {
        let suited = suited_to(distro, cuts);
        if suited.is_empty() {
            return Err(nothing_for(distro.name()));
        }
        pairs.extend(suited.into_iter().map(|cut| (cut, Some(distro))));
    }
    if asked.is_empty() {
        pairs.extend(cuts.iter().map(|cut| (cut, cut.distro.as_ref().and_then(|name| name.parse().ok()))));
    }
    if pairs.is_empty() { Err(nothing_for("these formats")) } else { Ok(pairs) }
}

/// Of each format that it can install, its own cut, or else the one for any distribution.
fn suited_to(distro: Distro, cuts: &[Cut]) -> Vec<&Cut> {
    let tag = distro.release_tag.trim_start_matches(['.', '~']);
    let is_own =
        |cut: &Cut| cut.distro.as_deref().is_some_and(|name| name == distro.name() || name.ends_with(tag));
    let has_own = |format| cuts.iter().any(|cut| cut.format == format && is_own(cut));
    let installable = cuts.iter().filter(|cut| !cut.format.is_native() || cut.format == distro.format);
    installable.filter(|cut| is_own(cut) || cut.distro.is_none() && !has_own(cut.format)).collect()
}

fn nothing_for(what: &str) -> anyhow::Error {
    let none = Diagnostic::new(codes::NO_PACKAGES, format!("no package is for {what}"));
    Refusal::usage(none.help("leave it out of --distro or --format"))
}
