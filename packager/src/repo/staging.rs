//! Replaces a folder of repositories in one step, so that no client sees metadata and packages disagree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use components::{Diagnostic, Place};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use walkdir::WalkDir;

use crate::error::failed;
use crate::interrupt::{self, Shield};

/// Lists the files that rocpack wrote, and so may delete.
const LEDGER: &str = ".rocpack-repo.json";

pub struct Staging {
    out: PathBuf,
    /// Beside `out`. It holds the new folder, and for a moment the old one.
    work: PathBuf,
    _lock: fs_err::File,
    _shield: Shield,
}

impl Staging {
    /// Also clears what a killed run left.
    pub fn beside(out: &Path) -> Result<Self> {
        // A link to the real folder stays a link.
        let out = fs_err::canonicalize(out).or_else(|_| std::path::absolute(out))?;
        let (parent, name) = out.parent().zip(out.file_name()).ok_or_else(|| {
            failed(format!("{} cannot be replaced", out.display()), "name a folder below it with --out")
        })?;
        fs_err::create_dir_all(parent)?;
        let lock = fs_err::File::open(parent)?;
        // NFS cannot lock a folder. There, the first of two runs fails when its work folder goes.
        let _ = lock.file().lock();
        ensure_ours(&out)?;
        let work = parent.join(format!(".{}.rocpack-staging", name.display()));
        if work.exists() {
            fs_err::remove_dir_all(&work)?;
        }
        let staging = Self { out, work, _lock: lock, _shield: Shield::raise() };
        fs_err::create_dir_all(staging.folder())?;
        Ok(staging)
    }

    pub fn folder(&self) -> PathBuf {
        self.work.join("new")
    }

    pub fn commit(self) -> Result<()> {
        let new = self.folder();
        fs_err::write(new.join(LEDGER), serde_json::to_vec(&files_in(&new)?)?)?;
        interrupt::check()?;
        if renameat_with(CWD, &new, CWD, &self.out, RenameFlags::EXCHANGE).is_err() {
            // There is nothing to exchange it with, or the file system cannot.
            if self.out.exists() {
                fs_err::rename(&self.out, self.work.join("old"))?;
            }
            fs_err::rename(&new, &self.out)?;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The next run tries again.
        let _ = std::fs::remove_dir_all(&self.work);
    }
}

fn ensure_ours(out: &Path) -> Result<()> {
    if !out.exists() {
        return Ok(());
    }
    if !out.is_dir() {
        return Err(failed(format!("{} is not a folder", out.display()), "name a folder with --out").into());
    }
    let ledger = fs_err::read(out.join(LEDGER)).unwrap_or_default();
    let ours: BTreeSet<PathBuf> = serde_json::from_slice(&ledger).unwrap_or_default();
    let present = files_in(out)?;
    let foreign: Vec<_> = present.difference(&ours).map(|path| path.display()).collect();
    if foreign.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error(
        "foreign-output",
        "this folder would be replaced, and holds files that are not rocpack's",
    )
    .at(Place::file(out.display()))
    .details(foreign)
    .help("move them away, or choose another folder with --out")
    .into())
}

fn files_in(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if !entry.file_type().is_dir() && entry.file_name() != LEDGER {
            files.insert(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}
