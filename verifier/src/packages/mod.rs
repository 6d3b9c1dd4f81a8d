//! The packages under test: which files they are, what they hold, and which of them belong together.

mod candidate;
mod features;
mod python;
mod selection;
mod set;
mod subject;

pub use features::Feature;
pub use selection::{Cut, select};
pub use set::Set;
pub use subject::{Subject, this_machine};
