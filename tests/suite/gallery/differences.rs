//! How our packages differ from CPack's, less the differences that docs/gallery.md lists as intended.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::facts::Facts;

pub type Packages = BTreeMap<String, Facts>;

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).unwrap().is_match(text)
}

/// `summaries` are those that CPack gives in either format, since a package of ours has one for both.
pub fn of_packages(theirs: &Packages, ours: &Packages, summaries: &BTreeSet<&str>) -> Vec<String> {
    let mut found = Vec::new();
    for (name, theirs) in theirs.iter().filter(|(_, facts)| !facts.files.is_empty()) {
        let differences = match ours.get(name) {
            Some(own) => of_package(name, theirs, own, ours, summaries),
            None => vec!["is missing".to_owned()],
        };
        found.extend(differences.into_iter().map(|difference| format!("{name} {difference}")));
    }
    found.extend(ours.keys().filter(|name| !theirs.contains_key(*name)).map(|name| format!("{name} is new")));
    found
}

fn of_package(
    name: &str,
    theirs: &Facts,
    ours: &Facts,
    release: &Packages,
    summaries: &BTreeSet<&str>,
) -> Vec<String> {
    let mut found = of_files(&theirs.files, &ours.files);
    if theirs.version != ours.version {
        found.push(format!("has the version {}, not {}", ours.version, theirs.version));
    }
    if !theirs.summary.ends_with(" built using CMake") && !summaries.contains(ours.summary.as_str()) {
        found.push(format!("has the summary {:?}, not {:?}", ours.summary, theirs.summary));
    }
    for (kind, relations) in &theirs.relations {
        let lost = relations
            .iter()
            .filter(|it| !is_kept(it, &ours.relations[kind]) && !is_rpmbuilds_own(name, it, theirs))
            .filter(|it| *kind != "requires" || !is_pinned(it, ours, release));
        found.extend(lost.map(|relation| format!("lacks {kind} {relation}")));
    }
    for (hook, script) in &theirs.scripts {
        let is_triggered = ours.triggers_ldconfig && only_runs_ldconfig(script);
        if !is_triggered && !runs(ours.scripts.get(hook), script) {
            found.push(format!("lacks its {hook} script"));
        }
    }
    found
}

pub fn of_files(theirs: &BTreeSet<String>, ours: &BTreeSet<String>) -> Vec<String> {
    let is_added_by_us = |path: &&String| {
        matches(
            r"(?i)/share/(doc/[^/]+/(copyright|changelog[^/]*|licen[sc]e[^/]*|copying[^/]*)|lintian/overrides/[^/]+)$",
            path,
        )
    };
    let lost = theirs.difference(ours).filter(|path| !path.contains("/.build-id/"));
    let new = ours.difference(theirs).filter(|path| !is_added_by_us(path));
    lost.map(|path| format!("lacks {path}")).chain(new.map(|path| format!("adds {path}"))).collect()
}

/// The same relation, or one that adds a version to it, or pins the version that it has as a minimum.
fn is_kept(relation: &str, ours: &[String]) -> bool {
    let plain = |text: &str| text.replace(" (", " ").replace(">=", "=").trim_end_matches(')').to_owned();
    let theirs = plain(relation);
    ours.iter().any(|ours| {
        plain(ours).strip_prefix(&theirs).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '-']))
    })
}

/// In place of a soname of the release, our RPM requires a version of the package that provides it.
fn is_pinned(soname: &str, ours: &Facts, release: &Packages) -> bool {
    let mut providers =
        release.iter().filter(|(_, it)| it.relations["provides"].iter().any(|it| it == soname));
    providers.any(|(name, _)| {
        ours.relations["requires"].iter().any(|it| matches(&format!("^{} >?= ", regex::escape(name)), it))
    })
}

/// CPack writes such scripts for a library in /usr/lib.
fn only_runs_ldconfig(script: &str) -> bool {
    matches(r"^#!/bin/sh\s+set -e\s+if .*; then\s+ldconfig\s+fi\s*$", script)
}

/// What rpmbuild says of rpm and of the loader, and what a package provides to itself.
fn is_rpmbuilds_own(name: &str, relation: &str, theirs: &Facts) -> bool {
    let is_self_provided = || {
        ["requires", "provides"]
            .iter()
            .all(|kind| theirs.relations.get(kind).is_some_and(|all| all.iter().any(|it| it == relation)))
    };
    matches(r"^(rpmlib|rtld)\(", relation) || relation.starts_with(&format!("{name}(")) || is_self_provided()
}

/// Our script holds the project's, line for line. rpmbuild has turned each `%%` of theirs into `%`.
fn runs(ours: Option<&String>, theirs: &str) -> bool {
    let lines = |text: &str| {
        let lines = text.lines().map(|line| line.trim().replace("%%", "%")).filter(|line| !line.is_empty());
        lines.collect::<Vec<_>>()
    };
    let (ours, theirs) = (ours.map(|script| lines(script)).unwrap_or_default(), lines(theirs));
    theirs.is_empty() || ours.windows(theirs.len()).any(|window| window == theirs)
}
