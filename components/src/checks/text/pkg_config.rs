//! A `.pc` file: lines of `variable=value` and `Field: value` (pc(5)).

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::{Passage, Weight};

/// Consumers ask for these by name.
const STANDARD_VARIABLES: [&[u8]; 4] = [b"prefix", b"exec_prefix", b"libdir", b"includedir"];

/// A value runs to a comment or to the line's end, which a backslash escapes.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m-u)^(?:\xEF\xBB\xBF)?[ \t]*([\w.]+)[ \t]*([=:])((?:\\\r?\n|\\.|[^#\n])*)")
        .expect("it is valid")
});
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\$\{([\w.]+)\}").expect("it is valid"));
/// An escaped character, or a quoted stretch.
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?s-u)\\.|"(?:\\.|[^"\\])*"|'[^']*'"#).expect("it is valid"));
/// Text that means the same with and without quotes around it.
static ONE_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)^\s*["']?(?:\\ |[^\s"'\\])*["']?\s*$"#).expect("it is valid"));

pub fn passages(text: &[u8]) -> Vec<Passage> {
    let used: HashSet<_> = references(text).chain(STANDARD_VARIABLES).collect();
    let passage = |line: Captures| {
        let weight = match &line[2] {
            b"=" if used.contains(&line[1]) => Weight::Required,
            b"=" => Weight::Setting,
            _ if holds_flags(&line) => Weight::Required,
            _ => return None,
        };
        Some(Passage { span: line.get(3)?.range(), weight, here: Some("${pcfiledir}") })
    };
    LINE.captures_iter(text).filter_map(passage).collect()
}

fn holds_flags(line: &Captures) -> bool {
    let field = line[1].to_ascii_lowercase();
    &line[2] == b":" && (field.starts_with(b"libs") || field.starts_with(b"cflags"))
}

/// The edits that take the quotes off variables in flags. `${pcfiledir}` comes with its spaces escaped, and
/// in quotes the backslashes would become part of the path. Quotes stay if a variable's own spaces need them.
pub fn unquotings(text: &[u8]) -> Vec<(Range<usize>, String)> {
    let used: HashSet<_> = references(text).collect();
    let needs_quotes =
        |line: Captures| &line[2] == b"=" && used.contains(&line[1]) && !ONE_WORD.is_match(&line[3]);
    if LINE.captures_iter(text).any(needs_quotes) {
        return Vec::new();
    }
    let mut edits = Vec::new();
    for flags in LINE.captures_iter(text).filter(holds_flags).filter_map(|line| line.get(3)) {
        for quoted in QUOTED.find_iter(flags.as_bytes()) {
            if REFERENCE.is_match(quoted.as_bytes()) && ONE_WORD.is_match(quoted.as_bytes()) {
                let quotes = [quoted.start(), quoted.end() - 1].map(|at| flags.start() + at);
                edits.extend(quotes.map(|at| (at..at + 1, String::new())));
            }
        }
    }
    edits
}

fn references(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    REFERENCE.captures_iter(text).map(|found| found.extract::<1>().1[0])
}
