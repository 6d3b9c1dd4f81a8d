//! Whether finished packages declare what their files need.

use std::collections::BTreeSet;

use components::deps::Needs;
use components::split::{Layout, PackageId};
use components::tables::LIBRARIES;
use formats::model::{Format, PackageSet};
use rocpack_core::{Detail, Diagnostic, codes};

use super::Set;

pub fn findings(set: &Set, layout: &Layout, needs: &[Needs]) -> Vec<Diagnostic> {
    let relations = PackageSet::new(set.packages.iter().map(|package| &package.metadata));
    let (mut unresolved, mut packages, mut libraries) = (vec![], vec![], vec![]);
    for (package, needs) in needs.iter().enumerate() {
        let name = layout.name(package);
        let closure = Closure::of(package, set, &relations);
        if set.format.is_native() {
            let missing = needs.packages.difference(&closure.packages);
            packages.extend(
                missing.map(|other| Detail::from(format!("{name} needs {}", layout.name(*other))).name(name)),
            );
        }
        let is_met =
            |soname: &str| closure.has(soname, set.format) || needs.python.has_alternative_to(soname);
        for (soname, need) in needs.system_libraries.iter().filter(|(soname, _)| !is_met(soname)) {
            let hits =
                need.users.iter().map(|user| layout.show(user)).map(|user| {
                    Detail::from(format!("{name}: {user} needs {soname}")).path(user).name(soname)
                });
            let is_system = needs.machine.is_some_and(|machine| crate::is_system_library(soname, machine));
            if !is_system && LIBRARIES.rocm_package(soname).is_none() {
                unresolved.extend(hits);
            } else if set.format == Format::Rpm
                || (set.format == Format::Deb && !debian_names(soname).is_empty())
            {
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
    fn of(package: PackageId, set: &'a Set, relations: &PackageSet) -> Self {
        let packages: BTreeSet<_> = relations.closure([package]).into_iter().collect();
        let needs = packages.iter().flat_map(|id| set.packages[*id].metadata.needs());
        let names = needs.flat_map(|need| &need.0).map(|target| target.name.as_str()).collect();
        Self { packages, names }
    }

    /// An RPM requires `libz.so.1()(64bit)`, and ROCm's versioned packages are named as `hsa-rocr7.1.0`.
    fn has(&self, soname: &str, format: Format) -> bool {
        let rocm_rpm =
            LIBRARIES.rocm_package(soname).map(|package| package.rpm.as_deref().unwrap_or(&package.deb));
        let wanted = match format {
            Format::Deb => debian_names(soname),
            _ => rocm_rpm.into_iter().chain([soname]).collect(),
        };
        wanted
            .into_iter()
            .any(|stem| self.names.range(stem..).next().is_some_and(|name| name.starts_with(stem)))
    }
}

/// The Debian packages that the table knows to hold `soname`.
fn debian_names(soname: &str) -> Vec<&'static str> {
    let system = LIBRARIES
        .system(soname)
        .into_iter()
        .flat_map(|library| [Some(&library.deb), library.time64.as_ref()]);
    let relations = system.flatten().chain(LIBRARIES.rocm_package(soname).map(|package| &package.deb));
    relations
        .flat_map(|relation| relation.split('|'))
        .filter_map(|target| target.split_whitespace().next())
        .collect()
}
