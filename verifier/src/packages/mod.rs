//! The packages under test: which files they are, what they hold, and which of them belong together.

mod candidate;
mod extra_checks;
mod features;
mod listing;
mod package;
mod python;
mod selection;
mod set;

pub use extra_checks::ExtraChecks;
pub use features::Feature;
pub use listing::this_machine;
pub use package::TestPackage;
pub use selection::{DistroBuild, select};
pub use set::Packages;
