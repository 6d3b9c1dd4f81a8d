//! GPU targets: what a user asks for, what files really hold, and whether the two agree.
//!
//! A [`GpuTarget`] is any well-formed target ID. A [`GpuTable`] knows which ones exist, and turns the lists
//! that users type into targets. [`GpuCode`] is read from a file, and a [`Proof`] compares a tree with a list.
//! [`kpack`] moves GPU code out of binaries into an archive for each target, and finds it there again.

mod bundle;
mod code;
mod coverage;
mod elf;
pub mod kpack;
mod list;
mod offloading;
mod proof;
mod table;
mod target;
mod target_list;
mod window;

pub(crate) use bundle::is_bundle;
pub use code::{GpuCode, Targets, Unreadable};
pub use proof::{Holders, Proof, Rules};
pub use table::GpuTable;
pub use target::{Feature, GpuTarget, Processor, TargetError};
pub use target_list::TargetList;
