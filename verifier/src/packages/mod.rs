//! The packages under test: which files they are, what they hold, and which of them belong together.

mod candidate;
mod features;
mod package;
mod python;
mod selection;
mod set;

pub use features::Feature;
pub use package::{TestPackage, this_machine};
pub use selection::{DistroBuild, select};
pub use set::Packages;
