//! Errors that decide the exit status.
//!
//! Functions return `anyhow::Result`. A [`Diagnostic`] is an error by itself, and exits with 1, as any
//! other error does. A [`Refusal`] carries several, or marks them as the caller's mistake.

use std::fmt;

use components::Diagnostic;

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
