//! Finds the packages for what the release needs from outside: the base, system libraries and interpreters.
//!
//! A soname is looked up in the manifest's `[libraries]`, the embedded table, and last the host's dpkg
//! database. A name is never guessed.

use std::collections::BTreeMap;

use components::checks::Check;
use components::deps::{BasePackage, LibraryNeed, Needs, SystemLibrary};
use components::split::Layout;
use components::{Diagnostic, Severity, TreePath};
use itertools::Itertools;
use rpath_fixer::is_library_folder;

use super::base::Bases;
use super::tables::LIBRARIES;
use super::{Flavor, Settings, host};
use crate::model::{Comparison, Format, Relation};

const FROM_HOST: Check = Check {
    code: "library-from-host",
    severity: Severity::Note,
    cause: "package names were taken from this machine's dpkg database",
    fix: "to get the same packages on any machine, add these lines to [libraries] in the manifest",
};

const BASE_UNPACKAGED: Check = Check {
    code: "base-unpackaged",
    severity: Severity::Note,
    cause: "no dependency names these libraries, since their base is not made of packages",
    fix: "install the base first",
};

const BASE_UNKNOWN: Check = Check {
    code: "base-library-unknown",
    severity: Severity::Warning,
    cause: "no dependency names these libraries of the base, since their packages are unknown",
    fix: "name each under [libraries] in the manifest: \"libx.so.1\" = \"PACKAGE\"",
};

const INTERPRETER_UNKNOWN: Check = Check {
    code: "interpreter-unknown",
    severity: Severity::Warning,
    cause: "no dependency names these interpreters, since their packages are unknown",
    fix: "name each under [libraries] in the manifest: \"lua\" = { deb = \"lua5.4\", rpm = \"lua\" }",
};

pub struct External<'a> {
    settings: &'a Settings,
    bases: &'a Bases,
    /// Debian packages by soname, for those that only the host knows.
    from_host: BTreeMap<String, String>,
}

impl<'a> External<'a> {
    pub fn look_up(
        layout: &Layout,
        needs: &[Needs],
        bases: &'a Bases,
        settings: &'a Settings,
        findings: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut external = Self { settings, bases, from_host: BTreeMap::new() };
        findings.extend(external.look_up_system(layout, needs));
        findings.extend(external.judge_base(layout, needs));
        findings.extend(external.judge_interpreters(layout, needs));
        external
    }

    fn is_listed(&self, name: &str) -> bool {
        self.settings.libraries.contains_key(name)
    }

    fn look_up_system(&mut self, layout: &Layout, needs: &[Needs]) -> Vec<Diagnostic> {
        let wanted = needs
            .iter()
            .flat_map(|needs| needs.system_libraries.iter().zip(needs.machine.into_iter().cycle()));
        let unknown =
            wanted.filter(|((soname, _), _)| !self.is_listed(soname) && LIBRARIES.system(soname).is_none());
        let mut unresolved = Vec::new();
        for ((soname, need), machine) in unknown.unique_by(|((soname, _), _)| *soname).collect_vec() {
            let run_path = layout.tree.get(need.user.as_str()).and_then(|user| user.elf()?.run_path.as_ref());
            match host::package_with(soname, machine, run_path.map_or(&[], |run_path| &run_path.entries)) {
                Some(package) => drop(self.from_host.insert(soname.clone(), package)),
                None => unresolved.push((soname.as_str(), layout.show(&need.user))),
            }
        }
        let lines = self.from_host.iter().map(|(soname, package)| format!("{soname:?} = {package:?}"));
        unresolved_finding(&unresolved).into_iter().chain(FROM_HOST.finding(lines.collect())).collect()
    }

    fn judge_base(&self, layout: &Layout, needs: &[Needs]) -> Vec<Diagnostic> {
        let (mut unpackaged, mut unknown) = (vec![], vec![]);
        let libraries = needs.iter().flat_map(|needs| &needs.base_libraries).unique_by(|(soname, _)| *soname);
        for (soname, (path, need)) in libraries.filter(|(soname, _)| !self.is_listed(soname)) {
            let line = format!("{}: needs {soname}", layout.show(&need.user));
            if !self.bases.is_packaged(path) {
                unpackaged.push(line);
            } else if LIBRARIES.rocm_package(soname).is_none() {
                unknown.push(line);
            }
        }
        BASE_UNKNOWN.finding(unknown).into_iter().chain(BASE_UNPACKAGED.finding(unpackaged)).collect()
    }

    fn judge_interpreters(&self, layout: &Layout, needs: &[Needs]) -> Option<Diagnostic> {
        let interpreters =
            needs.iter().flat_map(|needs| &needs.interpreters).unique_by(|(program, _)| *program);
        let unknown = interpreters
            .filter(|(program, _)| !self.is_listed(program) && LIBRARIES.interpreter(program).is_none());
        INTERPRETER_UNKNOWN.finding(
            unknown.map(|(program, script)| format!("{}: needs {program}", layout.show(script))).collect(),
        )
    }

