//! A command line that cannot be parsed.

use std::process::ExitCode;

use clap::error::ErrorKind;
use itertools::Itertools;
use rocpack_core::{Diagnostic, codes};

use super::console::Console;

/// Prints clap's own text and, if `--json` was asked for, the document of any other error. `--help` ends here too.
pub fn refuse(error: &clap::Error) -> ExitCode {
    // The exit status reports the mistake even if neither stream can.
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    let words = std::env::args_os().skip(1).take_while(|word| word != "--");
    let words = words.map(|word| word.to_string_lossy().into_owned()).collect_vec();
    if words.iter().any(|word| word == "--json") {
        Console::json().failure(&[diagnostic(error, &words)]);
    }
    ExitCode::from(2)
}

fn diagnostic(error: &clap::Error, words: &[String]) -> Diagnostic {
    // clap writes paragraphs: the cause, perhaps tips, and the usage.
    let text = error.to_string();
    let cause = match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => "a subcommand is needed".to_owned(),
        _ => text
            .trim_start_matches("error: ")
            .lines()
            .take_while(|line| !line.is_empty())
            .map(str::trim)
            .join(" "),
    };
    let tips = text.lines().filter_map(|line| line.trim().strip_prefix("tip: "));
    let manual = format!("see `{} --help`", command_in(words));
    Diagnostic::new(codes::USAGE, cause).help(tips.chain([manual.as_str()]).join("; "))
}

/// As in `rocpack therock dist`.
fn command_in(words: &[String]) -> String {
    let (top, mut words) = (super::command(), words.iter());
    let chain = std::iter::successors(Some(&top), |above| words.find_map(|word| above.find_subcommand(word)));
    chain.map(clap::Command::get_name).join(" ")
}
