//! Judges whether a distribution can load the release's files, whatever format they come in.

use std::cmp::Reverse;

use components::deps::{LibraryNeed, Needs, SymbolVersion, SystemLibrary, version_numbers};
use components::split::Layout;
use components::tables::LIBRARIES;
use formats::distro::Distro;
use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, Severity, TreePath, codes};

use super::python;
use crate::Settings;
use crate::gather::host::HostPackages;

/// A library of the system that the release needs.
struct Use<'a> {
    soname: &'a str,
    /// Its row in the table of libraries.
    library: Option<&'static SystemLibrary>,
    need: &'a LibraryNeed,
}

fn uses(needs: &[Needs]) -> impl Iterator<Item = Use<'_>> {
    let system = needs.iter().flat_map(|needs| &needs.system_libraries);
    system.map(|(soname, need)| Use { soname, library: LIBRARIES.system(soname), need })
}

fn unlisted_uses<'a>(needs: &'a [Needs], settings: &Settings) -> impl Iterator<Item = Use<'a>> {
    uses(needs).filter(|used| !settings.libraries.contains_key(used.soname))
}

pub fn judge(layout: &Layout, needs: &[Needs], settings: &Settings) -> Vec<Diagnostic> {
    let forks = unlisted_uses(needs, settings).flat_map(|Use { soname, library, need }| {
        let foreign = need
            .versions
            .iter()
            .filter(move |(version, _)| library.is_some_and(|it| !it.may_define(version)));
        foreign.flat_map(move |(version, users)| about(users, format!("needs {version} of {soname}"), layout))
    });
    let mut findings = Vec::from_iter(codes::FORKED_LIBRARY.finding(forks));
    for &distro in settings.distros.iter().unique_by(|distro| distro.name()) {
        let finding = Diagnostic::new(codes::DISTRO_CANNOT_LOAD, format!("{distro} cannot load these files"))
            .details(obstacles(distro, layout, needs, settings))
            .help(format!(
                "build them on {distro} (the image {}), or leave it out of --distro",
                distro.image
            ));
        findings.extend(finding.if_any());
    }
    findings
}

fn obstacles(distro: Distro, layout: &Layout, needs: &[Needs], settings: &Settings) -> Vec<Detail> {
    let too_new = uses(needs).flat_map(|used| used.too_new_for(distro, layout));
    let missing = unlisted_uses(needs, settings).filter(|used| used.is_missing_from(distro));
    let missing = missing.flat_map(|used| {
        about(&used.need.users, format!("needs {}, which {distro} lacks", used.soname), layout)
    });
    let choices = needs.iter().flat_map(|needs| needs.python.choices());
    let pythons = choices.flat_map(|choice| python::obstacles(choice, distro, settings, layout));
    let stacks = needs.iter().filter(|_| refuses_executable_stack(distro)).flat_map(|needs| {
        let why = format!(
            "needs an executable stack, which `dlopen` refuses on {distro}; link it with -z noexecstack"
        );
        about(&needs.executable_stack, why, layout)
    });
    too_new.chain(missing).chain(pythons).chain(stacks).unique().collect()
}

fn refuses_executable_stack(distro: Distro) -> bool {
    let last_to_allow = SymbolVersion::parse("GLIBC_2.40");
    let mut glibc = distro.ceilings.get("libc.so.6").into_iter().flatten();
    glibc.any(|version| SymbolVersion::parse(version).is_newer_than(&last_to_allow))
}

fn about(files: &[TreePath], what: String, layout: &Layout) -> Vec<Detail> {
    files.iter().map(|file| Detail::about(layout.show(file), &what)).collect()
}

