//! Whether finished packages declare what their files need.

use std::collections::BTreeSet;

use components::deps::Needs;
use components::split::{Layout, PackageId};
use components::tables::LIBRARIES;
use formats::model::{Format, PackageGraph};
use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, codes};
use rpath_fixer::Machine;

use super::InstallSet;

pub fn findings(set: &InstallSet, layout: &Layout, all_needs: &[Needs]) -> Vec<Diagnostic> {
    let relations = PackageGraph::new(set.packages.iter().map(|package| &package.metadata));
    let (mut unresolved, mut packages, mut libraries) = (vec![], vec![], vec![]);
    for (package, needs) in all_needs.iter().enumerate() {
        let name = layout.name(package);
        let closure = Closure::of(package, set, &relations);
        let may_have_any = set.format == Format::Deb && closure.has_unseen_library(set, all_needs);
        if set.format.is_native() {
            let missing = needs.packages.difference(&closure.packages);
            packages.extend(
                missing.map(|other| Detail::from(format!("{name} needs {}", layout.name(*other))).name(name)),
            );
        }
        let is_met =
            |soname: &str| closure.has(soname, needs.machine) || needs.python.has_alternative_to(soname);
        for (soname, need) in needs.system_libraries.iter().filter(|(soname, _)| !is_met(soname)) {
            let hits =
                need.users.iter().map(|user| layout.show(user)).map(|user| {
                    Detail::from(format!("{name}: {user} needs {soname}")).path(user).name(soname)
                });
            let is_system = needs.machine.is_some_and(|machine| crate::is_system_library(soname, machine));
            if !is_system && LIBRARIES.rocm_package(soname).is_none() {
                unresolved.extend(hits.filter(|_| !may_have_any));
            } else if set.format.is_native() {
                libraries.extend(hits);
            }
        }
    }
    let findings = [
        (codes::UNRESOLVED_LIBRARY, unresolved),
        (codes::UNDECLARED_PACKAGE, packages),
        (codes::UNDECLARED_LIBRARY, libraries),
    ];
    findings.into_iter().filter_map(|(check, hits)| check.finding(hits)).collect()
}

/// What installing one package brings, as far as the set shows.
struct Closure<'a> {
    packages: BTreeSet<PackageId>,
    /// Everything that those packages depend on.
    names: BTreeSet<&'a str>,
}

impl<'a> Closure<'a> {
    fn of(package: PackageId, set: &'a InstallSet, relations: &PackageGraph) -> Self {
        let packages: BTreeSet<_> = relations.closure([package]).into_iter().collect();
        let needs = packages.iter().flat_map(|id| set.packages[*id].metadata.needs());
        let names = needs.flat_map(|need| &need.0).map(|target| target.name.as_str()).collect();
        Self { packages, names }
    }

    /// Whether it depends on a library package of which nothing is known here, and which so may hold any soname.
    fn has_unseen_library(&self, set: &InstallSet, needs: &[Needs]) -> bool {
        let holders = self.packages.iter().flat_map(|id| {
            let sonames = needs[*id].system_libraries.keys().cartesian_product(needs[*id].machine);
            sonames.flat_map(|(soname, machine)| crate::debian_packages_of_library(soname, machine))
        });
        let seen =
            holders.chain(set.packages.iter().map(|package| package.metadata.name.clone())).collect_vec();
        self.names
            .iter()
            .any(|name| name.starts_with("lib") && !seen.iter().any(|it| is_version_of(name, it)))
    }

    /// Whether a dependency asks for `soname`, or for a package that holds it.
    fn has(&self, soname: &str, machine: Option<Machine>) -> bool {
        let of_rocm =
            LIBRARIES.rocm_package(soname).into_iter().flat_map(|it| it.rpm.iter().chain([&it.deb]));
        // Debian names a library's package after it, and an RPM requires the soname itself.
        let stem = soname.split(".so").next().unwrap_or(soname);
        let is_named = |holder: &str| self.names.iter().any(|name| is_version_of(name, holder));
        is_named(stem)
            || of_rocm.into_iter().any(|holder| is_named(holder))
            || machine.is_some_and(|machine| {
                crate::debian_packages_of_library(soname, machine).iter().any(|holder| is_named(holder))
            })
    }
}

/// Whether `name` is `stem` or `stem` with a version: `libhsa-runtime64-1`, `hsa-rocr7.1.0`, `libz.so.1()(64bit)`.
fn is_version_of(name: &str, stem: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    plain(name).strip_prefix(&plain(stem)).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_known_by_its_name_less_the_version() {
        assert!(is_version_of("libhsa-runtime64-1", "libhsa-runtime64"));
        assert!(is_version_of("libamd-comgr2", "libamd_comgr"));
        assert!(is_version_of("libllvm15", "libLLVM-15"));
        assert!(is_version_of("libz.so.1()(64bit)", "libz"));
        assert!(!is_version_of("libcurl4", "libc"));
        assert!(!is_version_of("hsa-rocr-dev", "hsa-rocr"));
    }
}
