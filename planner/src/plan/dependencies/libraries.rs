//! Dependencies on the system's libraries.

use std::collections::HashMap;

use anyhow::{Context, Result};
use components::deps::{LibraryNeed, Needs, SystemLibrary, imported_symbols};
use components::split::PackageId;
use components::tables::LIBRARIES;
use formats::distro::Distro;
use formats::model::{Comparison, Format, Relation};
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::{Detail, Diagnostic, PythonVersion, codes};

use super::{External, capabilities};
use crate::gather::host::Imports;
use crate::{Architecture, PackageSet, Settings};

/// What the host's package of a library asks of one package that uses it.
pub(super) struct HostDepends {
    relations: Vec<Relation>,
    /// Whether a symbol that the package uses has raised them above what every user gets.
    is_raised: bool,
}

impl HostDepends {
    fn minimum_of(&self, names: &[String]) -> Option<&str> {
        let targets = self.relations.iter().flat_map(|relation| &relation.0);
        let bounds =
            targets.filter(|target| names.contains(&target.name)).filter_map(|target| target.bound.as_ref());
        newest(
            bounds
                .filter(|bound| bound.comparison == Comparison::AtLeast)
                .map(|bound| bound.version.as_str()),
        )
    }
}

fn newest<'a>(versions: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    versions.into_iter().max_by(|a, b| Format::Deb.compare_versions(a, b))
}

impl<'a> External<'a> {
    /// Each soname that the manifest says nothing of, with the package that needs it.
    fn unlisted_libraries(&self) -> Vec<(&'a str, PackageId, &'a LibraryNeed)> {
        let all = self.needs.iter().enumerate().flat_map(|(package, needs)| {
            needs.system_libraries.iter().map(move |(soname, need)| (soname.as_str(), package, need))
        });
        all.filter(|(soname, ..)| !self.is_listed(soname)).collect()
    }

    pub(super) fn unlisted_debian_packages(&self, soname: &str) -> Option<Vec<String>> {
        LIBRARIES.debian_packages(soname).or_else(|| Some(vec![self.from_host.get(soname)?.clone()]))
    }

    pub(super) fn look_up_libraries(&mut self) -> Option<Diagnostic> {
        let wanted = self.unlisted_libraries().into_iter().unique_by(|(soname, ..)| *soname);
        let mut unresolved = Vec::new();
        for (soname, package, _) in wanted.filter(|(soname, ..)| LIBRARIES.debian_packages(soname).is_none())
        {
            let machine = self.needs[package].machine;
            match machine.and_then(|machine| self.host.libraries.get(&(soname.to_owned(), machine))) {
                Some(holder) => drop(self.from_host.insert(soname.to_owned(), holder.clone())),
                None if self.distros_have(soname) => {}
                None => {
                    let users = self
                        .needs
                        .iter()
                        .filter_map(|needs| needs.system_libraries.get(soname))
                        .flat_map(|need| &need.users);
                    unresolved.extend(users.map(|user| (soname, self.layout.show(user))));
                }
            }
        }
        unresolved_finding(&unresolved, self.settings)
    }

    /// Whether the release is for chosen distributions, and the entry of each lists `soname`.
    fn distros_have(&self, soname: &str) -> bool {
        let has_it = |distro: &Distro| match distro.format {
            Format::Deb => distro.packages.contains_key(soname),
            _ => distro.has_library(soname),
        };
        !self.settings.distros.is_empty() && self.settings.distros.iter().all(has_it)
    }

