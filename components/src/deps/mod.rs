//! Derives what each package needs from what its files need.
//!
//! The result names sonames, programs and other packages of the release. Turning those into a format's
//! relations is the caller's job, with the help of a [`LibraryTable`].

mod configs;
mod find_package;
mod imports;
mod linkage;
mod manylinux;
mod needs;
mod python;
mod symbol_version;
mod table;
mod undefined;

pub use configs::{Config, config_versions, missing_configs};
pub use imports::imported_symbols;
pub use linkage::{Linkage, Provider};
pub use manylinux::{ManylinuxTable, SystemNeed};
pub use needs::{LibraryNeed, Needs, Users, derive};
pub use python::{PythonChoice, PythonNeeds, PythonUse, is_module};
pub use symbol_version::{SymbolVersion, version_numbers};
pub use table::{
    BasePackage, DevelopmentPackage, Interpreter, LibraryTable, SystemLibrary, TherockPackage, command_name,
};
pub use undefined::{INTERPRETER_LIBRARIES, undefined_in_modules};
