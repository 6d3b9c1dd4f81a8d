//! `rocpack explain`: what a finding's code means.

use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::Severity;
use rocpack_core::codes::{
    Code, {self},
};
use serde::Serialize;

use super::console::Console;

#[derive(clap::Args)]
pub struct Args {
    /// A code from a message, such as dangling-link [default: list them all]
    code: Option<Code>,
}

#[derive(Serialize)]
struct Listing {
    codes: Vec<Code>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitCode> {
    match args.code {
        Some(code) => console.result(&code, || explanation(code))?,
        None => console.result(&Listing { codes: codes::all().collect() }, listing)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn explanation(Code { name, severity, can_be_allowed, meaning, help }: Code) -> String {
    let effect = match (severity, can_be_allowed) {
        (_, false) => "This error stops the command, and cannot be allowed.".to_owned(),
        (Severity::Error, _) => format!("This error blocks a release. `--allow {name}` makes it a warning."),
        (Severity::Warning, _) => format!("This warning does not block. `--allow {name}` makes it a note."),
        (Severity::Note, _) => "This note does not block.".to_owned(),
    };
    format!("{name}: {meaning}\nhelp: {help}\n\n{effect}")
}

fn listing() -> String {
    let row = |code: &Code| format!("  {:26} {:8} {}", code.name, code.severity, code.meaning);
    let topic = |topic: &codes::Topic| format!("{}\n{}", topic.title, topic.codes.iter().map(row).join("\n"));
    codes::TOPICS.iter().map(topic).join("\n\n")
}
