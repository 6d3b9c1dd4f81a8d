//! RPM packages in a Debian root, for when no RPM-based root is to be had.
//!
//! The real rpm and dnf run there. What an RPM requires is installed from Debian where Debian has it, and
//! then `stand-in.sh` tells rpm just what the root holds.

use itertools::Itertools;

use super::needs::soname_of;
use crate::verify::known;
use crate::verify::packages::Set;

pub const TOOLS: [&str; 2] = ["rpm", "dnf"];

/// Common names that no rule turns into Debian's.
const DEBIAN_NAMES: [(&str, &str); 17] = [
    ("chkconfig", "dpkg"),
    ("elfutils-devel", "libdw-dev"),
    ("elfutils-libelf", "libelf1|libelf1t64"),
    ("elfutils-libelf-devel", "libelf-dev"),
    ("elfutils-libs", "libdw1|libdw1t64"),
    ("gcc-c++", "g++"),
    ("glibc", "libc6"),
    ("glibc-devel", "libc6-dev"),
    ("libatomic", "libatomic1"),
    ("libdrm", "libdrm2"),
    ("libgcc", "libgcc-s1"),
    ("libstdc++", "libstdc++6"),
    ("numactl-libs", "libnuma1"),
    ("python(abi)", "python3"),
    ("sqlite-devel", "libsqlite3-dev"),
    ("sqlite-libs", "libsqlite3-0"),
    ("zlib", "zlib1g"),
];
/// Programs of every root, whose packages have other names.
const ESSENTIAL: [&str; 5] = ["sh", "env", "ldconfig", "alternatives", "update-alternatives"];

/// The Debian packages that could stand for an RPM capability, as `a|b`.
pub fn debian_choices(capability: &str) -> Option<String> {
    if known::is_rocm(capability) {
        None
    } else if let Some(soname) = soname_of(capability) {
        known::debian_choices(soname)
    } else if let Some((_, choices)) = DEBIAN_NAMES.iter().find(|(name, _)| *name == capability) {
        Some((*choices).to_owned())
    } else if let Some((_, program)) = capability.rsplit_once('/') {
        (!ESSENTIAL.contains(&program)).then(|| program.to_owned())
    } else if let Some(library) = capability.strip_suffix("-devel") {
        Some(format!("{library}-dev|lib{library}-dev|{library}1g-dev").to_lowercase())
    } else {
        (!capability.contains('(')).then(|| capability.to_lowercase())
    }
}

pub fn wishes(closure: &Set) -> Vec<String> {
    let needs = closure.outside_needs().into_iter();
    let choices = needs.map(|need| need.0.iter().filter_map(|target| debian_choices(&target.name)).join("|"));
    choices.filter(|choices| !choices.is_empty()).sorted().dedup().collect()
}

/// The arguments of `stand-in.sh`: the package names among the needs that Debian spells otherwise.
pub fn aliases(closure: &Set) -> Vec<String> {
    let names = closure.outside_needs().into_iter().flat_map(|need| &need.0).map(|target| &target.name);
    let plain = names.filter(|name| !name.contains(['(', '/']) && soname_of(name).is_none());
    let alias = |name: &String| debian_choices(name).filter(|it| it != name).map(|it| format!("{name}={it}"));
    plain.filter_map(alias).dedup().collect()
}
