//! Scans an install tree, splits it into packages, derives their dependencies and reports findings.
//!
//! Nothing here prints, writes a file or runs a program.

pub mod checks;
pub mod deps;
pub mod gpu;
pub mod scan;
pub mod split;
pub mod tables;
