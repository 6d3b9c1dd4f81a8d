//! A hidden file that lists the files which `rocpack repo` wrote, and so may delete.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::save;
use rocpack_core::save::{Owner, Staging, guard};

const FILE_NAME: &str = ".rocpack-repo.json";

pub struct Ledger;

impl Ledger {
    /// Replaces the repositories in `out` with the staged ones.
    pub fn commit(staging: Staging, out: &Path) -> Result<()> {
        let mut files = guard::files_in(staging.path()).collect::<Result<BTreeSet<_>>>()?;
        fs_err::write(staging.path().join(FILE_NAME), serde_json::to_vec(&files)?)?;
        // A kill can leave old repositories beside new ones, and the next run must know both for its own.
        files.extend(read(out));
        save::replace(&out.join(FILE_NAME), serde_json::to_vec(&files)?)?;
        staging.replace(&Self)
    }
}

impl Owner for Ledger {
    fn record(&self) -> Option<&str> {
        Some(FILE_NAME)
    }

    fn files(&self, folder: &Path) -> impl Fn(&Path) -> bool {
        let listed = read(folder);
        move |file| file == FILE_NAME || listed.contains(file)
    }
}

fn read(folder: &Path) -> BTreeSet<PathBuf> {
    serde_json::from_slice(&std::fs::read(folder.join(FILE_NAME)).unwrap_or_default()).unwrap_or_default()
}
