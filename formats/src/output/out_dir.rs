//! The output folder of `pack`. It may hold other files too, so only those in the ledger are ever replaced.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::Diagnostic;
use rocpack_core::event::Observer;
use rocpack_core::save::{Staging, guard};

use super::ledger::Ledger;
use super::{ledger, records};
use crate::index;
use crate::index::Index;

/// Syncing large packages can take longer than making them. The synced records have their digests, by which `pack`
/// finds one that a power cut has damaged, and `merge` and `repo` refuse it.
const SYNC_LIMIT: u64 = 8 << 20;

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
        let staging = Staging::exclusive(path, observer)?.syncing_up_to(SYNC_LIMIT);
        let mut ledger = Ledger::read(path);
        ledger.retain(|name| path.join(name).exists());
        let index = Index::read(path)?;
        // `cp out/* elsewhere` takes the records along, but not the hidden ledger.
        if index.is_some() && !ledger.lists(index::FILE_NAME) {
            records::file_names().for_each(|name| ledger.claim(&name));
        }
        let index = index.unwrap_or_default();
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

    /// Fails if a record, or one of `packages`, would replace a file that rocpack did not write.
    pub fn ensure_room(&self, packages: &[String]) -> Result<(), Diagnostic> {
        let names = packages.iter().cloned().chain(records::file_names());
        self.staging.ensure_replaceable(names, |name| self.ledger.lists(&name.to_string_lossy()))
    }

    /// Publishes the staged files and the index, and removes the `obsolete` ones, in one step.
    pub fn commit(mut self, obsolete: &[String]) -> Result<()> {
        let json = serde_json::to_string_pretty(&self.index)? + "\n";
        fs_err::write(self.staging().join(index::FILE_NAME), json)?;
        for name in guard::files_in(self.staging.path()) {
            self.ledger.claim(&name?.to_string_lossy());
        }
        self.ledger.write(self.staging())?;
        let obsolete: Vec<_> = obsolete.iter().map(PathBuf::from).collect();
        let is_ours = |name: &Path| name == ledger::FILE_NAME || self.ledger.lists(&name.to_string_lossy());
        self.staging.commit(&obsolete, is_ours)
    }
}
