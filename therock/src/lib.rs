//! A front end for TheRock's files: descriptors, artifacts, the distribution tarball and `package.json`.
//!
//! ```text
//! stage folders ─slice─▶ artifact folders ─split─▶ more of them ─archive─▶ archives ─▶ flatten, dist, packages, wheels
//! ```
//!
//! Artifacts and tarballs are streamed, through `stream`. Native packages go through the planner.

mod archive;
mod artifact;
mod build_manifest;
mod descriptor;
mod dist;
mod export;
mod fileset;
mod flatten;
mod glob;
mod linking;
mod packages;
mod slice;
mod split;
mod store;
mod stream;
mod version;
mod wheels;

pub use archive::archive;
pub use dist::{Dist, Family, TestTarballs};
pub use export::export;
pub use fileset::{CopyOptions, Fileset, Strictness};
pub use flatten::{flatten, split_artifacts};
pub use packages::{Packaged, Packaging};
pub use slice::Slicing;
pub use split::{SplitInput, Splitting};
pub use stream::{Archive, Placement};
pub use version::RocmVersion;
pub use wheels::Wheels;
