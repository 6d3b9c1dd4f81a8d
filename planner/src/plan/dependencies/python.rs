//! Dependencies on one of the versions of Python that a package's files are made for.

use components::deps::{PythonChoice, PythonUse};
use components::split::{Layout, PackageId};
use formats::distro::Distro;
use formats::model::{Comparison, Format, Relation};
use itertools::Itertools;
use rocpack_core::{Detail, PythonVersion};

use super::External;
use crate::{PackageSet, Settings};

/// The versions of `choice` that `distro` can run. The manifest vouches for each that it names a package for.
fn fitting<'a>(
    choice: &'a PythonChoice,
    distro: Distro,
    settings: &Settings,
) -> Vec<(&'a PythonVersion, &'a PythonUse)> {
    let offered = if needs_default(choice, settings) {
        distro.pythons.get(..1).unwrap_or_default()
    } else {
        &distro.pythons
    };
    let is_listed = |used: &PythonUse| {
        used.interpreter.iter().chain(&used.library).any(|name| settings.libraries.contains_key(name))
    };
    let fitting =
        choice.versions.iter().filter(|(version, used)| offered.contains(version) || is_listed(used));
    // A package manager takes the first alternative that it can, which should be the default Python.
    let rank = |version| offered.iter().position(|other| other == version).unwrap_or(usize::MAX);
    fitting.sorted_by_key(|(version, _)| rank(*version)).collect()
}

fn needs_default(choice: &PythonChoice, settings: &Settings) -> bool {
    !choice.launchers.is_empty()
        && !["python3", "/usr/bin/python3"].iter().any(|name| settings.libraries.contains_key(*name))
}

/// The files of `choice`, or their launchers, if `distro` can use none of them.
pub fn obstacles(choice: &PythonChoice, distro: Distro, settings: &Settings, layout: &Layout) -> Vec<Detail> {
    if !fitting(choice, distro, settings).is_empty() {
        return vec![];
    }
    let wanted = choice.versions.keys().join(" or ");
    let (files, why) = if needs_default(choice, settings) {
        let default = distro.pythons.first().map_or("missing".to_owned(), ToString::to_string);
        let why = format!("imports modules for Python {wanted}, and the python3 of {distro} is {default}");
        (choice.launchers.iter().collect_vec(), why)
    } else {
        let why = format!("needs Python {wanted}, and {distro} has {}", distro.pythons.iter().join(", "));
        (choice.versions.values().flat_map(|used| &used.users).collect(), why)
    };
    files.into_iter().map(|file| Detail::about(layout.show(file), &why)).collect()
}

impl External<'_> {
    pub(super) fn on_python(&self, package: PackageId, set: PackageSet) -> Vec<Relation> {
        let mut depends = Vec::new();
        for choice in self.needs[package].python.choices() {
            let of_distro = set.distro.map(|distro| fitting(choice, distro, self.settings));
            let versions =
                of_distro.filter(|fit| !fit.is_empty()).unwrap_or_else(|| choice.versions.iter().collect());
            if set.format == Format::Deb && needs_default(choice, self.settings) {
                depends.extend(on_default_python(versions.iter().map(|(version, _)| version.minor)));
            }
            // Debian's interpreter and its libpython do not bring each other, so each gets a dependency.
            let (mut interpreters, mut libraries) = (vec![], vec![]);
            for (_, used) in versions {
                let interpreter = used.interpreter.as_ref().and_then(|name| self.on_interpreter(name, set));
                let library = used
                    .library
                    .as_ref()
                    .and_then(|soname| self.on_system_library(soname, package, set).into_iter().next());
                interpreters.extend(interpreter.clone().or(library.clone()));
                libraries.extend(library.or(interpreter));
            }
            depends.extend(
                [interpreters, libraries].map(Relation::any).into_iter().filter(|any| !any.0.is_empty()),
            );
        }
        depends
    }
}

/// The range that dh_python3 gives.
fn on_default_python(minors: impl Iterator<Item = u8>) -> Vec<Relation> {
    let Some((oldest, newest)) = minors.map(u16::from).minmax().into_option() else { return vec![] };
    vec![
        Relation::bounded("python3", Comparison::AtLeast, format!("3.{oldest}~")),
        Relation::bounded("python3", Comparison::Less, format!("3.{}", newest + 1)),
    ]
}
