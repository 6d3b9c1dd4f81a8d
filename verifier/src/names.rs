//! What the name of a dependency stands for: a library, a part of ROCm, or a package of Debian.
//!
//! Several Debian packages that would each do are written `a|b`, as apt.sh takes them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use components::deps::Config;
use components::tables::LIBRARIES;
use formats::model::Format;
use planner::debian_packages_of_library;
use regex::regex;

use super::packages::this_machine;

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

/// The library in an RPM capability such as `libdw.so.1(ELFUTILS_0.186)(64bit)`.
pub fn soname_of(capability: &str) -> Option<&str> {
    let name = capability.split('(').next()?;
    (name.ends_with(".so") || name.contains(".so.")).then_some(name)
}

/// Whether a package name, a soname or an RPM capability is part of ROCm.
pub fn is_rocm(name: &str) -> bool {
    match soname_of(name) {
        Some(soname) => LIBRARIES.rocm_package(soname).is_some(),
        None if name.starts_with("amdrocm-") => true,
        // The versioned packages end in ROCm's version.
        None => LIBRARIES.is_rocm_package(&regex!(r"\d+(\.\d+)+$").replace(name, "")),
    }
}

pub fn rocm_package(soname: &str, format: Format) -> Option<String> {
    let package = LIBRARIES.rocm_package(soname)?;
    Some(package.rpm.as_ref().filter(|_| format == Format::Rpm).unwrap_or(&package.deb).clone())
}

/// The Debian packages that may hold a system library, as `pack` would find them on this machine.
fn debs_of_library(soname: &str) -> Option<String> {
    // A search of dpkg's database is slow, and every job asks again.
    static FOUND: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
    let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    let look_up = || debian_packages_of_library(soname, this_machine()).join("|");
    Some(found.entry(soname.to_owned()).or_insert_with(look_up).clone()).filter(|choices| !choices.is_empty())
}

/// The Debian packages that could stand for an RPM capability.
pub fn debs_of_capability(capability: &str) -> Option<String> {
    if is_rocm(capability) {
        None
    } else if let Some(soname) = soname_of(capability) {
        debs_of_library(soname)
    } else if let Some(package) = development_package(capability) {
        Some(package)
    } else if let Some((_, choices)) = DEBIAN_NAMES.iter().find(|(name, _)| *name == capability) {
        Some((*choices).to_owned())
    } else if capability.starts_with("perl(") {
        Some("perl".to_owned())
    } else if let Some((_, program)) = capability.rsplit_once('/') {
        (!ESSENTIAL.contains(&program)).then(|| program.to_owned())
    } else if let Some(library) = capability.strip_suffix("-devel").or_else(|| pkg_config_module(capability))
    {
        Some(format!("{library}-dev|lib{library}-dev|{library}1g-dev").to_lowercase())
    } else {
        (!capability.contains('(')).then(|| capability.to_lowercase())
    }
}

/// Debian's name for a development package of the table, given as `NAME-devel` or `pkgconfig(NAME)`.
fn development_package(capability: &str) -> Option<String> {
    let package = match pkg_config_module(capability) {
        Some(module) => LIBRARIES.development(&Config::PkgConfig(module.to_owned())),
        None => LIBRARIES.development.iter().find(|package| package.rpm.as_deref() == Some(capability)),
    };
    Some(package?.deb.as_ref()?.replace(' ', ""))
}

fn pkg_config_module(capability: &str) -> Option<&str> {
    capability.strip_prefix("pkgconfig(")?.strip_suffix(')')
}