    /// Works out what dpkg-shlibdeps would, for each library whose symbol versions do not tell the minimum.
    pub(super) fn look_up_minimums(&mut self) -> Result<()> {
        let wanted = self.unlisted_libraries().into_iter().filter_map(|(soname, package, need)| {
            let template = self.host.templates.get(&(soname.to_owned(), self.needs[package].machine?))?;
            Some((soname, package, need, template))
        });
        let wanted = wanted.collect_vec();

        let by_symbol = wanted.iter().filter(|(.., template)| template.lists_symbols());
        let users = by_symbol.flat_map(|(_, _, need, _)| &need.users).unique().collect_vec();
        let entries =
            users.into_par_iter().filter_map(|user| Some((user, self.layout.tree.get(user.as_str())?)));
        let files = entries.map(|(user, entry)| {
            let names =
                imported_symbols(entry).with_context(|| format!("cannot read {}", self.layout.show(user)))?;
            Ok((user, (entry.elf(), names)))
        });
        let files: HashMap<_, _> = files.collect::<Result<_>>()?;

        for (soname, package, need, template) in wanted {
            let imports = need.users.iter().filter_map(|user| {
                let (facts, names) = files.get(user)?;
                Some(Imports {
                    names,
                    versions: (*facts)?.version_needs.get(soname).map_or(&[], Vec::as_slice),
                })
            });
            let relations = template.depends(&imports.collect_vec());
            let is_raised = relations != template.depends(&[]);
            self.host_depends.insert((soname, package), HostDepends { relations, is_raised });
        }
        Ok(())
    }

    /// The host's package of `soname`, with the minimum that suits all of its users.
    pub(super) fn strictest_from_host(&self, soname: &str) -> Option<String> {
        let names = self.unlisted_debian_packages(soname)?;
        let users = self.host_depends.iter().filter(|((other, _), _)| *other == soname);
        let minimum = newest(users.filter_map(|(_, depends)| depends.minimum_of(&names)))?;
        Some(Relation::bounded(&names[0], Comparison::AtLeast, minimum).to_string())
    }

    /// The minimums that the host has given to libraries of the table, which knows no distribution's versions.
    pub fn host_minimums(&self) -> Vec<String> {
        let sonames = self.host_depends.keys().map(|(soname, _)| *soname).dedup();
        let known = sonames.filter(|soname| LIBRARIES.system(soname).is_some());
        known.filter_map(|soname| self.strictest_from_host(soname)).unique().collect()
    }

    /// What `[libraries]` says of `key`, if it says anything for this format.
    pub(super) fn listed_for(&self, key: &str, set: PackageSet) -> Option<Option<Relation>> {
        let listed = self.settings.libraries.get(key)?;
        if listed.choice(set) == Some(None) {
            return Some(None);
        }
        // A name given for all formats is a Debian name, unless it is one of ROCm's, which both share.
        let applies = |relation: &Relation| {
            set.format == Format::Deb
                || listed.specific_choice(set).is_some()
                || relation.0.iter().all(|target| LIBRARIES.is_rocm_package(&target.name))
        };
        listed.for_any_distro(set).filter(applies).map(Some)
    }

    /// All but libpython, of which one version may do for another.
    pub(super) fn on_system_libraries(&self, package: PackageId, set: PackageSet) -> Vec<Relation> {
        let sonames = self.needs[package].system_libraries.keys();
        let others = sonames.filter(|soname| PythonVersion::of_library(soname).is_none());
        others.flat_map(|soname| self.on_system_library(soname, package, set)).collect()
    }

    pub(super) fn on_system_library(
        &self,
        soname: &str,
        package: PackageId,
        set: PackageSet,
    ) -> Vec<Relation> {
        let (needs, known) = (&self.needs[package], LIBRARIES.system(soname));
        let need = &needs.system_libraries[soname];
        let of_host = self.host_depends.get(&(soname, package));
        let of_distro = set.distro.and_then(|distro| distro.packages.get(soname).cloned());
        if let Some(listed) = self.listed_for(soname, set) {
            Vec::from_iter(listed)
        } else if let Some(rocm) = LIBRARIES.rocm_package(soname)
            && rocm.provides_no_sonames
            && set.format == Format::Rpm
        {
            vec![Relation::on(rocm.rpm.as_ref().unwrap_or(&rocm.deb))]
        } else if set.format != Format::Deb {
            let own =
                capabilities(soname, need, needs, !known.is_some_and(|library| library.debian_versions));
            under_other_names(soname, own, needs, set)
        } else if let Some(library) = known {
            vec![on_known_library(library, of_distro, need, of_host, set)]
        } else if let Some(name) = of_distro.filter(|name| self.from_host.get(soname) != Some(name)) {
            vec![Relation::on(name)]
        } else if let Some(depends) = of_host.filter(|depends| !depends.relations.is_empty()) {
            depends.relations.clone()
        } else {
            let names = self.unlisted_debian_packages(soname);
            Vec::from_iter(names.map(|names| Relation::any(names.into_iter().map(Relation::on))))
        }
    }
}

