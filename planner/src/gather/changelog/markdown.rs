//! A changelog in Markdown, with a heading for each version.

use std::cmp::Reverse;
use std::sync::LazyLock;

use formats::model::{ChangelogEntry, one_line};
use itertools::Itertools;
use pulldown_cmark::{Event, HeadingLevel, Parser, TagEnd};
use regex::Regex;

use super::UNRELEASED;

/// A heading, or else a paragraph or an item of a list.
struct Block {
    level: Option<HeadingLevel>,
    text: String,
}

/// The entries have no author, and those without a date have the latest possible time.
pub fn parse(text: &str) -> Vec<ChangelogEntry> {
    let blocks = blocks(text);
    // A title or a subheading may name a version too, but most versions stand at one level.
    let levels =
        blocks.iter().filter(|block| version_in(&block.text).is_some()).filter_map(|block| block.level);
    let level =
        levels.counts().into_iter().max_by_key(|&(level, count)| (count, Reverse(level))).map(|it| it.0);

    let (mut entries, mut is_open, mut topic) = (Vec::<ChangelogEntry>::new(), false, String::new());
    for Block { level: heading, text } in blocks {
        if heading.is_some() && heading <= level {
            let version = version_in(&text).filter(|_| heading == level);
            (is_open, topic) = (version.is_some(), String::new());
            let time = date_in(&text).unwrap_or(u32::MAX);
            entries.extend(version.map(|version| ChangelogEntry {
                version,
                author: String::new(),
                time,
                changes: vec![],
            }));
        } else if heading.is_some() {
            topic = format!("{}: ", text.trim_end_matches(':'));
        } else if let Some(entry) = entries.last_mut().filter(|_| is_open) {
            entry.changes.push(format!("{topic}{text}"));
        }
    }
    entries
}

fn blocks(markdown: &str) -> Vec<Block> {
    let (mut blocks, mut text) = (Vec::new(), String::new());
    for event in Parser::new(markdown) {
        let level = match event {
            Event::Text(piece) | Event::Code(piece) | Event::InlineHtml(piece) => {
                text += &piece;
                continue;
            }
            Event::SoftBreak | Event::HardBreak => {
                text.push(' ');
                continue;
            }
            Event::End(TagEnd::Heading(level)) => Some(level),
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock)
            | Event::Start(pulldown_cmark::Tag::List(_) | pulldown_cmark::Tag::CodeBlock(_)) => None,
            _ => continue,
        };
        let text = one_line(&std::mem::take(&mut text));
        blocks.extend((!text.is_empty()).then_some(Block { level, text }));
    }
    blocks
}

/// The first one counts, as in `rocFFT 1.0.32 for ROCm 6.4.0`.
fn version_in(heading: &str) -> Option<String> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[0-9]+(\.[0-9]+)+([-~+.]?[A-Za-z][A-Za-z0-9.]*)?").expect("the pattern is valid")
    });
    let unreleased = || heading.to_lowercase().contains(UNRELEASED).then_some(UNRELEASED);
    VERSION.find(heading).map(|found| found.as_str()).or_else(unreleased).map(str::to_owned)
}

fn date_in(heading: &str) -> Option<u32> {
    let words = heading.split(|c: char| !c.is_ascii_digit() && c != '-');
    // At noon, as rpmbuild has it, the date is the same in most time zones.
    let noon = words
        .filter(|word| word.len() == 10)
        .find_map(|word| format!("{word}T12:00Z").parse::<jiff::Timestamp>().ok())?;
    noon.as_second().try_into().ok()
}
