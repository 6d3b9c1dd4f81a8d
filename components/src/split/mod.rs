//! Divides the files of a release among its packages.
//!
//! A component's claim beats a glob's, and a glob's beats `rest`. Nothing is settled by order: a file that
//! no package claims, or that two claim equally, is an error.

mod claim;
mod layout;
mod mentions;

pub use claim::{Claim, Staged};
pub use layout::{Layout, PackageId, are_identical};
pub use mentions::mentioned;
