//! Writes an artifact's archive as TheRock's reader demands it: the manifest, then only what lies below its folders.

use std::path::Path;

use anyhow::Result;
use formats::model::Compression;
use formats::read::Member;

use super::Manifest;
use crate::stream::{Archive, Bytes, Merge, Naming, Sink, TarWriter};

pub struct ArtifactWriter {
    tar: TarWriter,
    manifest: Manifest,
}

impl ArtifactWriter {
    /// The paths that are added must begin with a stage folder.
    pub fn create(
        path: &Path,
        manifest: Manifest,
        compression: Compression,
        mtime: u64,
    ) -> Result<Merge<Self>> {
        let text = manifest.to_string();
        let tar = TarWriter::create(path, Some(compression), Naming::Plain, Some(mtime))?;
        let mut merge = Merge::new(Self { tar, manifest });
        merge.add_text(&"the manifest".into(), Manifest::path(), &text, mtime)?;
        Ok(merge)
    }

    pub fn finish(self, folder: &Path) -> Result<Archive> {
        self.tar.finish(folder)
    }
}

impl Sink for ArtifactWriter {
    fn put(&mut self, member: &Member, bytes: Bytes) -> Result<()> {
        let belongs =
            member.path.as_str() == Manifest::FILE_NAME || self.manifest.locate(&member.path).is_some();
        if belongs { self.tar.put(member, bytes) } else { Ok(()) }
    }
}
