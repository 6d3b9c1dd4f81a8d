//! Proves that packages install: the real package managers, loader and CMake judge them in a throwaway root.

mod checks;

pub use checks::{BroughtFile, CacheValue, Check, Checks, CmakeProject, FindPackage, Needed};
