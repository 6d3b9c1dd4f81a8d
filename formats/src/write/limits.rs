//! What a format cannot hold, or its package manager cannot install. It is refused before anything is written.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

use rocpack_core::{Diagnostic, Place, TreePath, codes};

use crate::model::{Artifact, Entry, Format, Plan, Role};

/// Linux allows 255 bytes in a name and 4,095 in a path; dpkg and rpm add nine while they unpack.
const LONGEST_NAME: usize = 255 - 9;
const LONGEST_PATH: usize = 4095 - 9 - 1;
/// dpkg deletes or renames these neighbours of every file that it unpacks.
const DPKG_SUFFIXES: [&str; 2] = [".dpkg-new", ".dpkg-tmp"];

pub fn refusals(plan: &Plan) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let mut problems = BTreeSet::new();
    let mut refusals = Vec::new();
    for artifact in plan.artifacts.iter().filter(|artifact| artifact.format.is_native()) {
        if seen.insert((artifact.format, &artifact.contents)) {
            problems.extend(unusable_names(plan, artifact));
        }
        if artifact.format == Format::Rpm && u32::try_from(artifact.mtime).is_err() {
            let cause =
                format!("an RPM cannot hold the time {}, which is after the year 2106", artifact.mtime);
            let refusal =
                Diagnostic::new(codes::FORMAT_LIMIT, cause).at(Place::package(&artifact.metadata.name));
            refusals.push(refusal.help("set SOURCE_DATE_EPOCH to a time in seconds"));
        }
    }
    if !problems.is_empty() {
        let refusal = Diagnostic::new(codes::FORMAT_LIMIT, "a package manager could not install these files");
        refusals.push(refusal.details(problems).help("rename or exclude them, or use --format tgz,stgz"));
    }
    refusals
}

fn unusable_names(plan: &Plan, artifact: &Artifact) -> Vec<String> {
    let is_deb = artifact.format == Format::Deb;
    let names = LazyCell::new(|| {
        plan.entries_of(artifact).flat_map(Entry::names).map(TreePath::as_str).collect::<HashSet<_>>()
    });
    let problem_with = |path: &TreePath, role: Role| {
        let unpacked_as =
            |suffix| path.as_str().strip_suffix(suffix).is_some_and(|beside| names.contains(beside));
        if path.file_name().len() > LONGEST_NAME {
            Some(format!("/{path}: its name is longer than {LONGEST_NAME} bytes"))
        } else if path.as_str().len() > LONGEST_PATH {
            Some(format!("/{path}: its path is longer than {LONGEST_PATH} bytes"))
        } else if is_deb && DPKG_SUFFIXES.into_iter().any(unpacked_as) {
            Some(format!("/{path}: dpkg uses this name while it unpacks the file beside it"))
        } else if is_deb && role == Role::Config && path.as_str().ends_with(' ') {
            Some(format!("/{path}: dpkg drops the space that ends a config file's name"))
        } else {
            None
        }
    };
    let entries = plan.entries_of(artifact).filter(|entry| !entry.is_system_folder());
    entries.flat_map(|entry| entry.names().filter_map(|path| problem_with(path, entry.role()))).collect()
}
