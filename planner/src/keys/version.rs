//! Versions, respelled so that dpkg and rpm put them in the same order: dev < nightly < rc < final.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use formats::model::Format;
use regex::Regex;
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use super::Spelled;

const MAX_VERSION_BYTES: usize = 100;

/// Each is applied once, in this order, to what follows the leading numbers.
static RESPELLINGS: LazyLock<[(Regex, &str); 5]> = LazyLock::new(|| {
    [
        // `git describe` counts commits after the release.
        (r"^-([0-9]+-g[0-9a-f]+)", "+git$1"),
        (r"^[-._]?post", "+post"),
        // After a tilde dpkg sorts digits before letters, and rpm after them. A word settles it.
        (r"^(?:[-~]|a)([0-9]{8})", "~nightly$1"),
        (r"^[._]?(?i)((?:alpha|beta|dev|pre|rc)(?:[^a-z]|$)|[ab][0-9])", "~$1"),
        (r"^-([A-Za-z])", "~$1"),
    ]
    .map(|(pattern, replacement)| (Regex::new(pattern).expect("a valid pattern"), replacement))
});

/// A project's version, such as `1.2.0`, `v1.2.0-rc1` or `1.3.0dev0`.
#[derive(Clone, Debug, PartialEq, Eq, DeserializeFromStr, JsonSchema)]
pub struct Upstream(String);

impl FromStr for Upstream {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let text = typed.trim().strip_prefix(['v', 'V']).unwrap_or(typed.trim());
        let numbers = text[..text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len())]
            .trim_end_matches('.');
        if !numbers.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(format!("{typed:?} is no version: it must start with a digit, as 1.2.0 does"));
        }
        let mut tail = text[numbers.len()..].to_owned();
        for (pattern, replacement) in RESPELLINGS.iter() {
            tail = pattern.replace(&tail, *replacement).into_owned();
        }
        if tail.starts_with('-') {
            return Err(format!(
                "{typed:?} is ambiguous: give the version `{numbers}` and the release apart, or name the \
                 prerelease, as in `{numbers}-rc1`"
            ));
        }
        if tail.contains(':') {
            return Err(format!("{typed:?} is no version: give the epoch apart, as the key `epoch`"));
        }
        // Both compare letters by their codes, which would put `RC1` before `beta1`.
        let version = numbers.to_owned() + &tail.replace('-', ".").to_ascii_lowercase();
        VersionPart::parse(&version, None).map(|part| Self(part.0))
    }
}

impl fmt::Display for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A version, a release or the end of one, taken as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VersionPart(String);

impl Spelled for VersionPart {
    fn parse(text: &str, format: Option<Format>) -> Result<Self, String> {
        let punctuation = if format == Some(Format::Rpm) { ".+~_^" } else { ".+~" };
        if let Some(illegal) = text.chars().find(|&c| !c.is_ascii_alphanumeric() && !punctuation.contains(c))
        {
            return Err(format!(
                "{text:?} holds {illegal:?}, which no version or release can; use letters, digits and dots, `~` \
                 for what comes before a version and `+` for what comes after"
            ));
        }
        if text.len() > MAX_VERSION_BYTES || text.contains("..") || !text.starts_with(char::is_alphanumeric) {
            return Err(format!(
                "{text:?} must start with a digit or a letter, hold no `..` and have at most {MAX_VERSION_BYTES} characters"
            ));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for VersionPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_respelled_for_both_formats() {
        for (typed, spelled) in [
            ("v1.2.3\r\n", "1.2.3"),
            ("1.2.3-alpha-beta", "1.2.3~alpha.beta"),
            ("1.2.3-RC1", "1.2.3~rc1"),
            ("1.2.3~rc1", "1.2.3~rc1"),
            ("1.3.0dev0", "1.3.0~dev0"),
            ("7.10.0.dev0+abc", "7.10.0~dev0+abc"),
            ("7.10.0~20251124", "7.10.0~nightly20251124"),
            ("7.10.0a20251124", "7.10.0~nightly20251124"),
            ("1.2.3-4-gabc123", "1.2.3+git4.gabc123"),
            ("1.2.3+git5", "1.2.3+git5"),
            ("1.0.post1", "1.0+post1"),
            ("1.1.1w", "1.1.1w"),
        ] {
            assert_eq!(typed.parse::<Upstream>().unwrap().to_string(), spelled);
        }
    }

    #[test]
    fn what_a_format_cannot_hold_is_refused() {
        for typed in ["", "latest", "1.2.3^1", "1.2.3-1", "1:2.0", "1.2 beta", "1.2_3", "1..2", "1.2é"] {
            assert!(typed.parse::<Upstream>().is_err(), "{typed}");
        }
    }
}
