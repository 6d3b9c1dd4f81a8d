//! The files that a repository is to hold after this run. Only those that it lacks are staged.
//!
//! A file that is no longer needed stays for a grace period, for clients and mirrors that have an older index.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use rocpack_core::TreePath;
use rocpack_core::save::Staging;
use sha2::{Digest, Sha256};

use super::catalog::{Catalog, WrittenFile};
use super::package::Published;
use super::section::path;
use super::{catalog, takeover};

pub struct Files<'a> {
    folder: &'a Path,
    staging: Staging,
    earlier: BTreeMap<TreePath, WrittenFile>,
    needed: BTreeMap<TreePath, WrittenFile>,
}

impl<'a> Files<'a> {
    pub fn new(folder: &'a Path, staging: Staging, earlier: BTreeMap<TreePath, WrittenFile>) -> Self {
        Self { folder, staging, earlier, needed: BTreeMap::new() }
    }

    /// A folder on the repository's file system, which must be dropped before the commit.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::tempdir_in(self.staging.path())?)
    }

    /// The published files that have their recorded size, with their digests. None is read.
    pub fn present(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let present = self.earlier.iter().filter(|(path, file)| self.has(path, &file.sha256));
        present.map(|(path, file)| (file.sha256.clone(), self.folder.join(path)))
    }

    fn has(&self, path: &TreePath, sha256: &str) -> bool {
        let size = self.folder.join(path).metadata().map(|metadata| metadata.len()).ok();
        self.earlier.get(path).is_some_and(|file| file.sha256 == sha256 && size == Some(file.size))
    }

    /// The bytes of a published file, if they are those that were written.
    pub fn read(&self, path: &TreePath) -> Option<Vec<u8>> {
        let bytes = std::fs::read(self.folder.join(path)).ok()?;
        (self.earlier.get(path)?.sha256 == sha256(&bytes)).then_some(bytes)
    }

    pub fn keep(&mut self, path: &TreePath) {
        if let Some(file) = self.earlier.get(path) {
            self.needed.insert(path.clone(), WrittenFile { unused_since: None, ..file.clone() });
        }
    }

    pub fn write(&mut self, path: &TreePath, bytes: &[u8]) -> Result<()> {
        let file = WrittenFile { sha256: sha256(bytes), size: bytes.len() as u64, unused_since: None };
        self.needed.insert(path.clone(), file);
        self.stage_if_changed(path, bytes)
    }

    fn stage_if_changed(&self, path: &TreePath, bytes: &[u8]) -> Result<()> {
        let published = self.folder.join(path);
        if self.is_ours(path.as_ref()) && std::fs::read(&published).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        let staged = self.staged(path)?;
        fs_err::write(&staged, bytes)?;
        // HTTP and rsync tell versions apart by whole seconds, and would miss a second change within one.
        if let Ok(earlier) = published.metadata().and_then(|metadata| metadata.modified()) {
            let time = SystemTime::now().max(earlier + Duration::from_secs(1));
            fs_err::File::open(&staged)?.file().set_modified(time)?;
        }
        Ok(())
    }

    /// Gives `package` a place if it has none, and puts the file `source` there unless it is there already.
    pub fn place(&mut self, package: &mut Published, source: &Path) -> Result<()> {
        if package.path.is_root() {
            // Caches may keep a package's URL for ever, so other bytes get another one.
            let usual = package.usual_path();
            let occupant = self.needed.get(&usual).or(self.earlier.get(&usual));
            package.path = match occupant.filter(|file| file.sha256 != package.sha256) {
                Some(_) => {
                    usual.parent().unwrap_or_default().join(&path([&package.sha256[..12], usual.file_name()]))
                }
                None => usual,
            };
        }
        let file = WrittenFile { sha256: package.sha256.clone(), size: package.size, unused_since: None };
        if self.needed.insert(package.path.clone(), file).is_none()
            && !self.has(&package.path, &package.sha256)
        {
            let staged = self.staged(&package.path)?;
            std::fs::hard_link(source, &staged).or_else(|_| fs_err::copy(source, &staged).map(drop))?;
        }
        Ok(())
    }

    fn staged(&self, path: &TreePath) -> Result<PathBuf> {
        fs_err::create_dir_all(self.staging.path().join(path.folder()))?;
        Ok(self.staging.path().join(path))
    }

    fn is_ours(&self, path: &Path) -> bool {
        is_ours(&self.earlier, path)
    }

    /// Publishes everything in one step, with `catalog`.
    pub fn commit(self, catalog: &mut Catalog, grace: Duration) -> Result<()> {
        let now = jiff::Timestamp::now().as_second();
        let mut removed = vec![PathBuf::from(takeover::FILE_LIST)];
        catalog.files = self.needed.clone();
        for (path, file) in self.earlier.iter().filter(|(path, _)| !self.needed.contains_key(*path)) {
            let since = file.unused_since.unwrap_or(now);
            if now.saturating_sub(since).max(0).unsigned_abs() >= grace.as_secs() {
                removed.push(path.as_str().into());
            } else {
                catalog.files.insert(path.clone(), WrittenFile { unused_since: Some(since), ..file.clone() });
            }
        }
        self.stage_if_changed(&path([catalog::FILE_NAME]), &serde_json::to_vec_pretty(catalog)?)?;
        self.staging.commit(&removed, |path| is_ours(&self.earlier, path))
    }
}

fn is_ours(written: &BTreeMap<TreePath, WrittenFile>, path: &Path) -> bool {
    path == catalog::FILE_NAME || path.to_str().is_some_and(|path| written.contains_key(path))
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
