//! A copy of the sources, for a project that writes into them.
//!
//! With namespaces the copy covers the checkout, and no path changes. Otherwise the project is pointed at the copy,
//! which has links to the checkout's other folders around it, so that `../common` still leads somewhere.

use std::cell::Cell;
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use regex::bytes::{Captures, Regex};
use rocpack_core::fingerprint::{HashCache, Snapshot};
use rocpack_core::{interrupt, save};
use sandbox::confine::Method;

use crate::build::rerun::Inputs;
use crate::build::sources::is_beside_sources;
use crate::build::work_folder;
use crate::manifest::{Project, checkout_of};

pub struct SourceCopy {
    originals: Vec<PathBuf>,
    /// `folder` stands for `anchor`, which lies just above the checkout.
    anchor: PathBuf,
    folder: PathBuf,
    can_cover: bool,
    is_updated: Cell<bool>,
}

/// The source folder and, if that lies above it, git's own folder, which `git submodule update` writes to.
pub fn originals(project: &Project) -> Vec<PathBuf> {
    let source = project.origin.folder();
    let git = checkout_of(source).filter(|top| *top != source).map(|top| top.join(".git"));
    [source.to_owned()].into_iter().chain(git.filter(|git| git.is_dir())).collect()
}

impl SourceCopy {
    pub fn new(project: &Project, method: Method) -> Self {
        let top = project.checkout();
        Self {
            originals: originals(project),
            anchor: top.parent().unwrap_or(top).to_owned(),
            folder: project.folders.source_copy(),
            can_cover: method == Method::Namespaces,
            is_updated: Cell::new(false),
        }
    }

    fn copy_of(&self, original: &Path) -> PathBuf {
        self.folder.join(original.strip_prefix(&self.anchor).expect("it lies below the anchor"))
    }

    pub fn original_of(&self, copy: &Path) -> Option<PathBuf> {
        Some(self.anchor.join(copy.strip_prefix(&self.folder).ok()?))
    }

    pub fn covers(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        self.originals
            .iter()
            .filter(|_| self.can_cover)
            .map(|original| (self.copy_of(original), original.clone()))
    }

    /// Makes the copy equal to the checkout, except for what the build has `written`. A new build gets the files'
    /// own dates, by which autotools judge; later edits get the present one, so that they are newer than the build.
    pub fn update(&self, written: &Inputs, is_new_build: bool, hashes: &HashCache) -> Result<()> {
        if self.is_updated.replace(true) {
            return Ok(());
        }
        let written: HashSet<_> = written.used().map(|(path, _)| path).collect();
        for original in &self.originals {
            let copy = self.copy_of(original);
            fs_err::create_dir_all(&copy)?;
            let (wanted, present) = (
                Snapshot::take(original, hashes, is_beside_sources),
                Snapshot::take(&copy, hashes, |_| false),
            );
            let is_users = |path: &&Path| !original.join(path).ancestors().any(|path| written.contains(path));
            for path in present.difference(&wanted).filter(is_users) {
                work_folder::remove(&copy.join(path))?;
            }
            for path in wanted.difference(&present).filter(is_users) {
                interrupt::check()?;
                copy_entry(&original.join(path), &copy.join(path), is_new_build)?;
            }
        }
        for folder in self.originals[0].ancestors().skip(1).take_while(|it| it.starts_with(&self.anchor)) {
            for neighbour in
                std::fs::read_dir(folder).into_iter().flatten().flatten().filter(|_| !self.can_cover)
            {
                // It fails for those that are there already.
                let _ = symlink(neighbour.path(), self.copy_of(&neighbour.path()));
            }
        }
        Ok(())
    }

    /// `command`, with the copy in place of the source folder, unless it covers that folder anyway.
    pub fn redirect(&self, command: &Command, work: &Path) -> Option<Command> {
        let source = self.originals.first().filter(|_| !self.can_cover)?;
        let [work, quoted] = [work, source].map(|path| regex::escape(&path.to_string_lossy()));
        // The work folder may lie among the sources.
        let path = Regex::new(&format!(r"(^|-[ILS]|[^\w./-])(?:{work}|({quoted})($|[^\w.+-]))")).ok()?;
        let copy = self.copy_of(source).into_os_string();
        let redirect = |text: &OsStr| {
            let replace = |found: &Captures<'_>| match found.get(2) {
                Some(_) => [&found[1], copy.as_bytes(), &found[3]].concat(),
                None => found[0].to_vec(),
            };
            OsString::from_vec(path.replace_all(text.as_bytes(), replace).into_owned())
        };
        let mut redirected = Command::new(command.get_program());
        redirected.args(command.get_args().map(redirect)).current_dir(command.get_current_dir()?);
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => redirected.env(name, redirect(value)),
                None => redirected.env_remove(name),
            };
        }
        Some(redirected)
    }
}

fn copy_entry(original: &Path, copy: &Path, keeps_date: bool) -> Result<()> {
    let metadata = fs_err::symlink_metadata(original)?;
    if metadata.is_dir() {
        fs_err::create_dir_all(copy)?;
    } else if metadata.is_symlink() {
        fs_err::os::unix::fs::symlink(fs_err::read_link(original)?, copy)?;
    } else if metadata.is_file() && std::fs::File::open(original).is_ok() {
        if keeps_date {
            save::copy_with_date(original, copy)?;
        } else {
            fs_err::copy(original, copy)?;
        }
        fs_err::set_permissions(copy, PermissionsExt::from_mode(metadata.permissions().mode() | 0o200))?;
    }
    Ok(())
}
