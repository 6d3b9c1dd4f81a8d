//! Finds the packages for what the release needs from outside: the base, the system's libraries and development
//! files, and interpreters.
//!
//! A name is looked up in the manifest's `[libraries]`, the embedded table, and last the host's dpkg database.
//! It is never guessed.

mod base;
pub mod bundled;
pub mod compatibility;
mod configs;
mod interpreters;
mod libraries;
pub mod python;
mod therock;

use std::collections::BTreeMap;
use std::fmt::Display;

use anyhow::Result;
use components::deps::{LibraryNeed, Needs};
use components::split::{Layout, PackageId};
use formats::model::{Format, Relation};
use rocpack_core::{Detail, Diagnostic, TreePath, codes};

use super::base::Bases;
use crate::gather::host::HostPackages;
use crate::{PackageSet, Settings};
use libraries::HostDepends;

const DEB: PackageSet = PackageSet::of(Format::Deb);

pub struct External<'a> {
    settings: &'a Settings,
    bases: &'a Bases,
    host: &'a HostPackages,
    layout: &'a Layout,
    needs: &'a [Needs],
    /// The Debian packages that only the host knows, by their key in `[libraries]`.
    from_host: BTreeMap<String, String>,
    /// What dpkg-shlibdeps would give, by soname and package.
    host_depends: BTreeMap<(&'a str, PackageId), HostDepends>,
}

impl<'a> External<'a> {
    pub fn look_up(
        layout: &'a Layout,
        needs: &'a [Needs],
        bases: &'a Bases,
        host: &'a HostPackages,
        settings: &'a Settings,
        findings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let (from_host, host_depends) = Default::default();
        let mut external = Self { settings, bases, host, layout, needs, from_host, host_depends };
        findings.extend(external.look_up_libraries());
        external.look_up_minimums()?;
        findings.extend(external.look_up_configs());
        findings.extend(external.look_up_interpreters());
        let lines = external.from_host.iter().map(|(key, package)| {
            format!("{key:?} = {:?}", external.strictest_from_host(key).unwrap_or(package.clone()))
        });
        findings.extend(codes::LIBRARY_FROM_HOST.finding(lines));
        findings.extend(external.judge_base());
        Ok(external)
    }

    /// A line of a finding for each of the files that need `name`.
    fn needed_by<'u>(
        &self,
        users: impl IntoIterator<Item = &'u TreePath>,
        name: impl Display,
    ) -> Vec<Detail> {
        users.into_iter().map(|user| Detail::needs(self.layout.show(user), &name)).collect()
    }

    fn is_listed(&self, name: &str) -> bool {
        self.settings.libraries.contains_key(name)
    }

    /// A package's dependencies on what lies outside the release. The base's packages have no suffix yet.
    pub fn depends(&self, package: PackageId, set: PackageSet) -> Vec<Relation> {
        [
            self.on_base(package, set),
            self.on_system_libraries(package, set),
            self.on_system_configs(package, set),
            self.on_interpreters(package, set),
            self.on_python(package, set),
        ]
        .concat()
    }

    /// For each soname, config and interpreter that `needs` asks of the system, the Debian packages of which any
    /// one holds it. Verification installs these for an RPM or an archive.
    pub fn debian_packages(&self, needs: &Needs) -> BTreeMap<String, Vec<String>> {
        let names = |relation: Relation| relation.0.into_iter().map(|target| target.name).collect();
        let libraries = needs.system_libraries.keys().filter_map(|soname| {
            let packages =
                match self.settings.libraries.get(soname).filter(|listed| listed.choice(DEB).is_some()) {
                    Some(listed) => names(listed.for_any_distro(DEB)?),
                    None => self.unlisted_debian_packages(soname)?,
                };
            Some((soname.clone(), packages))
        });
        let configs = needs.system_configs.keys().filter_map(|config| {
            let capability = self.on_system_config(config, PackageSet::of(Format::Rpm));
            let key = capability.map_or(config.to_string(), |relation| relation.0[0].name.clone());
            Some((key, names(self.on_system_config(config, DEB)?)))
        });
        let versioned = needs.python.choices().flat_map(|choice| choice.versions.values());
        let programs =
            needs.interpreters.keys().chain(versioned.filter_map(|used| used.interpreter.as_ref()));
        let interpreters = programs.filter_map(|program| {
            let capability = self.on_interpreter(program, PackageSet::of(Format::Rpm))?.0.swap_remove(0).name;
            Some((capability, names(self.on_interpreter(program, DEB)?)))
        });
        libraries.chain(configs).chain(interpreters).collect()
    }
}

/// RPM's names for a needed library.
fn capabilities(soname: &str, need: &LibraryNeed, needs: &Needs, with_versions: bool) -> Vec<Relation> {
    // glibc does not provide its private interface to other packages.
    let versions = need.versions.keys().filter(|version| with_versions && *version != "GLIBC_PRIVATE");
    Relation::sonames(soname, versions, needs.machine.is_some_and(|machine| machine.is_64_bit)).collect()
}