/// For a release that names no distribution: the symbol versions that neither a known one nor the build machine has.
pub fn unknown_versions(
    layout: &Layout,
    needs: &[Needs],
    host: &HostPackages,
    settings: &Settings,
) -> Option<Diagnostic> {
    let mut lines = Vec::new();
    for of_package in needs.iter().filter(|_| settings.distros.is_empty()) {
        for used in unlisted_uses(std::slice::from_ref(of_package), settings) {
            let copy = of_package
                .machine
                .and_then(|machine| host.files.get(&(used.soname.to_owned(), machine))?.elf());
            let on_host = copy.map_or(&[][..], |facts| &facts.version_definitions);
            for (version, users) in
                used.need.versions.iter().filter(|(version, _)| !on_host.contains(version))
            {
                // The dependency on a library that no table knows is on the build machine's package.
                let is_hosts = used.library.is_none() && !on_host.is_empty();
                if is_hosts || Distro::all().all(|distro| used.ceiling_below(version, &distro).is_some()) {
                    lines.extend(about(users, format!("needs {version} of {}", used.soname), layout));
                }
            }
        }
    }
    codes::FORKED_LIBRARY.finding(lines)
}

/// Tells which distributions can load the files, for a release that names none. `minimums` are those of its
/// dependencies that no table can judge.
pub fn suited_distros(
    layout: &Layout,
    needs: &[Needs],
    settings: &Settings,
    minimums: Vec<String>,
) -> Option<Diagnostic> {
    let needs_python = needs.iter().any(|needs| needs.python.choices().next().is_some());
    if !settings.distros.is_empty() || (uses(needs).next().is_none() && !needs_python) {
        return None;
    }
    let obstacles = |distro| obstacles(distro, layout, needs, settings);
    // A rebuild such as Rocky Linux goes without saying.
    let distros = || Distro::all().unique_by(|distro| (distro.format, distro.release_tag.clone()));
    let suited = distros().filter(|&distro| obstacles(distro).is_empty()).join(", ");
    if suited.is_empty() {
        let warning =
            Diagnostic::new(codes::SUITED_DISTROS, "no distribution that rocpack knows can load these files")
                .details(distros().map(obstacles).min_by_key(Vec::len).into_iter().flatten().take(1));
        return Some(warning.help("build them on the oldest distribution that they are for"));
    }
    let sonames = needs.iter().flat_map(|needs| needs.system_libraries.keys());
    let unknown = sonames.filter(|soname| LIBRARIES.debian_packages(soname).is_none()).unique().cloned();
    let unchecked = unknown.chain((!minimums.is_empty()).then(|| minimums.join(", ")));
    let note = Diagnostic::new(codes::SUITED_DISTROS, format!("the packages suit {suited}"))
        .severity(Severity::Note);
    Some(note.details(unchecked.map(|what| format!("unchecked: whether they have {what}"))))
}

impl Use<'_> {
    fn is_missing_from(&self, distro: Distro) -> bool {
        let mut lacking = self.library.iter().flat_map(|library| &library.missing_from);
        !distro.has_library(self.soname) && lacking.any(|name| distro.names().contains(name.as_str()))
    }

    /// The newest version of its series that `distro` has, if that is older than `version`.
    fn ceiling_below<'d>(&self, version: &String, distro: &'d Distro) -> Option<&'d String> {
        if distro.backported.get(self.soname).is_some_and(|backported| backported.contains(version)) {
            return None;
        }
        // The libraries of one package, such as libm and libc, share the first one's ceilings.
        let shared = || distro.ceilings.get(self.library?.sonames.first()?);
        let ceilings = distro.ceilings.get(self.soname).or_else(shared)?;
        ceilings
            .iter()
            .find(|ceiling| SymbolVersion::parse(version).is_newer_than(&SymbolVersion::parse(ceiling)))
    }

    /// For each file and series, the newest needed version, if that is above the ceiling.
    fn too_new_for(&self, distro: Distro, layout: &Layout) -> Vec<Detail> {
        let versions = self.need.versions.iter();
        let too_new =
            versions.filter_map(|(name, users)| Some((name, users, self.ceiling_below(name, &distro)?)));
        let newest_first =
            too_new.sorted_by_key(|(name, ..)| Reverse(version_numbers(SymbolVersion::parse(name).number)));
        let uses = newest_first
            .flat_map(|(name, users, ceiling)| users.iter().map(move |user| (user, ceiling, name)));
        let lines = uses.unique_by(|&(user, ceiling, _)| (user, ceiling)).map(|(user, ceiling, name)| {
            Detail::about(
                layout.show(user),
                format!("needs {name} of {}, and {distro} has {ceiling}", self.soname),
            )
        });
        lines.collect()
    }
}
