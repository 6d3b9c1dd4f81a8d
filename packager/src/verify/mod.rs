//! Proves that packages install: the real package managers, loader and CMake judge them in a throwaway root.

mod checks;

pub use checks::{Check, Checks};
