//! A changelog's entries, and how Debian and RPM write them.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;

/// lintian wants lines of at most 80 columns.
const COLUMNS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ChangelogEntry {
    pub version: String,
    /// `Name <address>`.
    pub author: String,
    /// In seconds since 1970.
    pub time: u32,
    /// Each is one line, without a bullet.
    pub changes: Vec<String>,
}

impl ChangelogEntry {
    /// The entries of a file in the format of deb-changelog(5). Text of any other kind has none.
    pub fn parse_debian(text: &str) -> Vec<Self> {
        static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?m)^[\w.+-]+ \(([^\s()]+)\) [^;\n]*;.*\n((?:.*\n)*?) -- ([^>\n]*>) +(.*)";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let entry = |found: regex::Captures| {
            let (_, [version, body, author, date]) = found.extract();
            // Old entries often name the wrong day of the week.
            let parser = jiff::fmt::rfc2822::DateTimeParser::new().relaxed_weekday(true);
            let time =
                parser.parse_timestamp(date.trim()).ok().and_then(|time| time.as_second().try_into().ok());
            Self {
                version: version.to_owned(),
                author: one_line(author),
                time: time.unwrap_or(u32::MAX),
                changes: bullets(body),
            }
        };
        ENTRY.captures_iter(text).map(entry).collect()
    }

    pub fn to_debian(&self, package: &str) -> String {
        let changes = self.changes.iter().map(|change| wrap("  *", change)).join("");
        let time = jiff::Timestamp::UNIX_EPOCH + jiff::SignedDuration::from_secs(self.time.into());
        let (date, Self { version, author, .. }) = (time.strftime("%a, %d %b %Y %H:%M:%S +0000"), self);
        format!("{package} ({version}) unstable; urgency=medium\n\n{changes}\n -- {author}  {date}\n")
    }

    /// `heading` is `Name <address> - VERSION`, often without the dash. Without a version there is no entry.
    pub fn from_rpm(heading: &str, time: u64, text: &str) -> Option<Self> {
        let is_version = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let (author, version) = heading.trim().rsplit_once(' ').filter(|(_, version)| is_version(version))?;
        let author = one_line(author.trim_end_matches([' ', '-']));
        Some(Self {
            version: version.to_owned(),
            author,
            time: time.try_into().ok()?,
            changes: bullets(text),
        })
    }

    pub fn rpm_heading(&self) -> String {
        format!("{} - {}", self.author, self.version)
    }

    pub fn rpm_text(&self) -> String {
        self.changes.iter().map(|change| wrap("-", change)).join("").trim_end().to_owned()
    }
}

/// The items of a list. A line without a bullet continues the item before it, and `[ Name ]` only says who wrote them.
fn bullets(text: &str) -> Vec<String> {
    let mut items = Vec::<String>::new();
    for line in text
        .lines()
        .map(one_line)
        .filter(|line| !(line.is_empty() || line.starts_with("[ ") && line.ends_with(" ]")))
    {
        match (line.split_once(' ').filter(|(first, _)| is_bullet(first)), items.last_mut()) {
            (Some((_, item)), _) => items.push(item.to_owned()),
            (None, Some(item)) => item.extend([" ", &line]),
            (None, None) => items.push(line),
        }
    }
    items
}

fn is_bullet(word: &str) -> bool {
    matches!(word, "*" | "-" | "+")
}

/// No further line begins with a word that would be read as a bullet or a name.
fn wrap(bullet: &str, change: &str) -> String {
    let mut lines = vec![bullet.to_owned()];
    for (index, word) in change.split(' ').enumerate() {
        let is_full = lines.last().is_some_and(|line| line.len() + word.len() >= COLUMNS);
        if is_full && index > 0 && !is_bullet(word) && word != "[" {
            lines.push(" ".repeat(bullet.len()));
        }
        lines.last_mut().expect("there is a first line").extend([" ", word]);
    }
    lines.join("\n") + "\n"
}

/// Text with single spaces in place of its line breaks, tabs and control characters.
pub fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 50, ..ProptestConfig::default() })]

        #[test]
        fn any_changes_survive_both_formats(
            changes in prop::collection::vec(r"([a-zé%]{1,30} |[-*+\[\]] |-- |x \(1\) y; ){0,20}z", 1..4),
            time: u32,
        ) {
            let entry = ChangelogEntry { version: "1:2.0~rc1-3".into(), author: "A - B <a@b>".into(), time, changes };
            prop_assert_eq!(ChangelogEntry::parse_debian(&entry.to_debian("kit").repeat(2)), [entry.clone(), entry.clone()]);
            prop_assert_eq!(ChangelogEntry::from_rpm(&entry.rpm_heading(), time.into(), &entry.rpm_text()), Some(entry));
        }
    }
}
