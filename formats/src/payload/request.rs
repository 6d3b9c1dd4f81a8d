//! What the formats ask of one package's files, and what they get.

use rocpack_core::Fingerprint;

use super::archive::Dialect;
use super::codec::Checksum;
use super::digests::Digests;
use super::runs::Run;
use crate::model::{Compression, Contents};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamKind {
    pub dialect: Dialect,
    pub compression: Compression,
}

pub struct Request<'a> {
    pub(super) contents: &'a Contents,
    pub(super) streams: Vec<StreamKind>,
}

impl<'a> Request<'a> {
    pub fn new(contents: &'a Contents) -> Self {
        Self { contents, streams: vec![] }
    }

    /// Asks for a stream, unless somebody has already.
    pub fn add(&mut self, kind: &StreamKind) {
        if !self.streams.contains(kind) {
            self.streams.push(kind.clone());
        }
    }
}

pub struct Compressed {
    pub(super) streams: Vec<Stream>,
    /// One for each entry.
    pub digests: Vec<Digests>,
    /// Of the bodies of all entries, as [`fingerprint`](super::fingerprint) gives it.
    pub fingerprint: Fingerprint,
}

impl Compressed {
    pub fn stream(&self, kind: &StreamKind) -> &Stream {
        self.streams.iter().find(|stream| stream.kind == *kind).expect("every stream was requested")
    }
}

/// The runs of an archive that still lacks its end.
pub struct Stream {
    pub(super) kind: StreamKind,
    pub(super) runs: Vec<Run>,
    pub(super) checksum: Checksum,
}
