//! TheRock's artifacts: a manifest of stage folders, and some of the files of each, as a folder or an archive.

pub mod checksum;
mod manifest;
mod name;
mod read;
mod write;

pub use manifest::Manifest;
pub use name::{ArtifactName, Catalog, GENERIC};
pub use read::{Artifact, Folder, Item};
pub use write::ArtifactWriter;
