//! Writes members into an empty folder. Files that are on disk wait until the end, and go on all cores.

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::read::{Kind, Member, Unpacker};
use rayon::prelude::*;
use rocpack_core::{TreePath, interrupt, save};

use super::{Bytes, Sink};

/// How a file that is on disk gets to its new place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// By a hard link, or by a copy where the file system allows none.
    Link,
    Copy,
}

pub struct FolderWriter {
    root: PathBuf,
    placement: Placement,
    unpacker: Unpacker,
    files: Vec<(PathBuf, PathBuf)>,
    hard_links: Vec<(PathBuf, PathBuf)>,
}

impl FolderWriter {
    pub fn new(root: &Path, placement: Placement) -> Result<Self> {
        let unpacker = Unpacker::new(root)?;
        Ok(Self { root: root.to_owned(), placement, unpacker, files: vec![], hard_links: vec![] })
    }

    pub fn finish(self) -> Result<()> {
        self.files.par_iter().try_for_each(|(from, to)| place(from, to, self.placement))?;
        self.hard_links.iter().try_for_each(|(from, to)| place(from, to, Placement::Link))?;
        self.unpacker.finish()
    }
}

impl Sink for FolderWriter {
    fn put(&mut self, member: &Member, bytes: Bytes) -> Result<()> {
        let path = self.root.join(&member.path);
        match (&member.kind, bytes) {
            (Kind::HardLink { target }, _) => self.hard_links.push((self.root.join(target), path)),
            (Kind::File, Bytes::OnDisk(found)) => self.files.push((found.source.clone(), path)),
            (_, Bytes::OnDisk(_)) => self.unpacker.write(member, &mut std::io::empty())?,
            (_, Bytes::Stream(stream)) => self.unpacker.write(member, stream)?,
        }
        Ok(())
    }

    fn stored_at(&self, path: &TreePath) -> Option<PathBuf> {
        Some(self.root.join(path))
    }
}

fn place(from: &Path, to: &Path, placement: Placement) -> Result<()> {
    interrupt::check()?;
    if placement == Placement::Link && std::fs::hard_link(from, to).is_ok() {
        return Ok(());
    }
    save::copy_with_date(from, to)
}
