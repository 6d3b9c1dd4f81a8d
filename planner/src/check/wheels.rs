//! Whether finished wheels declare what their files need: other wheels by name, and the system by their tags.

use components::deps::{Needs, version_numbers};
use components::split::Layout;
use components::tables::MANYLINUX;
use formats::model::PackageGraph;
use formats::model::wheel::WheelName;
use itertools::Itertools;
use rocpack_core::{Detail, Diagnostic, codes};

use super::InstallSet;

pub fn findings(set: &InstallSet, layout: &Layout, needs: &[Needs]) -> Vec<Diagnostic> {
    let graph = PackageGraph::new(set.packages.iter().map(|wheel| &wheel.metadata));
    let (mut undeclared, mut beyond_tag) = (vec![], vec![]);
    for (package, (wheel, needs)) in set.packages.iter().zip(needs).enumerate() {
        let (name, closure) = (layout.name(package), graph.closure([package]));
        let missing = needs.packages.iter().filter(|other| !closure.contains(other));
        undeclared.extend(
            missing.map(|other| Detail::from(format!("{name} needs {}", layout.name(*other))).name(name)),
        );

        let file_name = wheel.path.file_name().unwrap_or_default().to_string_lossy();
        let Some(claimed) = file_name.parse().ok().as_ref().and_then(WheelName::manylinux_level) else {
            continue;
        };
        let with_closure = PackageGraph::new(closure.iter().map(|&id| &set.packages[id].metadata));
        // A wheel that is not at hand may supply any library.
        let is_complete = with_closure.outside_needs().is_empty()
            && wheel.metadata.complex_requirements().all(|text| text.contains("extra =="));
        let libraries =
            needs.system_libraries.iter().filter(|(soname, _)| is_complete || MANYLINUX.allows(soname));
        let judged = MANYLINUX.judge(&wheel.metadata.architecture, libraries);
        for need in
            judged.iter().filter(|need| need.level.is_none_or(|level| version_numbers(level) > claimed))
        {
            beyond_tag.extend(need.users.iter().map(|user| Detail::needs(layout.show(user), need.name)));
        }
    }
    let findings = [(codes::UNDECLARED_PACKAGE, undeclared), (codes::WRONG_PLATFORM_TAG, beyond_tag)];
    findings.into_iter().filter_map(|(code, hits)| code.finding(hits.into_iter().unique())).collect()
}
