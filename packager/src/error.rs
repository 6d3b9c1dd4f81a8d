//! Errors that decide the exit status.
//!
//! Functions return `anyhow::Result`. A [`Diagnostic`] is an error by itself, and exits with 1, as any
//! other error does. A [`Refusal`] carries several, or marks them as the caller's mistake.

use std::fmt;
use std::io::{self, ErrorKind};

use components::Diagnostic;
use components::diagnostic::closest;
use itertools::Itertools;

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

/// What to show the user of any error.
pub fn diagnostics(error: &anyhow::Error) -> Vec<Diagnostic> {
    match (error.downcast_ref::<Refusal>(), error.downcast_ref::<Diagnostic>()) {
        (Some(refusal), _) => refusal.diagnostics().to_vec(),
        (_, Some(diagnostic)) => vec![diagnostic.clone()],
        _ => vec![Diagnostic {
            help: io_advice(error).map(str::to_owned),
            ..Diagnostic::error("failed", format!("{error:#}"))
        }],
    }
}

fn io_advice(error: &anyhow::Error) -> Option<&'static str> {
    Some(match error.chain().find_map(|cause| cause.downcast_ref::<io::Error>())?.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "free some space, or name folders on another disk"
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "check its owner and mode, or name another place"
        }
        ErrorKind::NotFound | ErrorKind::NotADirectory => "check the path",
        ErrorKind::IsADirectory => "name a file in that folder",
        ErrorKind::AlreadyExists => "move it away, or name another place",
        _ => return None,
    })
}

/// Help for a name that is not among `known`.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = known.into_iter().collect_vec();
    match closest(typed, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "the manifest defines none".to_owned(),
        None => format!("use one of {}", known.join(", ")),
    }
}
