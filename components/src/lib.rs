//! Scans an install tree, splits it into packages, derives their dependencies and reports findings.
//!
//! Nothing here prints or runs a program, and only [`gpu::kpack`] writes files.

pub mod checks;
pub mod deps;
pub mod gpu;
pub mod scan;
pub mod split;
pub mod tables;
