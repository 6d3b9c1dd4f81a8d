//! Package files: the neutral [`model`], the code that can [`write`](mod@write) and [`read`] each format, and the folders
//! that packages end up in ([`output`], [`repo`]). Nothing here knows of CMake or ELF.

pub mod build_record;
pub mod distro;
pub mod index;
pub mod model;
pub mod output;
pub mod payload;
pub mod previous;
pub mod read;
pub mod repo;
pub mod signer;
pub mod write;
