//! Reads what the loader needs from ELF files, decides their run paths, and edits them.
//!
//! | To | Use |
//! |---|---|
//! | learn what a file is and needs | [`ElfFacts::read`], [`DynamicSymbols::read`] |
//! | find a needed library in a tree | [`Resolver`] |
//! | decide the run paths of a tree | [`Rule`] |
//! | change a run path in a stream | [`Edit`] |
//! | add a section, and drop the contents of another | [`SectionEditor`] |
//! | change run paths on disk | [`set_run_path`], [`fix_tree`] |
//!
//! Nothing here reads a whole file: the cost follows the headers and the edit.

mod commit;
mod edit;
mod elf;
mod error;
mod facts;
mod machine;
mod paths;
mod reach;
mod resolver;
mod rule;
mod run_path;
mod source;
mod symbols;
mod tree;

pub use commit::{copy_with_run_path, has_capabilities, open_regular_file, set_run_path};
pub use edit::{Edit, LoadedSection, Patch, SectionEdit, SectionEditor};
pub use error::Error;
pub use facts::{ElfFacts, ElfKind};
pub use machine::{Machine, main_machine};
pub use paths::{
    after_origin, is_installed_location, is_system_path, normalize, origin_entry, relative_path,
};
pub use reach::Reach;
pub use resolver::{Dependent, Found, Owner, Resolver, is_library_folder};
pub use rule::{Decision, DropReason, InstalledFile, Note, Rule, is_library_on_host};
pub use run_path::{RunPath, Tag};
pub use source::ReadAt;
pub use symbols::{DynamicSymbols, UndefinedSymbol};
pub use tree::{FileReport, Outcome, TreeOptions, fix_tree};
