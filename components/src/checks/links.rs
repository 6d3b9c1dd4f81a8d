//! Symbolic links that lead nowhere, or that would once the prefix has moved.

use rocpack_core::{Detail, TreePath, codes};

use super::Hits;
use super::locate::{Location, Locator};

pub fn examine(locator: &Locator, hits: &mut Hits) {
    for (link, entry) in locator.tree.iter() {
        let Some(target) = entry.link_target() else { continue };
        let shown = || format!("{} -> {target}", locator.show(link));
        let better = locator.better_target(link, target);
        match (fault(locator, link, better.as_deref().unwrap_or(target)), &better) {
            (Some(check), _) => hits.add(check, Detail::from(shown()).path(locator.show(link))),
            (None, Some(better)) => hits.add(
                codes::ABSOLUTE_LINK,
                Detail::from(format!("{} becomes {better}", shown())).path(locator.show(link)),
            ),
            (None, None) => {}
        }
        if better.is_some() {
            hits.repair(link).link_target = better;
        }
    }
}

fn fault(locator: &Locator, link: &TreePath, target: &str) -> Option<codes::Code> {
    let Some(end) = locator.resolve(link) else { return Some(codes::DANGLING_LINK) };
    match locator.locate(&format!("/{end}")) {
        Location::Prefix(end) => (!locator.holds(&end)).then_some(codes::DANGLING_LINK),
        Location::Provided => (!locator.holds(&end)).then_some(codes::DANGLING_LINK),
        Location::System if locator.climbs_out(link, target) => Some(codes::ESCAPING_LINK),
        Location::System => (!locator.holds(&end)).then_some(codes::SYSTEM_LINK),
        Location::Staged(_) | Location::Build | Location::Elsewhere => Some(codes::ESCAPING_LINK),
    }
}
