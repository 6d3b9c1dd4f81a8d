//! Decides which file goes in which package, with what edits and relations. What can be refused is refused here.
//!
//! [`plan`] reads as the list of steps. Each adds its findings to one list, so that a single run shows all that
//! is wrong; only what makes the later steps meaningless ends it early.

pub mod check;
mod gather;
pub mod generate;
mod input;
mod keys;
mod plan;

pub use gather::environment::source_date_epoch;
pub use gather::host::{debian_packages_of_library, is_system_library};
pub use gather::preflight::preflight;
pub use input::package_set::PackageSet;
pub use input::{Base, Input, Project, Stage};
pub use keys::*;
pub use plan::plan;
