//! What the formats ask of one package's files, and what they get.

use std::sync::Arc;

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

    /// Asks for a stream, unless somebody has already, and gives its position.
    pub fn add(&mut self, kind: StreamKind) -> usize {
        self.streams.iter().position(|known| *known == kind).unwrap_or_else(|| {
            self.streams.push(kind);
            self.streams.len() - 1
        })
    }
}

pub struct Compressed {
    /// In the order of the request.
    pub streams: Vec<Stream>,
    /// Of the bodies of all entries, as [`fingerprint`](super::fingerprint) gives it.
    pub fingerprint: Fingerprint,
}

/// The runs of an archive that still lacks its end.
pub struct Stream {
    pub(super) runs: Vec<Run>,
    pub(super) checksum: Checksum,
    /// One for each entry, with the digest that the archive's format needs.
    pub digests: Arc<[Digests]>,
}
