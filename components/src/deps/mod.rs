//! Derives what each package needs from what its files need.
//!
//! The result names sonames, programs and other packages of the release. Turning those into a format's
//! relations is the caller's job, with the help of a [`LibraryTable`].

mod configs;
mod linkage;
mod needs;
mod symbol_version;
mod table;

pub use linkage::{Linkage, Provider};
pub use needs::{LibraryNeed, Needs, derive};
pub use symbol_version::{SymbolVersion, version_numbers};
pub use table::{BasePackage, Interpreter, LibraryTable, SystemLibrary};
