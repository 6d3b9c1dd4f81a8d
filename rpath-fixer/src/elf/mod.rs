//! The ELF format, in one shape for both classes and byte orders.
//!
//! Whatever the loader uses is found as the loader finds it, through the program headers, so files
//! without section headers read the same. Every offset and size is checked against the file before use.

mod dynamic;
mod image;
mod notes;
mod reader;
mod record;
mod symbol_table;
mod versions;

pub use dynamic::Dynamic;
pub use image::Image;
pub use reader::{Reader, Strings};
pub use record::{Entry, Header, Record, Relocation, Section, Segment, Symbol};
pub use versions::Versions;

/// The smallest page of any system that Linux runs on.
pub const PAGE: u64 = 4096;
