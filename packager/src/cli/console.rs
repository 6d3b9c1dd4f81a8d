//! All output. Results go to standard output, and everything else to standard error.

use std::io::Write;

use anyhow::Result;
use builder::clean_room::Handover;
use rocpack_core::Diagnostic;
use rocpack_core::event::{Event, Observer};
use serde::Serialize;

use super::diagnostics;
use super::meter::Meter;

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Print the result as JSON, alone on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Print only results, warnings and errors
    #[arg(long, short, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Also print each command, and every member of a grouped finding
    #[arg(long, short, global = true)]
    verbose: bool,
}

pub struct Console {
    options: OutputArgs,
    meter: Meter,
}

impl Console {
    pub fn new(options: OutputArgs) -> Self {
        Self { options, meter: Meter::new() }
    }

    pub fn json() -> Self {
        Self::new(OutputArgs { json: true, quiet: false, verbose: false })
    }

    pub fn is_json(&self) -> bool {
        self.options.json
    }

    pub fn is_verbose(&self) -> bool {
        self.options.verbose
    }

    /// Prints a command's one result: `value` with `--json`, else `text`, which may hold ANSI styles.
    pub fn result(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.options.json { serde_json::to_string_pretty(value)? } else { text() };
        if text.is_empty() {
            return Ok(());
        }
        match writeln!(anstream::stdout(), "{}", text.trim_end_matches('\n')) {
            // The reader has all that it wanted, and the exit status still stands.
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }

    /// The result of a command that has failed.
    pub fn failure(&self, findings: &[Diagnostic]) {
        // The exit status reports the failure even if standard output cannot.
        let _ = self.result(&serde_json::json!({ "findings": findings }), String::new);
    }

    /// Shows every member of a grouped finding, for a command whose job is to list them.
    pub fn findings_in_full(&self, findings: &[Diagnostic]) {
        findings.iter().for_each(|finding| self.finding(finding, true));
    }

    fn finding(&self, finding: &Diagnostic, in_full: bool) {
        if self.options.quiet && finding.severity == rocpack_core::Severity::Note {
            return;
        }
        self.say(&diagnostics::render(finding, in_full));
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            self.say(&diagnostics::github_annotation(finding));
        }
    }

    fn say(&self, line: &str) {
        let line = Handover::received().translate(line);
        // With standard error closed there is nobody left to tell.
        let _ = self.meter.suspend(|| writeln!(anstream::stderr(), "{line}"));
    }
}

impl Observer for Console {
    fn notify(&self, event: Event<'_>) {
        match event {
            Event::Step(verb, subject) if !self.options.quiet => {
                self.say(&format!("\x1b[1;32m{verb:>12}\x1b[0m {subject}"));
            }
            Event::Detail(text) if self.options.verbose => self.say(&format!("{:>12} {text}", "")),
            Event::Progress { done, total } if !self.options.quiet => {
                self.meter.update(done, total).iter().for_each(|line| self.say(line));
            }
            Event::Step(..) | Event::Detail(_) | Event::Progress { .. } => {}
            Event::Finding(finding) => self.finding(finding, self.options.verbose),
        }
    }
}
