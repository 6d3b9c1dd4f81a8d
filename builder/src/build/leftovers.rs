//! Files that the tests must not leave behind.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rocpack_core::{Diagnostic, Globs, codes};
use walkdir::WalkDir;

use crate::manifest::Project;

pub type Listing = BTreeSet<(PathBuf, Option<SystemTime>)>;

/// The files that match, each with its date. Only the folders that a glob can reach are read.
pub fn list(globs: &Globs, build: &Path) -> Listing {
    let mut listing = Listing::new();
    for pattern in globs.patterns() {
        let names: Vec<_> = Path::new(pattern).iter().collect();
        let literal =
            names.iter().take_while(|name| !name.to_string_lossy().contains(['*', '?', '[', '{'])).count();
        let depth = if pattern.contains("**") { usize::MAX } else { names.len() - literal };
        let files = WalkDir::new(build.join(names[..literal].iter().collect::<PathBuf>())).max_depth(depth);
        for file in files.into_iter().flatten() {
            let below_build = file.path().strip_prefix(build).ok().filter(|_| !pattern.starts_with('/'));
            let is_walk_root = file.depth() == 0 && depth > 0;
            if !is_walk_root && globs.matches(below_build.unwrap_or(file.path())) {
                let modified = file.metadata().ok().and_then(|metadata| metadata.modified().ok());
                listing.insert((file.into_path(), modified));
            }
        }
    }
    listing
}

/// What was there `before` the tests, and is untouched, is not theirs.
pub fn finding(project: &Project, before: &Listing) -> Option<Diagnostic> {
    let after = list(&project.recipe.test.leftovers, &project.folders.build());
    let left = after.difference(before).map(|(path, _)| path.display());
    Diagnostic::new(codes::LEFTOVERS, format!("the tests of {} have left files behind", project.name))
        .details(left)
        .if_any()
}
