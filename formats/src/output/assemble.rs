//! Compresses what some artifacts need, once for all of them, and then frames each.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rocpack_core::event::Observer;
use rocpack_core::interrupt;

use super::Options;
use super::ledger::Receipt;
use super::reuse::{Recipes, bodies_of};
use crate::model::{Artifact, Format, Plan};
use crate::payload::PayloadDigests;
use crate::payload::archive::Dialect;
use crate::payload::{Compressed, Digests, Payload, Request, Resources, Store, StreamKind, archive};
use crate::write::Assembly;
use crate::{payload, write};

pub struct Job<'a> {
    pub plan: &'a Plan,
    pub recipes: &'a Recipes,
    pub folder: &'a Path,
    pub options: &'a Options<'a>,
}

#[derive(Default)]
pub struct Assembled {
    /// By the index of the artifact.
    pub receipts: BTreeMap<usize, Receipt>,
    /// Of each entry, by the index of its contents.
    pub digests: BTreeMap<usize, Vec<Digests>>,
}

/// Where an artifact's payload comes from.
struct Sources {
    /// An index into the plan's contents, and the stream that is wanted of them.
    streams: Vec<(usize, StreamKind)>,
    extras: Dialect,
}

impl Job<'_> {
    /// Writes the `artifacts` of the plan, by index, into the folder.
    pub fn run(&self, artifacts: &[usize], observer: &dyn Observer) -> Result<Assembled> {
        if artifacts.is_empty() {
            return Ok(Assembled::default());
        }
        observer.step("Writing", &rocpack_core::text::count(artifacts.len(), "package"));
        let mut requests = BTreeMap::new();
        let sources: Vec<_> =
            artifacts.iter().map(|&index| self.request(&self.plan.artifacts[index], &mut requests)).collect();
        let Resources { cache, max_memory } = &self.options.resources;
        let compress = |cache| -> Result<_> {
            let store = Store::open(cache, self.folder)?;
            Ok((payload::compress(&requests, &store, *max_memory, observer)?, store))
        };
        let (compressed, _store) = match compress(cache.as_ref()) {
            // The output folder may be on a disk with more room.
            Err(error) if cache.is_some() && is_out_of_space(&error) => compress(None),
            compressed => compressed,
        }?;

        let payload_digests = PayloadDigests::default();
        let write = |(&index, sources)| {
            let artifact = &self.plan.artifacts[index];
            let written = self.write(artifact, sources, &compressed, &payload_digests);
            let (size, sha256) = written.with_context(|| format!("cannot write {}", artifact.file_name))?;
            let (recipe, bodies) =
                (self.recipes.of(index), bodies_of(artifact, |part| compressed[&part].fingerprint));
            Ok((index, Receipt { recipe, bodies, size, sha256 }))
        };
        let receipts =
            artifacts.par_iter().zip(&sources).with_max_len(1).map(write).collect::<Result<_>>()?;
        Ok(Assembled {
            receipts,
            digests: compressed.into_iter().map(|(part, read)| (part, read.digests)).collect(),
        })
    }

    fn request<'p>(&'p self, artifact: &Artifact, requests: &mut BTreeMap<usize, Request<'p>>) -> Sources {
        let mut dialects = write::dialects(self.plan, artifact);
        let extras = dialects.pop().expect("the last dialect is that of the extras");
        let request_stream = |(&index, dialect)| {
            let request = requests.entry(index).or_insert_with(|| Request::new(&self.plan.contents[index]));
            let kind = StreamKind { dialect, compression: artifact.compression };
            request.add(&kind);
            (index, kind)
        };
        Sources { streams: artifact.contents.iter().zip(dialects).map(request_stream).collect(), extras }
    }

    /// Gives the file's size and SHA-256.
    fn write(
        &self,
        artifact: &Artifact,
        sources: &Sources,
        compressed: &BTreeMap<usize, Compressed>,
        payload_digests: &PayloadDigests,
    ) -> Result<(u64, String)> {
        interrupt::check()?;
        let (mut files, mut streams) = (Vec::new(), Vec::new());
        for (index, kind) in &sources.streams {
            let (contents, compressed) = (&self.plan.contents[*index], &compressed[index]);
            let member = |entry| archive::member(&contents.entries, entry, 0, contents.mtime);
            files.extend((0..contents.entries.len()).map(member).zip(compressed.digests.iter().copied()));
            streams.push(compressed.stream(kind));
        }

        let (earlier, mut ending) = (files.len(), Vec::new());
        for index in 0..artifact.extras.len() {
            let member = archive::member(&artifact.extras, index, earlier, artifact.mtime);
            let body = member.entry.body().map(payload::read_whole).transpose()?.unwrap_or_default();
            sources.extras.append(member, &body, &mut ending);
            files.push((member, Digests::of(&body)));
        }
        sources.extras.end(&mut ending);

        let payload = match artifact.format {
            Format::Wheel => {
                let contents = &self.plan.contents[artifact.contents[0]];
                Payload::zip(contents, streams[0], &write::wheel::dist_info(artifact, &files)?)?
            }
            Format::Deb | Format::Rpm | Format::Tgz | Format::Stgz => {
                Payload::new(artifact.compression, &streams, &ending)?
            }
        };
        let package = Assembly {
            artifact,
            files,
            payload: payload_digests.share(payload),
            signer: self.options.signer,
        };
        let path = self.folder.join(&artifact.file_name);
        let sha256 = package.payload.save(&write::frame(&package)?, create(&path, artifact)?)?;
        Ok((fs_err::metadata(path)?.len(), sha256))
    }
}

fn is_out_of_space(error: &anyhow::Error) -> bool {
    let mut kinds = error.chain().filter_map(|cause| cause.downcast_ref().map(std::io::Error::kind));
    kinds.any(|kind| matches!(kind, ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}

fn create(path: &Path, artifact: &Artifact) -> std::io::Result<std::fs::File> {
    let mode = if artifact.format == Format::Stgz { 0o777 } else { 0o666 };
    std::fs::File::options().write(true).create_new(true).mode(mode).open(path)
}
