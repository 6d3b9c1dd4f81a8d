//! Reads each file once, and compresses it on all cores for every format that wants it.
//!
//! A payload is a list of *runs*, each compressed without knowledge of the others. Large files are cut into
//! slices and small ones gathered into batches, by the plan alone, so the bytes never depend on the number
//! of jobs. A large body's runs hold no archive header, so they serve tar and cpio alike; no run holds
//! package metadata, so one stream serves every distribution.
//!
//! Runs land in a [`Spool`] in whatever order they finish. A format then frames them as a [`Payload`].

pub mod archive;
mod body;
mod codec;
mod compress;
mod cut;
mod digests;
mod framed;
mod relay;
mod segments;
mod spool;
mod task;
mod writer;

pub use body::{read, read_whole};
pub use compress::{Compressed, Request, Stream, StreamKind, compress};
pub use digests::{Digester, Digests, Hashing, Wanted, sha256_of};
pub use framed::{Frame, Payload};
pub use spool::Spool;
pub use writer::ParallelWriter;
