//! The paths that a step has used, each as it was then.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::Fingerprint;
use rocpack_core::fingerprint::{HashCache, changed_at};
use sandbox::confine::Access;
use serde::{Deserialize, Serialize};

use crate::build::work_folder::is_own_folder;

/// By default they are unknown, and so never unchanged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inputs {
    pub are_known: bool,
    /// A file that was edited while the step ran has no fingerprint.
    paths: Vec<(String, Access, Option<Fingerprint>)>,
}

impl Inputs {
    /// Looks at the paths after a step that began at `started`. Only rocpack changes the `work` folder.
    pub fn take(
        used: BTreeMap<PathBuf, Access>,
        is_complete: bool,
        (started, work): (SystemTime, &Path),
        hashes: &HashCache,
    ) -> Self {
        let are_known = is_complete && used.keys().all(|path| path.to_str().is_some());
        let paths = used.into_par_iter().map(|(path, access)| {
            let state = state_of(&path, access, hashes);
            let is_recent = |file: std::fs::Metadata| {
                file.is_file() && (started..SystemTime::now()).contains(&changed_at(&file))
            };
            let was_edited =
                access != Access::LookedUp && !path.starts_with(work) && path.metadata().is_ok_and(is_recent);
            (path.to_string_lossy().into_owned(), access, (!was_edited).then_some(state))
        });
        Self { are_known, paths: paths.collect() }
    }

    pub fn used(&self) -> impl Iterator<Item = (&Path, Access)> {
        self.paths.iter().map(|(path, access, _)| (Path::new(path), *access))
    }

    pub fn changes(&self, hashes: &HashCache) -> Vec<(&Path, Access)> {
        let paths = self.paths.par_iter().map(|(path, access, state)| (Path::new(path), *access, *state));
        let changed = paths.filter(|(path, access, state)| *state != Some(state_of(path, *access, hashes)));
        changed.map(|(path, access, _)| (path, access)).collect()
    }

    /// Changes with any program that was run, but not with where it lies.
    pub fn programs(&self) -> Fingerprint {
        let programs = self.paths.iter().filter(|(_, access, _)| *access == Access::Executed);
        Fingerprint::of(&programs.filter_map(|(.., state)| *state).sorted().dedup().collect_vec())
    }
}

/// All that the step could learn of the path, apart from dates.
fn state_of(path: &Path, access: Access, hashes: &HashCache) -> Fingerprint {
    let Ok(mut metadata) = path.symlink_metadata() else { return Fingerprint::of(&()) };
    let link = metadata.is_symlink().then(|| path.read_link().ok());
    if link.is_some() {
        metadata = path.metadata().unwrap_or(metadata);
    }
    let contents = match access {
        Access::LookedUp => None,
        _ if metadata.is_dir() => Some(listing(path)),
        _ => metadata.is_file().then(|| hashes.contents(path, &metadata).ok()).flatten(),
    };
    Fingerprint::of(&(link, metadata.mode(), contents))
}

/// An output folder appears after the build, and no build is to depend on that.
fn listing(folder: &Path) -> Fingerprint {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.map(|entry| (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir())));
    let shown = entries.filter(|(name, is_folder)| !(*is_folder && is_own_folder(&folder.join(name))));
    Fingerprint::of(&shown.sorted().collect_vec())
}
