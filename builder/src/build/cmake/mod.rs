//! What CMake is given, and what is read from the files that it writes.

pub mod cache;
pub mod install_script;
pub mod log;
pub mod options;
