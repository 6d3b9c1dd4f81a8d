//! Which packages are verified in which systems.

use anyhow::Result;
use formats::distro::Distro;
use itertools::Itertools;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes};
use sandbox::SystemSource;

use super::Options;
use super::packages::DistroBuild;
use super::report::{Obstacle, Skip};
use super::roots::Repo;
use super::targets::{NoTarget, Target, Targets};

/// A root or an image that the user has given, for one distribution or for any.
#[derive(Clone, Debug)]
pub struct GivenRoot {
    pub distro: Option<Distro>,
    pub source: SystemSource,
}

/// One build in one system.
pub struct Assignment<'a> {
    pub build: DistroBuild,
    pub distro: Option<Distro>,
    pub target: Result<Target<'a>, NoTarget>,
    /// What a published repository has supplied for the build.
    pub dependencies: Option<Repo>,
}

impl Options {
    /// The distributions that `--distro` names or that a root was given for.
    pub(crate) fn named_distros(&self) -> Vec<Distro> {
        let of_roots = self.roots.iter().filter_map(|root| root.distro);
        self.distros.iter().copied().chain(of_roots).unique_by(|distro| distro.name()).collect()
    }

    /// Whether a root for any distribution is wanted by none of those that are named, and so is one more system.
    pub(crate) fn has_spare_root(&self) -> bool {
        let has_root = |distro| self.roots.iter().any(|root| root.distro == distro);
        has_root(None) && self.named_distros().into_iter().all(|distro| has_root(Some(distro)))
    }
}

pub fn assign<'a>(
    builds: &[DistroBuild],
    options: &Options,
    targets: &mut Targets<'a>,
) -> Result<Vec<Assignment<'a>>> {
    // A root for one distribution does not keep the builds for others from being verified.
    let are_specific = options.distros.is_empty() && builds.iter().any(|build| build.distro.is_some());
    let asked = if are_specific { vec![] } else { options.named_distros() };
    let mut pairs = pair(builds, &asked)?;
    if !asked.is_empty() && options.has_spare_root() {
        pairs.extend(builds.iter().filter(|build| build.distro.is_none()).map(|build| (build, None)));
    }
    let mut assignments = Vec::new();
    for (build, distro) in pairs {
        let targets = match targets.for_distro(distro)? {
            Ok(targets) => able_to_install(build, targets),
            Err(missing) => vec![Err(missing)],
        };
        let assign = |target| Assignment { build: build.clone(), distro, target, dependencies: None };
        assignments.extend(targets.into_iter().map(assign));
    }
    Ok(assignments)
}

/// Those of `targets` that take the build's format. RPMs go to a stand-in only if none is RPM-based.
fn able_to_install<'a>(build: &DistroBuild, targets: Vec<Target<'a>>) -> Vec<Result<Target<'a>, NoTarget>> {
    let is_native = |target: &Target| target.system.native_format() == Some(build.format);
    let has_native = targets.iter().any(is_native);
    let able = targets
        .iter()
        .filter(|target| if has_native { is_native(target) } else { target.takes(build.format) });
    let able = able.cloned().map(Ok).collect_vec();
    if !able.is_empty() {
        return able;
    }
    let systems = targets.iter().map(|target| &target.system.name).join(" or ");
    let skip = Skip::because(Obstacle::OtherSystem, format!("{systems} cannot install this format"));
    vec![Err(NoTarget { engine: targets[0].sandbox.kind, skip })]
}

/// Pairs builds with the distributions that were asked for. With none, each build goes to its own.
fn pair<'b>(builds: &'b [DistroBuild], asked: &[Distro]) -> Result<Vec<(&'b DistroBuild, Option<Distro>)>> {
    let mut pairs = Vec::new();
    for &distro in asked {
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
