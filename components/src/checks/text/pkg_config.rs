//! A `.pc` file: lines of `variable=value` and `Field: value` (pc(5)).

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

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

pub fn passages(text: &[u8]) -> Vec<Passage> {
    let references = REFERENCE.captures_iter(text).map(|found| found.extract::<1>().1[0]);
    let used: HashSet<_> = references.chain(STANDARD_VARIABLES).collect();
    let passage = |line: regex::bytes::Captures| {
        let field = line[1].to_ascii_lowercase();
        let weight = match &line[2] {
            b"=" if used.contains(&line[1]) => Weight::Required,
            b"=" => Weight::Setting,
            _ if field.starts_with(b"libs") || field.starts_with(b"cflags") => Weight::Required,
            _ => return None,
        };
        Some(Passage { span: line.get(3)?.range(), weight, here: Some("${pcfiledir}") })
    };
    LINE.captures_iter(text).filter_map(passage).collect()
}
