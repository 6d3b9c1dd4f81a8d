//! What every other crate of rocpack shares: findings and errors, checked paths, child processes, and
//! writing files whole or not at all.

pub mod allow;
pub mod codes;
mod detail;
pub mod diagnostic;
pub mod error;
pub mod event;
pub mod fingerprint;
mod globs;
pub mod install_tree;
pub mod interrupt;
pub mod json;
pub mod lock;
pub mod path;
pub mod process;
mod python_version;
pub mod save;
pub mod text;
pub mod text_file;

pub use allow::Allow;
pub use detail::{Detail, Subject};
pub use diagnostic::{Diagnostic, Place, Severity};
pub use fingerprint::{Fingerprint, Stamp};
pub use globs::Globs;
pub use path::{Prefix, TreePath};
pub use python_version::PythonVersion;
