//! Files that the tests must not leave behind.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rocpack_core::{Diagnostic, codes};
use walkdir::WalkDir;

use crate::manifest::Project;

pub type Listing = BTreeSet<(PathBuf, Option<SystemTime>)>;

/// The files that match, each with its date. Only the folders that a glob can reach are read.
/// `tmp` is the folder that the tests see as /tmp.
pub fn list(project: &Project, tmp: &Path) -> Listing {
    let (globs, build) = (&project.recipe.test.leftovers, &project.folders.build());
    let mut listing = Listing::new();
    let patterns = globs.patterns();
    // Parts of the real /tmp show through the private one.
    for (pattern, tmp) in patterns.iter().flat_map(|pattern| [(pattern, tmp), (pattern, Path::new("/tmp"))]) {
        let names: Vec<_> = Path::new(pattern).iter().collect();
        let literal =
            names.iter().take_while(|name| !name.to_string_lossy().contains(['*', '?', '[', '{'])).count();
        let depth = if pattern.contains("**") { usize::MAX } else { names.len() - literal };
        let start: PathBuf = names[..literal].iter().collect();
        let folder = start.strip_prefix("/tmp").map_or_else(|_| build.join(&start), |below| tmp.join(below));
        for file in WalkDir::new(&folder).max_depth(depth).into_iter().flatten() {
            let below = file.path().strip_prefix(&folder).unwrap_or(file.path());
            let as_matched: PathBuf = start.join(below).components().collect();
            let is_walk_root = file.depth() == 0 && depth > 0;
            if !is_walk_root && globs.matches(&as_matched) {
                let modified = file.metadata().ok().and_then(|metadata| metadata.modified().ok());
                listing.insert((build.join(as_matched), modified));
            }
        }
    }
    listing
}

/// What was there `before` the tests, and is untouched, is not theirs.
pub fn finding(project: &Project, tmp: &Path, before: &Listing) -> Option<Diagnostic> {
    let after = list(project, tmp);
    let left = after.difference(before).map(|(path, _)| path.display());
    Diagnostic::new(codes::LEFTOVERS, format!("the tests of {} have left files behind", project.name))
        .details(left)
        .if_any()
}
