//! Reads all that a plan needs from this machine.

pub mod base;
pub mod environment;
pub mod host;
pub mod preflight;
