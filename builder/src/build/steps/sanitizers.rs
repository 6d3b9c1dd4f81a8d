//! Sanitizers: their flags, their options, and their reports.
//!
//! A test's exit status does not tell: UBSan goes on after a report, a child's status gets lost, and
//! PASS_REGULAR_EXPRESSION ignores it. So every process writes to a log, and the logs are read.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use regex::bytes::Regex;
use rocpack_core::error::failed;
use rocpack_core::{Diagnostic, codes};

use crate::manifest::{Project, Recipe, Sanitizer};

const KINDS: [(Sanitizer, &str, &str); 4] = [
    (Sanitizer::Address, "address", "ASAN_OPTIONS"),
    (Sanitizer::Thread, "thread", "TSAN_OPTIONS"),
    (Sanitizer::Leak, "leak", "LSAN_OPTIONS"),
    (Sanitizer::Undefined, "undefined", "UBSAN_OPTIONS"),
];

/// The first lines of a report. A log that only lists the suppressions that were used has none of them.
const REPORT: &str = r"(ERROR|FATAL|WARNING|SUMMARY): [A-Za-z]+Sanitizer: |==[0-9]+==ERROR|: runtime error: ";
const LINES_PER_LOG: usize = 4;

pub fn flags(recipe: &Recipe) -> Vec<String> {
    let chosen = KINDS.iter().filter(|(kind, ..)| recipe.sanitizers.contains(kind));
    let names: Vec<_> = chosen.map(|(_, name, _)| *name).collect();
    if names.is_empty() || recipe.sanitizer_flags == Some(false) {
        return vec![];
    }
    vec![format!("-fsanitize={}", names.join(",")), "-fno-omit-frame-pointer".to_owned(), "-g".to_owned()]
}

/// Sends reports to `logs`. The user's own options stay.
pub fn direct(command: &mut Command, recipe: &Recipe, logs: &Path) -> Result<()> {
    if recipe.sanitizers.is_empty() {
        return Ok(());
    }
    for (kind, name, variable) in KINDS {
        let set = command.get_envs().find(|(name, _)| *name == variable).and_then(|(_, value)| value);
        let own = set.map(OsString::from).or_else(|| std::env::var_os(variable)).unwrap_or_default();
        let mut options =
            vec![own.to_string_lossy().into_owned(), format!("log_path={}", quoted(&logs.join(name))?)];
        if let Some(file) = recipe.suppressions.get(&kind) {
            options.push(format!("suppressions={}", quoted(file)?));
        }
        if kind == Sanitizer::Undefined {
            options.insert(0, "print_stacktrace=1".to_owned());
        }
        options.retain(|option| !option.is_empty());
        command.env(variable, options.join(":"));
    }
    Ok(())
}

/// The sanitizers split their options at spaces, commas and colons, and know quotes but no escapes.
fn quoted(path: &Path) -> Result<String> {
    let path = path.to_string_lossy();
    if path.contains('"') {
        let cause = format!("the sanitizers cannot take a path with a double quote: {path}");
        return Err(failed(cause, "rename that folder, or choose another with --work-dir").into());
    }
    Ok(format!("\"{path}\""))
}

/// Reads ctest's own log too, since GCC's UBSan writes to standard error when it runs beside ASan.
pub fn finding(project: &Project, logs: &Path) -> Result<Option<Diagnostic>> {
    if project.recipe.sanitizers.is_empty() {
        return Ok(None);
    }
    let report = Regex::new(REPORT)?;
    let mut files: Vec<_> = fs_err::read_dir(logs)?.flatten().map(|file| file.path()).collect();
    files.sort();
    files.extend(latest_test_log(&project.folders.build()));
    let mut details = vec![];
    for file in files {
        let lines = BufReader::new(fs_err::File::open(&file)?).split(b'\n').map_while(Result::ok);
        let mut found = lines.filter(|line| report.is_match(line)).take(LINES_PER_LOG).peekable();
        if found.peek().is_some() {
            details.push(format!("{}:", file.display()));
            details.extend(found.map(|line| format!("  {}", String::from_utf8_lossy(&line))));
        }
    }
    Ok(Diagnostic::new(
        codes::SANITIZER,
        format!("a sanitizer has reported on the tests of {}", project.name),
    )
    .details(details)
    .if_any())
}

/// ctest puts the dashboard's tag in the log's name, if there is one.
fn latest_test_log(build: &Path) -> Option<PathBuf> {
    let files = std::fs::read_dir(build.join("Testing/Temporary")).ok()?.flatten();
    let logs = files.filter(|file| {
        let name = file.file_name().to_string_lossy().into_owned();
        name == "LastTest.log" || name.starts_with("LastTest_")
    });
    logs.max_by_key(|log| log.metadata().and_then(|log| log.modified()).ok()).map(|log| log.path())
}
