//! Reads an install tree once, into a value that every later step works on.
//!
//! The walk reads the first bytes of each file, ELF headers and small CMake and pkg-config files, and no other
//! contents. What no package can hold (devices, sockets, illegal names) is refused here, all of it at once.

mod content;
mod tree;
mod walk;

pub use content::{Content, Shebang, is_code, is_config};
pub use tree::{Entry, File, LinkGroup, Node, Resolution, Tree};
