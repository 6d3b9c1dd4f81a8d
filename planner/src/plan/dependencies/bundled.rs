//! Copies of the system's libraries in the prefix's `lib`. They serve the release, and must not serve the system.

use components::deps::Needs;
use components::split::PackageId;
use components::tables::LIBRARIES;
use rocpack_core::{Detail, Diagnostic, codes};

use crate::gather::host::HostPackages;
use crate::plan::release::Release;

/// Takes the bundled copies out of what each package provides. In a prefix such as `/usr` all is the system's.
pub fn withdraw(release: &Release, host: &HostPackages, needs: &mut [Needs]) -> Option<Diagnostic> {
    if release.prefix().is_shared() {
        return None;
    }
    let mut bundled = Vec::new();
    for (package, Needs { provides, machine, .. }) in needs.iter_mut().enumerate() {
        let is_on_host = |soname: &str| {
            machine.is_some_and(|machine| host.bundled.contains(&(soname.to_owned(), machine)))
        };
        let is_bundled = |soname: &str| {
            let is_systems = LIBRARIES.system(soname).is_some() || is_on_host(soname);
            is_systems && !is_own(soname, release, package)
        };
        let copies = provides.extract_if(.., |soname, _| is_bundled(soname));
        bundled.extend(copies.map(|(soname, _)| {
            Detail::from(format!("{}: {soname}", release.layout.name(package))).name(soname)
        }));
    }
    // The loader is given the whole folder, whichever package asks.
    let is_searched = release.written().flat_map(|package| release.specs(package)).any(|spec| spec.ldconfig);
    codes::SHADOWS_SYSTEM_LIBRARY.finding(bundled).filter(|_| is_searched)
}

/// A distribution may also package ROCm's libraries, or this very project's.
pub fn is_own(soname: &str, release: &Release, package: PackageId) -> bool {
    let letters = |name: &str| {
        name.strip_prefix("lib")
            .unwrap_or(name)
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphabetic(), "")
    };
    let library = letters(soname.split(".so").next().unwrap_or(soname));
    let project = letters(&release.project_of(package).spec.name);
    let is_named_alike = library == project
        || (library.len().min(project.len()) > 2
            && (library.starts_with(&project) || project.starts_with(&library)));
    is_named_alike || LIBRARIES.rocm_package(soname).is_some()
}
