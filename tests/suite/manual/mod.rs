//! Keeps the README and the pages of `docs/` true.

mod commands;
mod errors;
mod links;
mod output;
mod page;
mod reference;
mod tutorial;