    /// A package's dependencies on what lies outside the release.
    pub fn depends(&self, needs: &Needs, flavor: Flavor) -> Vec<Relation> {
        let is_64_bit = needs.machine.is_some_and(|machine| machine.is_64_bit);
        let configs = needs.base_configs.iter().filter(|(_, path)| self.bases.is_packaged(path));
        let mut depends = Vec::new();
        for (soname, (path, need)) in &needs.base_libraries {
            let wanted = Wanted { soname, need, is_64_bit, flavor };
            depends.extend(self.on_base_library(&wanted, path));
        }
        depends.extend(
            configs.filter_map(|(name, _)| Some(self.on_base_package(LIBRARIES.rocm_config(name)?, flavor))),
        );
        for (soname, need) in &needs.system_libraries {
            depends.extend(self.on_system_library(&Wanted { soname, need, is_64_bit, flavor }));
        }
        depends.extend(needs.interpreters.keys().filter_map(|program| self.on_interpreter(program, flavor)));
        depends
    }

    fn on_base_package(&self, package: &BasePackage, flavor: Flavor) -> Relation {
        let name = package.rpm.as_ref().filter(|_| flavor.format == Format::Rpm).unwrap_or(&package.deb);
        Relation::on(format!("{name}{}", &*self.settings.base_suffix))
    }

    fn on_base_library(&self, wanted: &Wanted, path: &TreePath) -> Vec<Relation> {
        if let Some(listed) = self.settings.libraries.get(wanted.soname) {
            return listed.for_any_distro(wanted.flavor).into_iter().collect();
        }
        let Some(package) = LIBRARIES.rocm_package(wanted.soname).filter(|_| self.bases.is_packaged(path))
        else {
            return vec![];
        };
        // Only a public library's soname is provided.
        let is_public = path.parent().is_some_and(|folder| {
            folder.below(self.bases.prefix.below_root()).is_some_and(is_library_folder)
        });
        let soname = (wanted.flavor.format == Format::Rpm && is_public).then(|| wanted.capabilities(true));
        [self.on_base_package(package, wanted.flavor)]
            .into_iter()
            .chain(soname.into_iter().flatten())
            .collect()
    }

    fn on_system_library(&self, wanted: &Wanted) -> Vec<Relation> {
        let Wanted { soname, flavor, .. } = *wanted;
        let (listed, known) = (self.settings.libraries.get(soname), LIBRARIES.system(soname));
        let chosen = listed.and_then(|listed| listed.for_any_distro(flavor));
        if listed.is_some_and(|listed| listed.choice(flavor) == Some(None)) {
            vec![]
        } else if flavor.format == Format::Deb {
            let from_host = || self.from_host.get(soname).map(Relation::on);
            chosen.or_else(|| Some(wanted.debian_package(known?))).or_else(from_host).into_iter().collect()
        } else {
            // A name given for all formats is a Debian name, unless it is one of ROCm's, which both share.
            let is_shared =
                |relation: &Relation| relation.0.iter().all(|target| LIBRARIES.is_rocm_package(&target.name));
            let is_for_rpm = listed.is_some_and(|listed| listed.specific_choice(flavor).is_some());
            let named = chosen.filter(|relation| is_for_rpm || is_shared(relation));
            named.map_or_else(
                || wanted.capabilities(!known.is_some_and(|library| library.debian_versions)),
                |relation| vec![relation],
            )
        }
    }

    fn on_interpreter(&self, program: &str, flavor: Flavor) -> Option<Relation> {
        if let Some(listed) = self.settings.libraries.get(program) {
            return listed.for_any_distro(flavor);
        }
        let interpreter = LIBRARIES.interpreter(program)?;
        let names = if flavor.format == Format::Deb { interpreter.deb? } else { interpreter.rpm };
        Some(Relation::any(names.split(" | ").map(Relation::on)))
    }
}

fn unresolved_finding(unresolved: &[(&str, String)]) -> Option<Diagnostic> {
    let line = |soname: &str| {
        format!(
            "{soname:?} = {:?}",
            LIBRARIES.rocm_package(soname).map_or("DEBIAN-PACKAGE", |package| &package.deb)
        )
    };
    let (first, _) = unresolved.first()?;
    let finding = Diagnostic::error(
        "unresolved-library",
        "needed libraries are in no package, base or known system package",
    );
    Some(finding.details(unresolved.iter().map(|(soname, user)| format!("{user}: needs {soname}"))).help(format!(
        "ship each, give the ROCm that has it with --base, or name its package in the manifest:\n[libraries]\n{}",
        line(first)
    )))
}

/// A library that a package needs.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    soname: &'a str,
    need: &'a LibraryNeed,
    is_64_bit: bool,
    flavor: Flavor,
}

impl Wanted<'_> {
    fn debian_package(&self, library: &SystemLibrary) -> Relation {
        let names = match (self.flavor.distro, &library.time64) {
            (Some(distro), Some(renamed)) if distro.time64_names => vec![renamed.as_str()],
            (None, Some(renamed)) => vec![library.deb.as_str(), renamed],
            _ => library.deb.split(" | ").collect(),
        };
        let minimum = library.minimum(self.need.versions.keys().map(String::as_str));
        Relation::any(names.into_iter().map(|name| match minimum {
            Some(version) => Relation::bounded(name, Comparison::AtLeast, version),
            None => Relation::on(name),
        }))
    }

    fn capabilities(&self, with_versions: bool) -> Vec<Relation> {
        // glibc does not provide its private interface to other packages.
        let versions =
            self.need.versions.keys().filter(|version| with_versions && *version != "GLIBC_PRIVATE");
        Relation::sonames(self.soname, versions, self.is_64_bit).collect()
    }
}
