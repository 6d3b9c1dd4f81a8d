//! The files of the artifacts, each scanned once.

use std::path::Path;

use anyhow::Result;
use components::scan::Tree;
use components::split::are_identical;
use rocpack_core::{Detail, Diagnostic, TreePath, codes};

use crate::artifact::{ArtifactName, Manifest};
use crate::store::{ArtifactStore, StageFolder};

/// One tree for each stage folder.
pub struct Sources<'a>(Vec<(&'a ArtifactName, Tree)>);

impl<'a> Sources<'a> {
    pub fn scan(store: &'a ArtifactStore) -> Result<Self> {
        let is_payload = |below: &Path| below != Path::new(Manifest::FILE_NAME);
        let stages = store.stages().filter(|stage| stage.folder.exists());
        let scan = |stage: &'a StageFolder| {
            Ok((&stage.artifact, Tree::scan_where(&stage.folder, &TreePath::default(), is_payload)?))
        };
        stages.map(scan).collect::<Result<_>>().map(Self)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a ArtifactName> {
        self.0.iter().map(|(name, _)| *name)
    }

    pub fn newest_mtime(&self) -> u64 {
        let entries = self.0.iter().flat_map(|(_, tree)| tree.iter());
        entries.filter(|(_, entry)| entry.file().is_some()).map(|(_, entry)| entry.mtime).max().unwrap_or(0)
    }

    /// The chosen artifacts as one tree, with a finding if two of them differ at a path.
    pub fn flatten(&self, is_chosen: impl Fn(&ArtifactName) -> bool) -> (Tree, Option<Diagnostic>) {
        let (mut all, mut collisions) = (Tree::default(), Vec::new());
        for (artifact, tree) in self.0.iter().filter(|(name, _)| is_chosen(name)) {
            for (path, entry) in tree.iter() {
                match all.get(path.as_str()) {
                    None => drop(all.insert(path.clone(), entry.clone())),
                    Some(first) if are_identical(first, entry) => {}
                    Some(_) => {
                        collisions.push(Detail::about(path, format!("{artifact} has other contents there")))
                    }
                }
            }
        }
        (all, codes::ARTIFACT_COLLISION.finding(collisions))
    }
}
