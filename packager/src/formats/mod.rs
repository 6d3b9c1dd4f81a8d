//! The package formats.

pub mod read;
