//! Describes packages and releases to people: `inspect`, `diff` and `report`.
//!
//! All three start from an [`Inventory`], which one pass over a package's payload makes. They judge by the
//! packages' own bytes, so they work on anybody's; a folder's `release.json` only adds what bytes cannot say.

mod code;
pub mod diff;
mod inventory;
pub mod page;
pub mod rebuild;
mod release;
pub mod text;

pub use code::Code;
pub use inventory::{File, Inventory};
pub use release::{Listed, ReleaseFolder, Set};
