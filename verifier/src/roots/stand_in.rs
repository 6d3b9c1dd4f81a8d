//! RPM packages in a Debian root, for when no RPM-based root is available.
//!
//! The real rpm and dnf run there. What an RPM requires is installed from Debian where Debian has it, and
//! then `stand-in.sh` tells rpm just what the root holds.

use formats::distro::Distro;
use itertools::Itertools;
use sandbox::Step;

use crate::names::soname_of;
use crate::packages::Packages;

pub const TOOLS: [&str; 2] = ["rpm", "dnf"];
pub const PURPOSE: &str = "installing RPMs";

/// Makes the root present itself as `distro` to the packages' scripts.
pub fn impersonate(distro: Option<Distro>) -> Step {
    let (id, version) = distro.and_then(|distro| distro.name().rsplit_once('-')).unwrap_or(("rhel", "9"));
    Step::new(["impersonate", id, version])
}

pub fn requested_packages(closure: &Packages) -> Vec<String> {
    let needs = closure.outside_needs().into_iter();
    let choices =
        needs.map(|need| need.0.iter().filter_map(|target| closure.debs_of(&target.name)).join("|"));
    choices.filter(|choices| !choices.is_empty()).sorted().dedup().collect()
}

/// The arguments of `stand-in.sh`: the needs that it cannot see in the root, and that Debian names otherwise.
pub fn aliases(closure: &Packages) -> Vec<String> {
    let plain = closure.outside_names().filter(|name| {
        !name.contains('/')
            && !name.starts_with("python(")
            && !name.starts_with("pkgconfig(")
            && soname_of(name).is_none()
    });
    let alias = |name: &str| {
        let choices = closure.debs_of(name).filter(|choices| choices != name)?;
        Some(format!("{name}={choices}"))
    };
    plain.filter_map(alias).dedup().collect()
}
