//! What the embedded table of libraries says of a name.

use itertools::Itertools;

use super::roots::soname_of;
use crate::model::Format;
use crate::plan::tables::LIBRARIES;

/// Whether a package name, a soname or an RPM capability is part of ROCm.
pub fn is_rocm(name: &str) -> bool {
    soname_of(name).map_or_else(|| LIBRARIES.is_rocm_package(name), |it| LIBRARIES.rocm_package(it).is_some())
}

/// The Debian packages that may hold a system library, as `a|b`.
pub fn debian_choices(soname: &str) -> Option<String> {
    let library = LIBRARIES.system(soname)?;
    Some(library.time64.iter().map(String::as_str).chain(library.deb.split('|')).map(str::trim).join("|"))
}

pub fn rocm_package(soname: &str, format: Format) -> Option<String> {
    let package = LIBRARIES.rocm_package(soname)?;
    Some(package.rpm.as_ref().filter(|_| format == Format::Rpm).unwrap_or(&package.deb).clone())
}
