//! A report as a file: JSON beside a release's index.

use std::path::Path;

use anyhow::{Context, Result};
use formats::index::Outcome;
use formats::{index, output};
use itertools::Itertools;
use rocpack_core::error::Advise;
use rocpack_core::event::Observer;
use rocpack_core::save;
use sandbox::cache::{Cache, Key};

use super::{Report, worst};

pub const FILE_NAME: &str = output::VERIFICATION;

impl Report {
    /// The saved verification of `folder`, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE_NAME);
        if !path.exists() && !folder.join(index::FILE_NAME).exists() {
            return Ok(Cache::open()
                .ok()
                .zip(cache_key(folder).ok())
                .and_then(|(cache, key)| cache.load(&key)));
        }
        let bytes = path.exists().then(|| fs_err::read(&path)).transpose()?;
        let report = bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        let report = report.with_context(|| format!("{} is not a rocpack verification", path.display()));
        Ok(report.advise("delete it, or run `rocpack verify` on its folder again")?)
    }

    /// Saves it in the release `folder`, and notes in the index how each file's group fared.
    pub fn record(&self, folder: &Path, observer: &dyn Observer) -> Result<()> {
        let files = self.groups.iter().flat_map(|group| {
            group.rows.iter().filter_map(|row| Some((row.file_name.as_deref()?, group.outcome())))
        });
        let files = files.into_group_map();
        for outcome in [Outcome::Passed, Outcome::NotRun, Outcome::Failed] {
            let fared_so =
                files.iter().filter(|(_, outcomes)| worst(outcomes.iter().copied()) == Some(outcome));
            let names = fared_so.map(|(name, _)| *name).collect_vec();
            output::record_verification(folder, &names, outcome, observer)?;
        }
        save::replace(&folder.join(FILE_NAME), serde_json::to_string_pretty(self)? + "\n")
    }

    /// Keeps the report on a folder that rocpack did not write, and so leaves as it is, for [`Self::read`].
    pub fn remember(&self, folder: &Path) -> Result<()> {
        Cache::open()?.store(&cache_key(folder)?, "reports on folders without a release.json", self)
    }
}

fn cache_key(folder: &Path) -> Result<Key> {
    Ok(Key::of(("report", fs_err::canonicalize(folder)?.as_os_str())))
}
