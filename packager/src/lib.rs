//! The `rocpack` program: its command line, and the reports that it writes for people.
//!
//! The work is done by the crates below it, which `docs/architecture.md` describes. Only [`cli`] prints.

pub mod cli;
mod report;
