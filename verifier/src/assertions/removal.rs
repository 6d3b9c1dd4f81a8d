//! Whether removal has returned the file system to what it was.

use std::collections::{BTreeSet, HashSet};

use super::Findings;
use crate::packages::Packages;

/// `result` has a line for each entry that has come (`+`) or gone (`-`); one that has changed has both.
/// The paths of all packages that were removed, those of repositories included, come after `=`.
pub fn evaluate(removed: &Packages, result: &str) -> Findings {
    let paths = |sign| -> BTreeSet<_> {
        result.lines().filter_map(|line| Some(line.strip_prefix(sign)?.rsplit_once('\t')?.0)).collect()
    };
    let (come, gone) = (paths('+'), paths('-'));
    let members = || removed.iter().flat_map(|package| &package.members).map(|member| &member.path);
    let owned: HashSet<_> = members().map(|path| path.as_str()).collect();
    let listed: HashSet<_> = result.lines().filter_map(|line| line.strip_prefix('=')).collect();
    let is_owned = |path: &str| listed.contains(path) || owned.contains(path.trim_start_matches('/'));
    // The system's Python compiles its own modules when they are first used.
    let is_systems_bytecode = |path: &str| {
        path.split_once("/__pycache__").is_some_and(|(folder, _)| !come.contains(folder) && !is_owned(folder))
    };
    // A folder is left because of what is in it.
    let parents: HashSet<_> = come.iter().filter_map(|path| Some(path.rsplit_once('/')?.0)).collect();

    let mut findings = Findings::default();
    for path in come.iter().filter(|path| !parents.contains(*path) && !is_systems_bytecode(path)) {
        let fate = if gone.contains(path) { "has been changed" } else { "is left behind" };
        findings.faults.push(format!("{path} {fate}"));
    }
    // A package takes its own paths along, even an empty /opt or a base's file that it replaced.
    let lost = gone.difference(&come).filter(|path| !is_owned(path));
    findings.faults.extend(lost.map(|path| format!("{path} has been deleted")));
    findings
}
