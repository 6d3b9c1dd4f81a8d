//! Reads a package's files, and compresses them on all cores for every format that wants them.
//!
//! A payload is a list of *runs*, each compressed without knowledge of the others. The plan alone decides where
//! a run ends, so the bytes never depend on the number of jobs. A large file's runs hold no archive header, so
//! they serve tar and cpio alike. No run holds package metadata, so one stream serves every distribution.
//!
//! The [`Store`] keeps each run under the fingerprint of what went into it, for this invocation and later ones.
//! A format then frames the runs as a [`Payload`].

pub mod archive;
mod body;
mod cache;
mod chunk;
mod codec;
mod compress;
mod digests;
mod file_digests;
mod framed;
mod in_order;
mod layout;
mod request;
mod runs;
mod store;
mod task;
mod workers;
mod writer;
mod zip;

pub use body::{read, read_whole};
pub use cache::Cache;
pub use chunk::fingerprint;
pub use compress::compress;
pub use digests::{Digester, Digests, Hashing, Wanted, sha256_of};
pub use file_digests::read as digest_entry;
pub use framed::{Frame, Payload, PayloadDigests};
pub use request::{Compressed, Request, Stream, StreamKind};
pub use store::Store;
pub use writer::ParallelWriter;

/// What compression may use. None of it changes the bytes of a package.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub cache: Option<Cache>,
    /// In bytes. Fewer jobs run at once if that is needed to stay within it.
    pub max_memory: Option<u64>,
}
