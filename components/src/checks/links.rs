//! Symbolic links that lead nowhere, or that would once the prefix has moved.

use rocpack_core::{Severity, TreePath};

use super::locate::{Location, Locator};
use super::{Check, Hits};

const DANGLING: Check = Check {
    code: "dangling-link",
    severity: Severity::Error,
    cause: "links lead to nothing",
    fix: "install what they point to, name the base that holds it with --base, or leave the links out",
};

const ESCAPING: Check = Check {
    code: "escaping-link",
    severity: Severity::Error,
    cause: "links lead out of the prefix, to places that another machine will not have",
    fix: "install the files themselves; a link to a system file must be absolute",
};

const ABSOLUTE: Check = Check {
    code: "absolute-link",
    severity: Severity::Note,
    cause: "links name the prefix or a stage, and would break when it moves",
    fix: "rocpack packs them as shown; nothing to do",
};

const SYSTEM: Check = Check {
    code: "system-link",
    severity: Severity::Warning,
    cause: "links lead to system files that the release does not hold",
    fix: "make sure that the package depends on whatever installs them",
};

pub fn examine(locator: &Locator, hits: &mut Hits) {
    for (link, entry) in locator.tree.iter() {
        let Some(target) = entry.link_target() else { continue };
        let shown = || format!("{} -> {target}", locator.show(link));
        let better = locator.better_target(link, target);
        match (fault(locator, link, better.as_deref().unwrap_or(target)), &better) {
            (Some(check), _) => hits.add(check, shown()),
            (None, Some(better)) => hits.add(&ABSOLUTE, format!("{} becomes {better}", shown())),
            (None, None) => {}
        }
        if better.is_some() {
            hits.repair(link).link_target = better;
        }
    }
}

fn fault(locator: &Locator, link: &TreePath, target: &str) -> Option<&'static Check> {
    let Some(end) = locator.resolve(link) else { return Some(&DANGLING) };
    match locator.locate(&format!("/{end}")) {
        Location::Prefix(end) => (!locator.holds(&end)).then_some(&DANGLING),
        Location::Provided => (!locator.holds(&end)).then_some(&DANGLING),
        Location::System if locator.climbs_out(link, target) => Some(&ESCAPING),
        Location::System => (!locator.holds(&end)).then_some(&SYSTEM),
        Location::Staged(_) | Location::Build | Location::Elsewhere => Some(&ESCAPING),
    }
}
