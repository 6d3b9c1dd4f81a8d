//! Picks the line of a log that says why a step failed.

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::RegexSet;

use super::StepResult;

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
        r"undefined reference|multiple definition|cannot find -l|file format not recognized|error while loading",
        r"error: |No rule to make|was not found",
        r"^(E|ERROR|Error): ",
    ])
    .expect("the patterns are valid")
});

impl StepResult {
    /// How the cause of a step that was stopped begins.
    pub const TIMED_OUT: &str = "timed out (see --timeout)";

    pub fn cause(&self) -> String {
        let lines = first_lines(&self.log).unwrap_or_default();
        let cause = match (self.timed_out, lines.iter().rfind(|line| !line.trim().is_empty())) {
            (true, Some(last)) => format!("{}, after: {last}", Self::TIMED_OUT),
            (true, None) => Self::TIMED_OUT.to_owned(),
            (false, Some(last)) => most_telling(&lines).unwrap_or_else(|| last.clone()),
            (false, None) => format!("exit status {}", self.status),
        };
        cause.split_whitespace().join(" ").chars().take(CAUSE_LIMIT).collect()
    }
}

fn first_lines(log: &Path) -> std::io::Result<Vec<String>> {
    let mut bytes = Vec::new();
    std::fs::File::open(log)?.take(LOG_LIMIT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect())
}

fn most_telling(lines: &[String]) -> Option<String> {
    let ranked =
        lines.iter().enumerate().filter_map(|(at, line)| Some((TELLING.matches(line).iter().next()?, at)));
    let (_, at) = ranked.min()?;
    // The compiler only passes on that the linker has failed, which has given its reason just before.
    let line = if lines[at].starts_with("collect2: ") { &lines[at.saturating_sub(1)] } else { &lines[at] };
    if line.starts_with("CMake Error") {
        let message = lines[at + 1..].iter().take_while(|line| line.is_empty() || line.starts_with(' '));
        let message = message.take(6).join(" ").split_whitespace().join(" ");
        return Some(format!("{line} {}", message.split("Possible reasons").next().unwrap_or_default()));
    }
    Some(line.strip_prefix(OWN_WORDS).unwrap_or(line).trim_start_matches([' ', '-']).to_owned())
}
