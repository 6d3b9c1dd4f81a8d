//! The package formats. A writer frames a finished payload, and knows only the neutral model.

mod deb;
mod limits;
mod rpm;
mod stgz;
pub mod wheel;

use std::collections::BTreeSet;

use anyhow::Result;

pub use limits::refusals;

use crate::model::{Artifact, Entry, EntryKind, Format, Plan};
use crate::payload::archive::{Dialect, Member};
use crate::payload::{Digests, Frame, Payload};
use crate::signer::Signer;

/// An artifact whose files have been read.
pub struct Assembly<'a> {
    pub artifact: &'a Artifact,
    pub files: Vec<(Member<'a>, Digests)>,
    pub payload: Payload,
    pub signer: Option<&'a Signer>,
}

/// What a format puts before and after the payload.
pub fn frame(package: &Assembly) -> Result<Frame> {
    let head_only = |head| Frame { head, tail: vec![] };
    match package.artifact.format {
        Format::Deb => deb::frame(package),
        Format::Rpm => rpm::head(package).map(head_only),
        Format::Tgz | Format::Wheel => Ok(Frame::default()),
        Format::Stgz => stgz::head(package).map(head_only),
    }
}

/// How each of an artifact's contents is archived, and last how its extras are.
pub fn dialects(plan: &Plan, artifact: &Artifact) -> Vec<Dialect> {
    let mut known_folders = BTreeSet::new();
    let dialect_for = |entries: &[Entry]| match artifact.format {
        Format::Deb => Dialect::Deb,
        Format::Wheel => Dialect::Zip,
        Format::Rpm => rpm::dialect(plan.entries_of(artifact), &artifact.metadata),
        Format::Tgz | Format::Stgz => {
            let prefix = artifact.prefix.below_root().clone();
            let folders = entries.iter().filter(|entry| matches!(entry.kind, EntryKind::Directory { .. }));
            let repeated =
                folders.map(|folder| &folder.path).filter(|&path| !known_folders.insert(path.clone()));
            Dialect::Relative { prefix, known_folders: repeated.cloned().collect() }
        }
    };
    plan.parts_of(artifact).map(dialect_for).collect()
}
