//! The packages under test: which files they are, what they hold, and which of them belong together.

mod features;
mod selection;
mod set;
mod subject;

pub use features::{Feature, PythonModules};
pub use selection::{Cut, select};
pub use set::Set;
pub use subject::{Subject, install_tree};
