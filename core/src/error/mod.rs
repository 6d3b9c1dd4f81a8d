//! Errors: what the user is shown of them, and the exit status.
//!
//! Functions return `anyhow::Result`. A [`Diagnostic`] is an error by itself, and exits with 1, as any
//! other error does. A [`Refusal`] carries several, or marks them as the caller's mistake.
//!
//! Every error says what to do next. A diagnostic has its own help, the system's errors get theirs by kind,
//! and a library's get it through [`Advise`] where they arise.

mod advice;

use std::{fmt, io};

use itertools::Itertools;

pub use advice::io_advice;

use crate::diagnostic::closest;
use crate::{Diagnostic, codes};

/// The help for an error that nothing has foreseen.
pub const UNFORESEEN: &str = "rocpack has no advice for this; if the cause is unclear, report it with the command and its --verbose output";

#[derive(Debug)]
pub enum Refusal {
    /// The command line or the manifest is wrong, and nothing was started. Exit status 2.
    Usage(Vec<Diagnostic>),
    /// Findings block the release. Exit status 1.
    Blocked(Vec<Diagnostic>),
}

impl Refusal {
    pub fn usage(diagnostic: Diagnostic) -> anyhow::Error {
        Self::Usage(vec![diagnostic]).into()
    }

    /// Hands the findings back, unless one of them blocks.
    pub fn unless_blocking(findings: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Self> {
        if findings.iter().any(Diagnostic::blocks) { Err(Self::Blocked(findings)) } else { Ok(findings) }
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        let (Self::Usage(diagnostics) | Self::Blocked(diagnostics)) = self;
        diagnostics
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics().iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

impl std::error::Error for Refusal {}

/// An error that needs no code of its own, because nobody would waive or look up its kind.
pub fn failed(cause: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::new(codes::FAILED, cause).help(help)
}

/// The parser of a value says "the cause; what to do", since clap and serde carry only one text.
/// `otherwise` is the help where it gives only the cause.
pub fn from_parser(code: codes::Code, text: &str, otherwise: &str) -> Diagnostic {
    let (cause, help) = text.rsplit_once("; ").unwrap_or((text, otherwise));
    Diagnostic::new(code, cause).help(help)
}

/// The value of `option` is not one that it takes.
pub fn bad_option(option: &str, why: impl fmt::Display) -> anyhow::Error {
    Refusal::usage(from_parser(
        codes::USAGE,
        &format!("{option}: {why}"),
        &format!("correct {option}; --help says what it takes"),
    ))
}

pub trait Advise<T> {
    /// Gives an error the help that only the caller knows, in place of any that it has.
    fn advise(self, help: impl Into<String>) -> Result<T, Diagnostic>;
}

impl<T, E: Into<anyhow::Error>> Advise<T> for Result<T, E> {
    fn advise(self, help: impl Into<String>) -> Result<T, Diagnostic> {
        self.map_err(|error| failed(format!("{:#}", error.into()), help))
    }
}

/// What to show the user of any error.
pub fn diagnostics(error: &anyhow::Error) -> Vec<Diagnostic> {
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        return refusal.diagnostics().to_vec();
    }
    vec![match error.chain().find_map(diagnostic_in) {
        // What the callers have added says which file or package it is about.
        Some(diagnostic) if diagnostic.place.is_none() => {
            Diagnostic { cause: format!("{error:#}"), ..diagnostic.clone() }
        }
        Some(diagnostic) => diagnostic.clone(),
        None => failed(format!("{error:#}"), error.chain().find_map(advice::by_type).unwrap_or(UNFORESEEN)),
    }]
}

/// One that passes through a `Read` or a `Write` travels inside an I/O error.
fn diagnostic_in<'a>(cause: &'a (dyn std::error::Error + 'static)) -> Option<&'a Diagnostic> {
    cause.downcast_ref().or_else(|| cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref())
}

/// Help for a name that is not among `known`.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = known.into_iter().collect_vec();
    did_you_mean(typed, known.iter().copied()).unwrap_or_else(|| match known.as_slice() {
        [] => "the manifest defines none".to_owned(),
        known => format!("use one of {}", known.join(", ")),
    })
}

/// Help for what looks like a misspelling of one of `known`.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(typed, known).map(|name| format!("did you mean `{name}`?"))
}

#[cfg(test)]
mod tests {
    use anyhow::Context;
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn help_survives_context_and_a_journey_inside_an_io_error() {
        let inner = || failed("it is too large", "split it");
        for error in [anyhow::Error::from(inner()), io::Error::other(inner()).into()] {
            let error = Err::<(), _>(error).context("cannot write a.deb").unwrap_err();
            assert_eq!(diagnostics(&error), [failed("cannot write a.deb: it is too large", "split it")]);
        }
    }

    #[test]
    fn an_error_of_any_other_type_has_help() {
        let help = |error: anyhow::Error| diagnostics(&error).remove(0).help.unwrap();
        assert_eq!(help(Errno::NOSPC.into()), "free some space, or use another disk");
        assert_eq!(help(fmt::Error.into()), UNFORESEEN);
    }
}
