//! kpack, TheRock's way to ship the GPU code of HIP binaries in one archive for each GPU target.
//!
//! A HIP binary has a *wrapper* for each source file, which points to that file's offload bundle. Splitting moves the
//! bundles' code objects into archives, and points every wrapper to a [`Reference`] that says where those are. At run
//! time, wrapper number N looks for the key `NAME#N` in the archive for its GPU.
//!
//! [`FatBinary`] and [`write_archives`] split, and [`KpackFiles`] follows references as the runtime would.

mod archive;
mod binary;
mod extract;
mod lookup;
mod reference;
mod write;

pub use archive::{ArchiveIndex, is_archive};
pub use binary::FatBinary;
pub use lookup::{KpackFile, KpackFiles};
pub use reference::{Reference, archive_path};
pub use write::write_archives;

/// Reads MessagePack that is nested no deeper than kpack's own.
fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, super::Unreadable> {
    let mut decoder = rmp_serde::Deserializer::from_read_ref(bytes);
    decoder.set_max_depth(16);
    Ok(T::deserialize(&mut decoder)?)
}
