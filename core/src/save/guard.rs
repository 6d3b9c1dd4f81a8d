//! Which folders a command may replace: none that overlaps an input, and none that holds somebody else's files.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::staging::is_staging;
use crate::error::Refusal;
use crate::{Diagnostic, Place, codes};

/// A folder that was named by mistake can hold millions of files, and a few show the mistake.
const MAX_LISTED: usize = 10;

/// Knows which files of an output folder a command may delete.
pub trait Owner {
    /// The name of the file in which the command records what it wrote.
    fn record(&self) -> Option<&str>;

    /// Reads that record in `folder`, and returns a test for paths below `folder`.
    fn files(&self, folder: &Path) -> impl Fn(&Path) -> bool;
}

/// Refuses a folder that holds a file which is not `owner`'s. The caller holds the folder's lock.
pub(super) fn ensure_owned(folder: &Path, owner: &impl Owner) -> Result<()> {
    ensure_only(folder, owner.files(folder))
}

/// Refuses a folder that holds a file which `is_owned` does not accept.
pub fn ensure_only(folder: &Path, is_owned: impl Fn(&Path) -> bool) -> Result<()> {
    let foreign = files_in(folder).filter(|file| !file.as_ref().is_ok_and(|file| is_owned(file)));
    let foreign = foreign.take(MAX_LISTED).collect::<Result<Vec<_>>>()?;
    Ok(refuse_foreign(folder, foreign.iter().map(|file| file.display()))?)
}

/// Fails if there are any `files`: those in `folder` that the output would replace and rocpack did not write.
pub(super) fn refuse_foreign(
    folder: &Path,
    files: impl IntoIterator<Item = impl std::fmt::Display>,
) -> Result<(), Diagnostic> {
    Diagnostic::new(codes::FOREIGN_OUTPUT, "the output would replace files that this command did not write")
        .at(Place::file(folder.display()))
        .details(files)
        .if_any()
        .map_or(Ok(()), Err)
}

/// The paths of the files and links below `folder`, without those that are being staged.
pub fn files_in(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    entries
        .filter_entry(|entry| entry.depth() > 1 || !is_staging(entry.file_name()))
        .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
        .map(move |entry| Ok(entry?.path().strip_prefix(folder)?.to_owned()))
}

/// Refuses to replace a `folder` that is or holds one of `inputs`, or the home folder.
pub fn ensure_holds_none(folder: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let real_folder = resolve(folder)?;
    for input in inputs.into_iter().map(|input| input.as_ref().to_owned()).chain(std::env::home_dir()) {
        let input = resolve(&input)?;
        if input.starts_with(&real_folder) {
            return Err(would_delete(folder, &input, "write to a folder of its own"));
        }
    }
    Ok(())
}

pub fn would_delete(folder: &Path, input: &Path, help: impl Into<String>) -> anyhow::Error {
    let cause = format!("replacing this folder would delete {}", input.display());
    Refusal::usage(
        Diagnostic::new(codes::OUTPUT_HOLDS_INPUT, cause).at(Place::file(folder.display())).help(help),
    )
}

/// Refuses an output folder inside one of `trees`: this run would change its input, and the next would read `folder`.
pub fn ensure_outside(folder: &Path, trees: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let real_folder = resolve(folder)?;
    for tree in trees {
        if real_folder.starts_with(resolve(tree.as_ref())?) {
            let [folder, tree] = [folder, tree.as_ref()].map(Path::display);
            let inside = Diagnostic::new(
                codes::OUTPUT_IN_INPUT,
                format!("the output folder {folder} is inside the tree {tree}"),
            );
            return Err(Refusal::usage(inside.help("choose an output folder outside it")));
        }
    }
    Ok(())
}

/// The real path of a folder that may not exist yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in std::env::current_dir()?.join(path).components() {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
        }
        real = real.canonicalize().unwrap_or(real);
    }
    Ok(real)
}
