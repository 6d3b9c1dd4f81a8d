//! Keeps rocpack's own files out of the trees that it packages.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use components::Diagnostic;

use crate::error::Refusal;
use crate::plan::Input;

/// Refuses an output folder inside a tree: this run would change its input, and the next would package `out`.
pub fn ensure_outside_inputs(out: &Path, input: &Input) -> Result<()> {
    let real_out = resolve(out)?;
    let stages = input.projects.iter().flat_map(|project| &project.stages).map(|stage| &stage.folder);
    for tree in stages.chain(input.bases.iter().map(|base| &base.folder)) {
        if real_out.starts_with(resolve(tree)?) {
            let cause = format!("the output folder {} is inside the tree {}", out.display(), tree.display());
            let inside = Diagnostic::error("output-in-input", cause);
            return Err(Refusal::usage(inside.help("choose a folder outside it with --out")));
        }
    }
    Ok(())
}

/// The real path of a folder that may not exist yet.
fn resolve(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
        }
        real = real.canonicalize().unwrap_or(real);
    }
    Ok(real)
}
