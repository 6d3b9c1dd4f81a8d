//! GPU targets: what a user asks for.
//!
//! A [`GpuTarget`] is any well-formed target ID. A [`GpuTable`] knows which ones exist, and turns the lists
//! that users type into targets.

mod list;
mod table;
mod target;

pub use table::GpuTable;
pub use target::{Feature, GpuTarget, Processor, TargetError};
