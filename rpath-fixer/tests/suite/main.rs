//! rpath-fixer on files from real linkers, judged by the loader, readelf, eu-elflint, strip and gdb.

mod bad_input;
mod command_line;
mod facts;
mod growth;
mod in_place;
mod layouts;
mod pitfalls;
mod readelf;
mod rule;
mod sections;
mod support;
mod sweep;
mod tree;
