//! Judges whether a distribution can load the release's files, whatever format they come in.

use components::checks::Check;
use components::deps::{LibraryNeed, Needs, SymbolVersion, SystemLibrary};
use components::split::Layout;
use components::{Diagnostic, Severity};
use itertools::Itertools;

use super::tables::LIBRARIES;
use super::{Distro, Settings};

const FORKED_LIBRARY: Check = Check {
    code: "forked-library",
    severity: Severity::Error,
    cause: "files need symbol versions that no distribution's build of a library has",
    fix: "ship the copy that they were built against, give it with --base, or rebuild them against the system's",
};

/// A library of the table that the release needs, and that the manifest says nothing of.
struct Use<'a> {
    soname: &'a str,
    library: &'static SystemLibrary,
    need: &'a LibraryNeed,
}

pub fn judge(layout: &Layout, needs: &[Needs], settings: &Settings) -> Vec<Diagnostic> {
    let system = needs.iter().flat_map(|needs| &needs.system_libraries);
    let uses = system
        .filter_map(|(soname, need)| Some(Use { soname, library: LIBRARIES.system(soname)?, need }))
        .collect_vec();
    let unlisted = |used: &&Use| !settings.libraries.contains_key(used.soname);
    let forks = uses.iter().filter(unlisted).flat_map(|Use { soname, library, need }| {
        let foreign = need.versions.iter().filter(|(version, _)| !library.may_define(version));
        foreign.map(move |(version, user)| format!("{}: needs {version} of {soname}", layout.show(user)))
    });
    let mut findings = Vec::from_iter(FORKED_LIBRARY.finding(forks.collect()));

    let obstacles = |distro: Distro| {
        let missing = uses.iter().filter(unlisted).filter_map(|used| used.missing_from(distro, layout));
        uses.iter().flat_map(|used| used.too_new_for(distro, layout)).chain(missing).unique().collect_vec()
    };
    for &distro in settings.distros.iter().unique_by(|distro| distro.name()) {
        let finding = Diagnostic::error("distro-cannot-load", format!("{distro} cannot load these files"))
            .details(obstacles(distro))
            .help(format!(
                "build them on {distro} (the image {}), or leave it out of --distro",
                distro.image
            ));
        findings.extend(finding.if_any());
    }
    if settings.distros.is_empty() && !uses.is_empty() {
        findings.push(suited_distros(needs, obstacles));
    }
    findings
}

/// Tells which distributions can load the files, for a release that names none.
fn suited_distros(needs: &[Needs], obstacles: impl Fn(Distro) -> Vec<String>) -> Diagnostic {
    let suited = Distro::all().filter(|&distro| obstacles(distro).is_empty()).join(", ");
    if suited.is_empty() {
        return Diagnostic::warning(
            "suited-distros",
            "no distribution that rocpack knows can load these files",
        )
        .details(Distro::all().last().into_iter().flat_map(obstacles).take(1))
        .help("build them on the oldest distribution that they are for");
    }
    let sonames = needs.iter().flat_map(|needs| needs.system_libraries.keys());
    let unknown = sonames.filter(|soname| LIBRARIES.system(soname).is_none()).unique();
    Diagnostic::note("suited-distros", format!("the packages suit {suited}"))
        .details(unknown.map(|soname| format!("unchecked: whether they have {soname}")))
}

impl Use<'_> {
    fn missing_from(&self, distro: Distro, layout: &Layout) -> Option<String> {
        let is_missing =
            self.library.missing_from.iter().any(|name| name == distro.name() || name == distro.family());
        is_missing
            .then(|| format!("{}: needs {}, which {distro} lacks", layout.show(&self.need.user), self.soname))
    }

    /// For each series, the newest needed version, if that is above the ceiling.
    fn too_new_for(&self, distro: Distro, layout: &Layout) -> Vec<String> {
        let ceilings = self.library.sonames.first().and_then(|first| distro.ceilings.get(first));
        let too_new = ceilings.into_iter().flatten().filter_map(|ceiling| {
            let mut newest = (SymbolVersion::parse(ceiling), None);
            for (name, user) in
                self.need.versions.iter().filter(|(name, _)| !distro.backported.contains(name))
            {
                let version = SymbolVersion::parse(name);
                if version.is_newer_than(&newest.0) {
                    newest = (version, Some((name, user)));
                }
            }
            let (name, user) = newest.1?;
            Some(format!(
                "{}: needs {name} of {}, and {distro} has {ceiling}",
                layout.show(user),
                self.soname
            ))
        });
        too_new.collect()
    }
}
