//! Lays a rocpack release over the rest. It goes in first, so that what it hides never enters the stream.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::index::Index;
use formats::model::Format;
use formats::payload::sha256_of;
use formats::read::{Kind, Member};
use itertools::Itertools;
use rocpack_core::error::Refusal;
use rocpack_core::event::Progress;
use rocpack_core::{Diagnostic, Globs, Place, TreePath, codes};

use super::visit_tarball;
use crate::stream::{Bytes, Merge, Origin, Sink};

pub type Visitor<'a> = dyn FnMut(&Origin, Member, Bytes) -> Result<()> + 'a;

#[derive(Default)]
pub struct Overlay {
    pub tarballs: Vec<PathBuf>,
    replaces: Globs,
}

impl Overlay {
    pub fn open(folder: &Path) -> Result<Self> {
        let mut records = Index::read(folder)?.unwrap_or_default().artifacts;
        records.retain(|record| record.format == Format::Tgz);
        let refusal = |cause: String, help| {
            Refusal::usage(
                Diagnostic::new(codes::NO_RELEASE, cause).at(Place::file(folder.display())).help(help),
            )
        };
        if records.is_empty() {
            let help = "name the --out folder of a `rocpack release` whose formats include tgz";
            return Err(refusal("this folder has no release.json that lists a TGZ".to_owned(), help));
        }
        if let Some(project) = records.iter().map(|record| &record.project).duplicates().next() {
            let help = "pack the one that is meant into a folder of its own";
            return Err(refusal(format!("this folder holds several releases of {project}"), help));
        }
        let mut tarballs = Vec::new();
        for record in &records {
            let path = folder.join(&record.file_name);
            record.ensure_describes(&sha256_of(&path)?, &path)?;
            tarballs.push(path);
        }
        let replaces = Globs::new(records.iter().flat_map(|record| &record.replaces))
            .map_err(|why| refusal(why, "correct `replaces` in the manifest, and pack it again"))?;
        Ok(Self { tarballs, replaces })
    }
}

pub struct Layers<'a, S> {
    merge: Merge<S>,
    replaces: &'a Globs,
    progress: &'a Progress<'a>,
    /// The release's files and links.
    on_top: HashSet<TreePath>,
}

impl<'a, S: Sink> Layers<'a, S> {
    pub fn new(mut merge: Merge<S>, release: &'a Overlay, progress: &'a Progress) -> Result<Self> {
        let mut on_top = HashSet::new();
        for tarball in &release.tarballs {
            visit_tarball(tarball, progress, &mut |origin, member, bytes| {
                on_top.extend((member.kind != Kind::Directory).then(|| member.path.clone()));
                merge.add(origin, &member, bytes)
            })?;
        }
        Ok(Self { merge, replaces: &release.replaces, progress, on_top })
    }

    /// Adds what the release leaves of the members that `visit` gives.
    pub fn add_below(&mut self, visit: impl Fn(&Progress, &mut Visitor) -> Result<()>) -> Result<()> {
        let mut orphans = HashMap::<_, Vec<_>>::new();
        visit(self.progress, &mut |origin, member, bytes| {
            match &member.kind {
                _ if self.hides(&member.path) => {}
                Kind::HardLink { target } if self.hides(target) => {
                    orphans.entry(target.clone()).or_default().push(member.path);
                }
                _ => self.merge.add(origin, &member, bytes)?,
            }
            Ok(())
        })?;
        if orphans.is_empty() {
            return Ok(());
        }
        // The bytes of these hard links went by under a hidden name, so the source is read once more.
        visit(&Progress::unseen(), &mut |origin, member, bytes| {
            let names = orphans.remove(&member.path).unwrap_or_default();
            let Some((first, others)) = names.split_first() else { return Ok(()) };
            self.merge.add(origin, &Member { path: first.clone(), ..member.clone() }, bytes)?;
            let link = Member { kind: Kind::HardLink { target: first.clone() }, size: 0, ..member };
            others.iter().cloned().try_for_each(|path| {
                self.merge.add(origin, &Member { path, ..link.clone() }, Bytes::Stream(&mut io::empty()))
            })
        })
    }

    pub fn into_merge(self) -> Merge<S> {
        self.merge
    }

    fn hides(&self, path: &TreePath) -> bool {
        self.on_top.contains(path) || self.replaces.matches(path)
    }
}
