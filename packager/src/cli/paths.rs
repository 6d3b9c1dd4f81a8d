//! Looks at every path of the command line before a command does.
//!
//! A path that cannot be followed is wrong for any command, as input or as output. Commands would take it
//! for one that does not exist, and give the wrong advice.

use std::io;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ArgMatches;
use clap::parser::ValueSource;
use rocpack_core::error::{Refusal, io_advice};
use rocpack_core::{Diagnostic, codes};

pub fn ensure_reachable(matches: &ArgMatches) -> Result<()> {
    let ids = matches.ids().map(clap::Id::as_str);
    let typed = ids.filter(|id| matches.value_source(id) == Some(ValueSource::CommandLine));
    for path in typed.filter_map(|id| matches.try_get_many::<PathBuf>(id).ok()?).flatten() {
        if let Some(error) = obstacle(path) {
            let cause = format!("cannot open {}: {error}", path.display());
            return Err(Refusal::usage(Diagnostic::new(codes::UNREADABLE, cause).help(io_advice(&error))));
        }
    }
    matches.subcommand().map_or(Ok(()), |(_, matches)| ensure_reachable(matches))
}

/// That nothing is there is none: the command may be about to write it.
fn obstacle(path: &Path) -> Option<io::Error> {
    let inside = if path.is_dir() { path.join(".") } else { path.to_owned() };
    inside.metadata().err().filter(|error| error.kind() != ErrorKind::NotFound)
}
