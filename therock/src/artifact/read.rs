//! Reads an artifact, folder or archive, as if its stage folders were one.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use formats::read::{Kind, Member, Package, file_size, limits};
use rocpack_core::event::Progress;
use rocpack_core::{Diagnostic, Place, TreePath, codes};

use super::{Manifest, checksum};
use crate::stream::{Bytes, Found, Origin, walk};

pub struct Item<'a> {
    pub origin: &'a Origin,
    /// As the artifact has it.
    pub stored: &'a Member,
    /// Without the stage folder, in its path and in a hard link's target.
    pub member: Member,
    pub bytes: Bytes<'a>,
}

pub enum Artifact<'a> {
    Folder(Folder<'a>),
    Archive(&'a Path),
}

impl<'a> Artifact<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        Ok(if path.is_dir() { Self::Folder(Folder::read(path)?) } else { Self::Archive(path) })
    }

    pub fn path(&self) -> &Path {
        let (Self::Folder(Folder { path, .. }) | Self::Archive(path)) = self;
        path
    }

    /// What a visit adds to its progress.
    pub fn size(&self) -> u64 {
        match self {
            Self::Folder(folder) => folder.size(),
            Self::Archive(path) => file_size(path),
        }
    }

    /// Calls `each` with every member. What it makes of them counts only once this has succeeded.
    pub fn visit(&self, progress: &Progress, each: impl FnMut(Item) -> Result<()>) -> Result<Manifest> {
        match self {
            Self::Folder(folder) => folder.visit(progress, each).map(|()| folder.manifest.clone()),
            Self::Archive(path) => visit_archive(path, progress, each),
        }
    }
}

fn visit_archive(
    archive: &Path,
    progress: &Progress,
    mut each: impl FnMut(Item) -> Result<()>,
) -> Result<Manifest> {
    let mut manifest = None;
    checksum::while_checking(archive, || {
        Package::open(archive)?.visit_counting(progress, |member, bytes| {
            visit_member(archive, &mut manifest, member, bytes, &mut each)
        })
    })?;
    manifest.ok_or_else(|| malformed(archive, "it is empty".to_owned()))
}

fn visit_member(
    archive: &Path,
    manifest: &mut Option<Manifest>,
    member: &Member,
    bytes: &mut dyn Read,
    each: &mut impl FnMut(Item) -> Result<()>,
) -> Result<()> {
    // Given several folders, fileset_tool.py stores a manifest before each.
    if member.path.as_str() == Manifest::FILE_NAME && member.size <= limits::HEADER {
        return Ok(manifest.get_or_insert_default().add_lines(&std::io::read_to_string(bytes)?, archive)?);
    }
    let Some(manifest) = manifest else {
        return Err(malformed(archive, format!("its first member is not {}", Manifest::FILE_NAME)));
    };
    let outside = |path| malformed(archive, format!("`{path}` lies in no folder that the manifest lists"));
    let (basedir, path) = match manifest.locate(&member.path) {
        Some(place) => place,
        None if member.kind == Kind::Directory => return Ok(()),
        None => return Err(outside(&member.path)),
    };
    let kind = match &member.kind {
        Kind::HardLink { target } => {
            Kind::HardLink { target: manifest.locate(target).ok_or_else(|| outside(target))?.1 }
        }
        other => other.clone(),
    };
    let flattened = Member { path, kind, mode: flattened_mode(member), ..member.clone() };
    each(Item {
        origin: &origin(archive, basedir),
        stored: member,
        member: flattened,
        bytes: Bytes::Stream(bytes),
    })
}

pub struct Folder<'a> {
    path: &'a Path,
    pub manifest: Manifest,
    /// One list for each stage folder.
    contents: Vec<Vec<Found>>,
}

impl<'a> Folder<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let manifest = Manifest::of_folder(path)?;
        let list = |basedir: &TreePath| {
            let stage = path.join(basedir);
            let mut found = if stage.exists() { walk(&stage)? } else { vec![] };
            found.retain(|found| !basedir.is_root() || found.path().as_str() != Manifest::FILE_NAME);
            Ok(found)
        };
        let contents = manifest.basedirs.iter().map(list).collect::<Result<_>>()?;
        Ok(Self { path, manifest, contents })
    }

    /// All that it holds, each with its stage folder.
    pub fn into_files(self) -> impl Iterator<Item = (TreePath, Found)> {
        let stages = self.manifest.basedirs.into_iter().zip(self.contents);
        stages.flat_map(|(stage, files)| files.into_iter().map(move |found| (stage.clone(), found)))
    }

    /// The time of its newest file. Those of folders, links and the manifest only say when it was sliced.
    pub fn mtime(&self) -> u64 {
        let files = self.contents.iter().flatten().filter(|found| found.member.kind == Kind::File);
        files.map(|found| found.member.mtime).max().unwrap_or(0)
    }

    /// The bytes of all its files.
    pub fn size(&self) -> u64 {
        self.contents.iter().flatten().map(|found| found.member.size).sum()
    }

    /// Members get the time that they would have in the folder's archive.
    pub fn visit(&self, progress: &Progress, mut each: impl FnMut(Item) -> Result<()>) -> Result<()> {
        let mtime = self.mtime();
        for (basedir, contents) in self.manifest.basedirs.iter().zip(&self.contents) {
            let origin = &origin(self.path, basedir);
            for found in contents {
                let stored = &Member { path: basedir.join(found.path()), mtime, ..found.member.clone() };
                let member = Member { mode: flattened_mode(stored), mtime, ..found.member.clone() };
                each(Item { origin, stored, member, bytes: Bytes::OnDisk(found) })?;
                progress.advance(found.member.size);
            }
        }
        Ok(())
    }
}

/// TheRock's flattening keeps only the execute bits.
fn flattened_mode(member: &Member) -> u32 {
    if member.kind == Kind::Directory { 0o755 } else { 0o644 | member.mode & 0o111 }
}

fn origin(artifact: &Path, basedir: &TreePath) -> Origin {
    format!("{} ({basedir})", artifact.display()).into()
}

fn malformed(archive: &Path, cause: String) -> anyhow::Error {
    Diagnostic::new(codes::BAD_ARTIFACT, cause)
        .at(Place::file(archive.display()))
        .help("make it with `rocpack therock artifact-archive`; a plain tarball is no artifact")
        .into()
}
