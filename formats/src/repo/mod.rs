//! apt, dnf, zypper and pip repositories that grow with each release.
//!
//! The [`catalog`] says what is published. A run edits it, and then writes the files that it calls for and the
//! repository lacks, all in one step. What an index says of a package comes from apt-ftparchive or createrepo_c,
//! once, and is carried from index to index after that.

mod apt;
mod catalog;
mod dnf;
mod edit;
mod entries;
mod files;
mod incoming;
mod indexes;
mod needs;
mod package;
mod pip;
mod section;
mod selector;
mod sources;
mod store;
mod takeover;
mod update;

pub use dnf::write_metadata;
pub use edit::Changes;
pub use package::Published;
pub use section::FolderName;
pub use selector::Selector;
pub use sources::{BaseUrl, Repository};
pub use update::{Request, Updated, list, update};

/// The name of the public key in each top folder of a signed repository.
const PUBLIC_KEY: &str = "key.asc";
