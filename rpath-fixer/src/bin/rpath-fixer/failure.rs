//! Tells of errors: on standard error and, with `--json`, in the document that rocpack gives for its own.
//!
//! Writes here may fail unnoticed, since the exit status still tells.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use rpath_fixer::Error;
use serde_json::json;

/// `--help` and `--version` end here too.
pub fn of_usage(error: &clap::Error) -> ExitCode {
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    if std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json") {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        print_document("usage", &cause.replace("\n ", ""), "see `rpath-fixer --help`");
    }
    ExitCode::from(2)
}

pub fn of_run(error: &io::Error, is_json: bool) -> ExitCode {
    if error.kind() != ErrorKind::BrokenPipe {
        let _ = writeln!(io::stderr(), "rpath-fixer: {error}; {}", advice(error));
        if is_json {
            print_document("failed", &error.to_string(), advice(error));
        }
    }
    ExitCode::FAILURE
}

pub fn of_file(path: &Path, error: &Error) {
    let advice = match error {
        Error::Io(cause) | Error::Output { cause, .. } => format!("; {}", advice(cause)),
        // The others have their advice in their text.
        _ => String::new(),
    };
    let _ = writeln!(io::stderr(), "rpath-fixer: {}: {error}{advice}", path.display());
}

fn advice(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::PermissionDenied => "run as the owner of the file and its folder, or work on a copy",
        ErrorKind::ReadOnlyFilesystem => "work on a copy, or name another place with --output",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space, and run it again",
        _ => "check that the path, and the target of any symlink in it, is correct",
    }
}

fn print_document(code: &str, cause: &str, help: &str) {
    let finding = json!({ "severity": "error", "code": code, "place": null, "cause": cause, "help": help });
    let _ = writeln!(io::stdout(), "{:#}", json!({ "findings": [finding] }));
}
