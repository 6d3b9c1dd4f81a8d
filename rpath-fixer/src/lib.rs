//! Reads what the loader needs from ELF files, decides their run paths, and edits them.
//!
//! | To | Use |
//! |---|---|
//! | learn what a file is and needs | [`ElfFacts::read`], [`DynamicSymbols::read`] |
//! | find a needed library in a tree | [`Resolver`] |
//! | decide a file's run path | [`Rule`] |
//! | change a run path in a stream | [`Edit`] |
//!
//! Nothing here reads a whole file: the cost follows the headers and the edit.

mod edit;
mod elf;
mod error;
mod facts;
mod machine;
mod paths;
mod resolver;
mod rule;
mod run_path;
mod source;
mod symbols;

pub use edit::{Edit, Patch};
pub use error::Error;
pub use facts::{ElfFacts, ElfKind};
pub use machine::{Machine, main_machine};
pub use paths::{normalize, relative_path};
pub use resolver::{Found, Owner, Resolver, Seeker};
pub use rule::{Decision, DropReason, Note, Rule, is_library_on_host};
pub use run_path::{RunPath, Tag};
pub use source::ReadAt;
pub use symbols::{DynamicSymbols, UndefinedSymbol};
