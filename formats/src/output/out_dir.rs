//! The output folder of `pack`. It may hold other files too, so only those in the ledger are ever replaced.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rocpack_core::event::Observer;
use rocpack_core::save::{Staging, guard};
use rocpack_core::{Diagnostic, interrupt};

use super::ledger;
use super::ledger::Ledger;
use crate::index;
use crate::index::Index;

pub struct OutDir {
    path: PathBuf,
    staging: Staging,
    pub index: Index,
    pub ledger: Ledger,
}

impl OutDir {
    /// Makes and locks the folder, and clears what a killed run left in it.
    pub fn open(path: &Path, observer: &dyn Observer) -> Result<Self> {
        fs_err::create_dir_all(path)?;
        let staging = Staging::exclusive(path, observer)?;
        let index = Index::read(path)?.unwrap_or_default();
        let mut ledger = Ledger::read(path);
        ledger.retain(|name| path.join(name).exists());
        index.artifacts.iter().for_each(|record| ledger.claim(&record.file_name));
        Ok(Self { path: path.to_owned(), staging, index, ledger })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whatever is in this folder at [`commit`](Self::commit) is published.
    pub fn staging(&self) -> &Path {
        self.staging.path()
    }

    /// Fails if one of `names` is taken by a file that rocpack did not write.
    pub fn ensure_ours<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<(), Diagnostic> {
        let is_foreign =
            |name: &&str| !self.ledger.lists(name) && self.path.join(name).symlink_metadata().is_ok();
        guard::refuse_foreign(&self.path, names.into_iter().filter(is_foreign))
    }

    /// Publishes the staged files and the index, and removes the `obsolete` ones.
    pub fn commit(mut self, obsolete: &[String]) -> Result<()> {
        let staged =
            fs_err::read_dir(self.staging())?.map(|entry| Ok(entry?.file_name().display().to_string()));
        let mut names = staged.collect::<Result<Vec<_>>>()?;
        names.push(index::FILE_NAME.to_owned());
        names.iter().for_each(|name| self.ledger.claim(name));
        self.ledger.write(self.staging())?;
        let json = serde_json::to_string_pretty(&self.index)? + "\n";
        fs_err::write(self.staging().join(index::FILE_NAME), json)?;

        interrupt::check()?;
        // The ledger goes first, so that after a kill the next run knows the files for its own. The index
        // goes last, so that it lists nothing that is not there.
        for name in std::iter::once(ledger::FILE_NAME).chain(names.iter().map(String::as_str)) {
            fs_err::rename(self.staging().join(name), self.path.join(name))?;
        }
        for path in obsolete.iter().map(|name| self.path.join(name)).filter(|path| path.exists()) {
            fs_err::remove_file(path).context("cannot remove a file that this release no longer has")?;
        }
        Ok(())
    }
}
