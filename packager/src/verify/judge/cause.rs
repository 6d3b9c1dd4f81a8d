//! Picks the line of a log that says why a step failed.

use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::RegexSet;

use crate::verify::session::Ran;

const LOG_LIMIT: u64 = 16 << 20;
const CAUSE_LIMIT: usize = 400;
const OWN_WORDS: &str = "rocpack: ";

/// The most telling come first.
static TELLING: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new([
        "^rocpack: ",
        r"Depends: .* but .* not installable|nothing provides|[Nn]o provider of",
        r"(Depends|Conflicts|Breaks): .* but|trying to overwrite|conflicts (between|with)",
        r"script subprocess (returned|was killed)|scriptlet failed|is needed by",
        r"^CMake Error",
        r"undefined reference|cannot find -l|error: |No rule to make|was not found",
        r"^(E|ERROR|Error): ",
    ])
    .expect("the patterns are valid")
});

pub fn cause(ran: &Ran) -> String {
    let mut lines = Vec::new();
    if let Ok(log) = std::fs::File::open(&ran.log) {
        let read = BufReader::new(log.take(LOG_LIMIT)).split(b'\n').map_while(Result::ok);
        lines.extend(read.map(|line| String::from_utf8_lossy(&line).into_owned()));
    }
    let cause = match (ran.timed_out, lines.iter().rfind(|line| !line.trim().is_empty())) {
        (true, last) => {
            let last = last.map(|line| format!(", after: {line}")).unwrap_or_default();
            format!("timed out (see --timeout){last}")
        }
        (false, Some(last)) => most_telling(&lines).unwrap_or_else(|| last.clone()),
        (false, None) => format!("exit status {}", ran.status),
    };
    cause.split_whitespace().join(" ").chars().take(CAUSE_LIMIT).collect()
}

fn most_telling(lines: &[String]) -> Option<String> {
    let ranked =
        lines.iter().enumerate().filter_map(|(at, line)| Some((TELLING.matches(line).iter().next()?, at)));
    let (_, at) = ranked.min()?;
    let line = &lines[at];
    if line.starts_with("CMake Error") {
        let message = lines[at + 1..].iter().take_while(|line| line.is_empty() || line.starts_with(' '));
        return Some(format!("{line} {}", message.take(6).join(" ")));
    }
    Some(line.strip_prefix(OWN_WORDS).unwrap_or(line).trim_start_matches([' ', '-']).to_owned())
}