/// An RPM's requirements for a library that some distributions do not provide by its soname. `own` are the usual ones.
fn under_other_names(soname: &str, own: Vec<Relation>, needs: &Needs, set: PackageSet) -> Vec<Relation> {
    let architecture = needs.machine.and_then(Architecture::of).map_or("", |architecture| architecture.rpm);
    let other_name = |distro: Distro| {
        let name = distro.packages.get(soname).filter(|_| distro.format == Format::Rpm)?;
        Some(Relation::on(name.replace("{arch}", architecture)))
    };
    let choices = match set.distro {
        Some(distro) => Vec::from_iter(other_name(distro)),
        None => Distro::all().filter_map(other_name).collect(),
    };
    if choices.is_empty() {
        return own;
    }
    let usual = own.into_iter().next().filter(|_| set.distro.is_none());
    vec![Relation::any(usual.into_iter().chain(choices))]
}

fn on_known_library(
    library: &SystemLibrary,
    of_distro: Option<String>,
    need: &LibraryNeed,
    of_host: Option<&HostDepends>,
    set: PackageSet,
) -> Relation {
    let all_names = library.debian_packages();
    let names = match (set.distro, &library.time64) {
        _ if of_distro.is_some() => Vec::from_iter(of_distro),
        (Some(distro), Some(renamed)) if distro.time64_names => vec![renamed.clone()],
        (Some(_), Some(_)) => vec![library.deb.clone()],
        _ => all_names.clone(),
    };
    // The minimum that every user gets is often just the host's version, which an older distribution lacks.
    let of_host = of_host.filter(|depends| set.distro.is_none() || depends.is_raised);
    let of_table = library.minimum(need.versions.keys().map(String::as_str));
    let minimum =
        newest(of_table.into_iter().chain(of_host.and_then(|depends| depends.minimum_of(&all_names))));
    Relation::any(names.into_iter().map(|name| match minimum {
        Some(version) => Relation::bounded(name, Comparison::AtLeast, version),
        None => Relation::on(name),
    }))
}

fn unresolved_finding(unresolved: &[(&str, String)], settings: &Settings) -> Option<Diagnostic> {
    let rpm_only =
        settings.distros.first().filter(|_| settings.distros.iter().all(|it| it.format == Format::Rpm));
    let lines = |soname: &str| match (LIBRARIES.rocm_package(soname), rpm_only) {
        (Some(package), _) => format!("[libraries]\n{soname:?} = {:?}", package.deb),
        (None, Some(distro)) => format!("[[distro]]\nname = \"{distro}\"\nlibraries = [{soname:?}]"),
        (None, None) => format!("[libraries]\n{soname:?} = \"DEBIAN-PACKAGE\""),
    };
    let (first, _) = unresolved.first()?;
    let finding = Diagnostic::new(
        codes::UNRESOLVED_LIBRARY,
        "needed libraries are in no package, base or known system package",
    );
    Some(finding.details(unresolved.iter().map(|(soname, user)| Detail::needs(user, soname))).help(format!(
        "ship each, give the ROCm that has it with --base, or say in the manifest where users get it:\n{}",
        lines(first)
    )))
}
