//! Refuses a package that no package manager would upgrade to.

use std::cmp::Ordering;

use formats::model::Artifact;
use rocpack_core::{Detail, Diagnostic, Severity, codes};

use super::Present;
use super::history::Predecessor;
use crate::PackageSet;

pub fn judge(
    artifacts: &[Artifact],
    predecessors: &[Predecessor],
    present: &Present,
    set: PackageSet,
) -> Vec<Diagnostic> {
    if predecessors.is_empty() {
        let cause = format!("the previous release has no earlier version of {}", artifacts[0].file_name);
        return vec![Diagnostic::new(codes::NO_PREVIOUS_VERSION, cause)];
    }
    let compared = artifacts.iter().enumerate().filter_map(|(index, new)| {
        let versions = predecessors.iter().map(|old| old.listing).filter(|old| old.name == new.metadata.name);
        let old = versions.max_by(|a, b| a.version.compare(&b.version, set.format))?;
        Some((index, old, new.metadata.version.compare(&old.version, set.format)))
    });
    let compared: Vec<_> = compared.collect();
    let has_newer = compared.iter().any(|(.., order)| order.is_gt());
    let (mut refused, mut unchanged) = (Vec::new(), Vec::new());
    for (index, old, order) in compared.into_iter().filter(|(.., order)| order.is_le()) {
        let now = present.iter().filter(|(_, now)| now.owners.contains(&index));
        let has_same_paths = now.clone().count() == old.paths.len()
            && now.into_iter().all(|(path, now)| old.paths.get(path) == Some(&now.kind));
        let new = &artifacts[index];
        let detail = Detail::from(format!("{}: the previous version is {}", new.file_name, old.version));
        // One project of several may well stay as it is.
        let list = if order == Ordering::Equal && has_newer && has_same_paths {
            &mut unchanged
        } else {
            &mut refused
        };
        list.push(detail.name(&new.metadata.name));
    }
    let note = codes::NOT_NEWER.finding(unchanged).map(|finding| finding.severity(Severity::Note));
    codes::NOT_NEWER.finding(refused).into_iter().chain(note).collect()
}
