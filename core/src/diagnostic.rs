//! The one type for everything that rocpack objects to, from a typo in a manifest to a missing library.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Detail;
use crate::codes::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    /// Blocks the release, unless its code is waived.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Place {
    File {
        path: String,
    },
    /// `line` counts from 1, and `span` is the offending bytes of `text`, the whole line.
    Line {
        path: String,
        line: usize,
        text: String,
        span: Range<usize>,
    },
    Package {
        name: String,
    },
}

impl Place {
    pub fn file(path: impl fmt::Display) -> Self {
        Self::File { path: path.to_string() }
    }

    pub fn package(name: impl fmt::Display) -> Self {
        Self::Package { name: name.to_string() }
    }

    /// The line of `source` on which the bytes `span` begin.
    pub fn in_text(path: impl fmt::Display, source: &str, span: Range<usize>) -> Self {
        let start = source.floor_char_boundary(span.start);
        let line_start = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let text = source[line_start..].lines().next().unwrap_or_default();
        let column = |offset: usize| text.floor_char_boundary(offset.saturating_sub(line_start));
        Self::Line {
            path: path.to_string(),
            line: source[..start].matches('\n').count() + 1,
            text: text.to_owned(),
            span: column(start)..column(span.end.max(start)),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { path } => f.write_str(path),
            Self::Line { path, line, .. } => write!(f, "{path}:{line}"),
            Self::Package { name } => write!(f, "package {name}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The name of a [`Code`]. It is text because a stored finding may come from another version of rocpack.
    pub code: String,
    pub place: Option<Place>,
    pub cause: String,
    /// The members of a grouped finding, one to a line. Text output shows the first few.
    #[serde(flatten, with = "crate::detail::as_two_lists")]
    pub details: Vec<Detail>,
    /// What to do next.
    pub help: Option<String>,
}

impl Diagnostic {
    /// It starts with the code's severity and help.
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        Self {
            severity: code.severity,
            code: code.name.to_owned(),
            place: None,
            cause: cause.into(),
            details: vec![],
            help: Some(code.help.to_owned()),
        }
    }

    pub fn is(&self, code: Code) -> bool {
        self.code == code.name
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub fn details(self, details: impl IntoIterator<Item = impl Into<Detail>>) -> Self {
        Self { details: details.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// A grouped finding, unless it has no members.
    pub fn if_any(self) -> Option<Self> {
        (!self.details.is_empty()).then_some(self)
    }

    pub fn blocks(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that `typed` is most likely a misspelling of.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(distance, candidate)| *distance <= (candidate.len() / 3).max(1))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_is_cut_to_its_first_line() {
        let place = Place::in_text("m.toml", "a = 1\r\nb = [\r\n2]\r\n", 11..16);
        assert_eq!(place, Place::Line { path: "m.toml".into(), line: 2, text: "b = [".into(), span: 4..5 });
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(closest("Verison", ["name", "version"]), Some("version"));
        assert_eq!(closest("colour", ["name", "version"]), None);
    }
}
