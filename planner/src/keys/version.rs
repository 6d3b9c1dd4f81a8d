//! Versions, respelled so that dpkg and rpm put them in the same order: dev < alpha < beta < rc < final.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use formats::model::Format;
use formats::model::wheel::Pep440;
use regex::Regex;
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

use super::Spelled;

const MAX_VERSION_BYTES: usize = 100;

/// Each is applied once, in this order, to what follows the leading numbers.
static RESPELLINGS: LazyLock<[(Regex, &str); 9]> = LazyLock::new(|| {
    [
        // `git describe` counts commits after the release.
        (r"^-([0-9]+-g[0-9a-f]+)", "+git$1"),
        (r"^[-._]?(post|patch|hotfix)|^-((?:p|pl|sp)[0-9])", "+$1$2"),
        // After a tilde dpkg sorts digits before letters, and rpm after them. A word settles it.
        (r"^(?:[-~]|a)([0-9]{8})", "~nightly$1"),
        (r"^[-._~]?a[.]?([0-9]+(?:[^0-9a-f]|dev|$))", "~alpha$1"),
        (r"^[-._~]?b[.]?([0-9]+(?:[^0-9a-f]|dev|$))", "~beta$1"),
        (r"^[-._~]?cr?[.]?([0-9]+(?:[^0-9a-f]|dev|$))", "~rc$1"),
        (
            r"^[-._~]?(alpha|beta|pre|preview|rc|snapshot|nightly|canary)(?:[-._]?([0-9])|([^a-z]|$))",
            "~$1$2$3",
        ),
        // Two tildes put it before every other word.
        (r"^((?:\+post|~[a-z]+)[0-9]*|)[-._~]*dev(?:el)?(?:[-._]?([0-9])|([^a-z]|$))", "$1~~dev$2$3"),
        (r"^-([a-z])|^[._](m[0-9])", "~$1$2"),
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
            return Err(format!("{typed:?} is not a version: it must start with a digit, as 1.2.0 does"));
        }
        // Both compare letters by their codes, which would put `RC1` before `beta1`.
        let mut tail = text[numbers.len()..].to_ascii_lowercase();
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
            return Err(format!("{typed:?} is not a version: give the epoch apart, as the key `epoch`"));
        }
        let version = numbers.to_owned() + &tail.replace('-', ".");
        VersionPart::parse(&version, None).map(|part| Self(part.0))
    }
}

impl Upstream {
    /// The version as PEP 440 spells it, if it can.
    pub fn for_wheel(&self) -> Option<Pep440> {
        // PEP 440 has a post-release, and writes a nightly build as an alpha with its date.
        let text = self.0.replacen("+post", ".post", 1).replacen("~nightly", "a", 1);
        text.replace("~~", ".").replace('~', ".").parse().ok()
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
            ("1.3.0dev0", "1.3.0~~dev0"),
            ("7.10.0.dev0+abc", "7.10.0~~dev0+abc"),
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
    fn prereleases_sort_as_their_authors_mean() {
        let typed = "0.9 1.0dev0 1.0-dev.1 1.0.DEV2 1.0a1.dev1 1.0a1 1.0-alpha.2 1.0a3 1.0beta1 1.0b2 1.0-beta.10 \
                     1.0preview1 1.0rc1.dev0 1.0-rc.1 1.0c2 1.0-RC3 1.0.SNAPSHOT 1.0 1.0-patch1 1.0.post1.dev0 \
                     1.0.post1 1.0.1";
        let versions: Vec<_> = typed.split(' ').map(|text| text.parse::<Upstream>().unwrap()).collect();
        for pair in versions.windows(2) {
            for format in [Format::Deb, Format::Rpm] {
                assert!(format.compare_versions(&pair[0].0, &pair[1].0).is_lt(), "{pair:?} in {format}");
            }
            assert_eq!(pair[1].0.parse().as_ref(), Ok(&pair[1]));
        }
    }

    #[test]
    fn what_a_format_cannot_hold_is_refused() {
        for typed in ["", "latest", "1.2.3^1", "1.2.3-1", "1:2.0", "1.2 beta", "1.2_3", "1..2", "1.2é"] {
            assert!(typed.parse::<Upstream>().is_err(), "{typed}");
        }
    }
}
