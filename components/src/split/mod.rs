//! Shares a project's files out among its packages.

mod globs;

pub use globs::Globs;
