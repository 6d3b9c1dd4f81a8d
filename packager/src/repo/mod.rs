//! What a release needs to be trusted and fetched: signatures, a bill of materials, and repositories.
//!
//! The repositories' metadata comes from apt-ftparchive and createrepo_c, and every signature from gpg.

mod ledger;
mod metadata;
mod publish;
mod resign;
mod sbom;
mod signer;

pub use metadata::write_metadata;
pub use publish::{PUBLIC_KEY, Repository, publish};
pub use sbom::sbom;
pub use signer::{KeyAlgorithm, Signer};
