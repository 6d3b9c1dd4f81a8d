//! A hidden folder inside a destination. What is made in it is moved up only once all of it is whole.
//!
//! TheRock's build runs several commands on one destination at once. So each holds a lock on its own folder,
//! which tells it from one that a killed run has left.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use components::{Diagnostic, Place};
use tempfile::TempDir;

use crate::error::Refusal;
use crate::interrupt::{self, Shield};

const PREFIX: &str = ".rocpack-partial-";

pub struct Staging {
    folder: TempDir,
    _lock: Option<File>,
    destination: Destination,
    _shield: Shield,
}

struct Destination {
    path: PathBuf,
    /// It was made for this run, and goes if the run fails.
    is_provisional: bool,
}

impl Staging {
    pub fn inside(destination: &Path) -> Result<Self> {
        let shield = Shield::raise();
        let destination = Destination { path: destination.to_owned(), is_provisional: !destination.exists() };
        fs_err::create_dir_all(&destination.path)?;
        // No other run may look for litter between the making of the folder and its locking.
        let turn = lock(&destination.path);
        if turn.is_some() {
            remove_litter(&destination.path)?;
        }
        let folder = TempDir::with_prefix_in(PREFIX, &destination.path)
            .with_context(|| format!("cannot write into {}", destination.path.display()))?;
        Ok(Self { _lock: lock(folder.path()), folder, destination, _shield: shield })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Adds the staged files to the destination's, replacing those of the same name.
    pub fn merge(mut self) -> Result<()> {
        interrupt::check()?;
        ensure_fit(self.path(), &self.destination.path)?;
        self.destination.is_provisional = false;
        move_contents(self.path(), &self.destination.path)
    }

    /// Makes the staged files all that the destination holds.
    pub fn replace(self) -> Result<()> {
        interrupt::check()?;
        for entry in fs_err::read_dir(&self.destination.path)? {
            match entry? {
                entry if self.path().file_name() == Some(&entry.file_name()) => {}
                entry if entry.file_type()?.is_dir() => fs_err::remove_dir_all(entry.path())?,
                entry => fs_err::remove_file(entry.path())?,
            }
        }
        self.merge()
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if self.is_provisional {
            // Fails, as it should, if a parallel build step has put something there.
            let _ = std::fs::remove_dir(&self.path);
        }
    }
}

/// Some network file systems cannot lock a folder.
fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

fn remove_litter(destination: &Path) -> Result<()> {
    for entry in fs_err::read_dir(destination)? {
        let path = entry?.path();
        let is_staging = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
        if is_staging && File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok()) {
            // Another user's litter is no reason to fail.
            let _ = std::fs::remove_dir_all(path);
        }
    }
    Ok(())
}

/// Refuses a destination whose replacement would delete one of `inputs`, or the working folder.
pub fn ensure_outside(destination: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let Ok(doomed) = destination.canonicalize() else { return Ok(()) };
    let inputs = inputs.into_iter().map(|input| input.as_ref().canonicalize());
    match inputs.chain([std::env::current_dir()]).flatten().find(|input| input.starts_with(&doomed)) {
        Some(input) => Err(Refusal::usage(
            Diagnostic::error(
                "output-holds-input",
                format!("replacing this folder would delete {}", input.display()),
            )
            .at(Place::file(destination.display()))
            .help("write to a folder of its own"),
        )),
        None => Ok(()),
    }
}

/// A folder may meet only a folder. A link in its place could lead anywhere.
fn ensure_fit(from: &Path, to: &Path) -> Result<()> {
    for entry in fs_err::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        match (entry.file_type()?.is_dir(), target.symlink_metadata().map(|there| there.is_dir())) {
            (true, Ok(true)) => ensure_fit(&entry.path(), &target)?,
            (false, Ok(false)) | (_, Err(_)) => {}
            _ => {
                let cause = "a folder and a file or link would both have this path";
                let clash = Diagnostic::error("unsafe-member", cause).at(Place::file(target.display()));
                return Err(clash.help("remove what is there, or write to an empty folder").into());
            }
        }
    }
    Ok(())
}

/// Renames first and asks afterwards, since TheRock's build flattens several artifacts into one folder at once.
fn move_contents(from: &Path, to: &Path) -> Result<()> {
    for entry in fs_err::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        match std::fs::rename(entry.path(), &target) {
            Err(error) if matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists) => {
                move_contents(&entry.path(), &target)?;
            }
            moved => moved.with_context(|| format!("cannot write {}", target.display()))?,
        }
    }
    Ok(())
}
