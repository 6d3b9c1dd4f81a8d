//! Decides which file goes in which package, with what edits and relations. What can be refused is refused here.
//!
//! An [`Input`] goes through two halves: `gather` looks at this machine, and `plan` is a function from what that
//! found to the [`Plan`]. `keys` has the manifest's packaging keys, which the input is made of.

pub mod check;
mod gather;
pub mod generate;
mod input;
mod keys;
mod plan;
pub mod survey;
pub mod wheel;

use formats::model::Plan;
use rocpack_core::event::Observer;

pub use gather::environment::source_date_epoch;
pub use gather::host::{debian_packages_of_library, is_system_library};
pub use gather::preflight::preflight;
pub use input::package_set::PackageSet;
pub use input::{Base, DEFAULT_WORK_DIR, Declared, Input, Policy, Project, Replacement, Stage};
pub use keys::*;

pub fn plan(input: &Input, observer: &dyn Observer) -> anyhow::Result<Plan> {
    plan::plan(input, gather::gather(input, observer)?)
}
