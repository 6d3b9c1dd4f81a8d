//! Scans an install tree, splits it into packages, derives their dependencies and reports findings.
//!
//! Nothing here prints or writes a file, and tables of libraries and GPUs come in as values.

pub mod checks;
pub mod deps;
pub mod diagnostic;
pub mod gpu;
pub mod path;
pub mod scan;
pub mod split;
pub mod stamp;

pub use diagnostic::{Diagnostic, Place, Severity};
pub use path::{Prefix, TreePath};
pub use stamp::Stamp;
