//! Judges whether a distribution can load the release's files, whatever format they come in.

use components::deps::{LibraryNeed, Needs, SymbolVersion, SystemLibrary};
use components::split::Layout;
use components::tables::LIBRARIES;
use formats::distro::Distro;
use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, Severity, codes};

use super::python;
use crate::Settings;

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
        foreign.map(move |(version, user)| {
            Detail::about(layout.show(user), format!("needs {version} of {soname}"))
        })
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
    let missing = unlisted_uses(needs, settings).filter_map(|used| used.missing_from(distro, layout));
    let choices = needs.iter().flat_map(|needs| needs.python.choices());
    let pythons = choices.filter_map(|choice| python::obstacle(choice, distro, settings, layout));
    too_new.chain(missing).chain(pythons).unique().collect()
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
    fn missing_from(&self, distro: Distro, layout: &Layout) -> Option<Detail> {
        let is_missing = !distro.has_library(self.soname)
            && self.library?.missing_from.iter().any(|name| distro.names().contains(name.as_str()));
        is_missing.then(|| {
            Detail::about(
                layout.show(&self.need.user),
                format!("needs {}, which {distro} lacks", self.soname),
            )
        })
    }

    /// For each series, the newest needed version, if that is above the ceiling.
    fn too_new_for(&self, distro: Distro, layout: &Layout) -> Vec<Detail> {
        // The libraries of one package, such as libm and libc, share the first one's ceilings.
        let shared = || distro.ceilings.get(self.library?.sonames.first()?);
        let ceilings = distro.ceilings.get(self.soname).or_else(shared);
        let backported = distro.backported.get(self.soname).map_or(&[][..], Vec::as_slice);
        let too_new = ceilings.into_iter().flatten().filter_map(|ceiling| {
            let mut newest = (SymbolVersion::parse(ceiling), None);
            for (name, user) in self.need.versions.iter().filter(|(name, _)| !backported.contains(name)) {
                let version = SymbolVersion::parse(name);
                if version.is_newer_than(&newest.0) {
                    newest = (version, Some((name, user)));
                }
            }
            let (name, user) = newest.1?;
            Some(Detail::about(
                layout.show(user),
                format!("needs {name} of {}, and {distro} has {ceiling}", self.soname),
            ))
        });
        too_new.collect()
    }
}
