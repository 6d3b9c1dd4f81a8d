//! What a step did, and which line of its log says why it failed.

use std::sync::LazyLock;
use std::time::Duration;

use itertools::Itertools;
use regex::{RegexSet, regex};
use serde::{Deserialize, Serialize};

const TAIL_LINES: usize = 30;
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

#[derive(Clone, Serialize, Deserialize)]
pub struct StepResult {
    pub status: i32,
    pub time: Duration,
    pub timed_out: bool,
    /// What it printed.
    pub log: String,
    /// What it wrote to `$RESULT`.
    pub output: String,
}

/// An ending that says nothing about the packages. `common.sh` has a function for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inconclusive {
    NotRun,
    NeedsHardware,
    Unreachable,
    BadSignature,
    BadRepository,
    NotApplicable,
}

impl StepResult {
    /// How the cause of a step that was stopped begins.
    pub const TIMED_OUT: &str = "timed out (see --timeout)";
    /// The status of the step that was running when its sandbox ended.
    pub(crate) const SANDBOX_DIED: i32 = 255;

    pub fn inconclusive(&self) -> Option<Inconclusive> {
        // A program under test may well exit with one of these numbers.
        self.log.lines().next_back().filter(|line| line.contains(OWN_WORDS))?;
        match self.status {
            77 => Some(Inconclusive::NotRun),
            76 => Some(Inconclusive::NeedsHardware),
            75 => Some(Inconclusive::Unreachable),
            74 => Some(Inconclusive::BadSignature),
            73 => Some(Inconclusive::BadRepository),
            72 => Some(Inconclusive::NotApplicable),
            _ => None,
        }
    }

    /// False if the machine may be to blame: the step was killed, or ran out of time, memory or disk space.
    pub fn is_reproducible(&self) -> bool {
        let exhausted =
            regex!("No space left|Disk quota|Cannot allocate memory|Killed|temporarily unavailable");
        self.status == 0 || !self.timed_out && self.status <= 128 && !exhausted.is_match(&self.log)
    }

    pub fn log_tail(&self) -> Vec<String> {
        self.log.lines().tail(TAIL_LINES).map(str::to_owned).collect()
    }

    pub fn cause(&self) -> String {
        let lines = self.log.lines().collect_vec();
        let cause = match (self.timed_out, lines.iter().rfind(|line| !line.trim().is_empty())) {
            (true, Some(last)) => format!("{}, after: {last}", Self::TIMED_OUT),
            (true, None) => Self::TIMED_OUT.to_owned(),
            (false, Some(last)) => most_telling(&lines).unwrap_or_else(|| last.to_string()),
            (false, None) => format!("exit status {}", self.status),
        };
        cause.split_whitespace().join(" ").chars().take(CAUSE_LIMIT).collect()
    }
}

fn most_telling(lines: &[&str]) -> Option<String> {
    let ranked =
        lines.iter().enumerate().filter_map(|(at, line)| Some((TELLING.matches(line).iter().next()?, at)));
    let (_, at) = ranked.min()?;
    // The compiler only passes on that the linker has failed, which has given its reason just before.
    let line = if lines[at].starts_with("collect2: ") { lines[at.saturating_sub(1)] } else { lines[at] };
    // dpkg only passes on a script's exit status. What the script said last comes before dpkg's two lines.
    if line.contains("script subprocess") {
        let said = at.checked_sub(2).map(|before| lines[before]);
        let is_dpkgs =
            |said: &&str| regex!(r"^(Setting up|Preparing to|Removing|Purging|Unpacking) ").is_match(said);
        return Some(
            said.filter(|said| !is_dpkgs(said)).map_or(line.to_owned(), |said| format!("{line}: {said}")),
        );
    }
    if line.starts_with("CMake Error") {
        let message = lines[at + 1..].iter().take_while(|line| line.is_empty() || line.starts_with(' '));
        let message = message.take(6).join(" ").split_whitespace().join(" ");
        return Some(format!("{line} {}", message.split("Possible reasons").next().unwrap_or_default()));
    }
    Some(line.strip_prefix(OWN_WORDS).unwrap_or(line).trim_start_matches([' ', '-']).to_owned())
}
