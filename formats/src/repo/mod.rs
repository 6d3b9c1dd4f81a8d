//! apt and dnf repositories.
//!
//! The repositories' metadata comes from apt-ftparchive and createrepo_c, and every signature from gpg.

mod ledger;
mod metadata;
mod publish;
mod resign;

pub use metadata::write_metadata;
pub use publish::{PUBLIC_KEY, Repository, publish};
