//! Finds the absolute paths in a passage of either language.

use std::ops::Range;

use super::{Locator, Passage, Weight};

/// What may stand before a path: a list's separator, a generator expression's colon, a flag's comma.
const OPENERS: &[u8] = b" \t\r\n\"';:,=";
const FLAGS: [&[u8]; 4] = [b"-I", b"-L", b"-B", b"-isystem"];
const CLOSERS: &[u8] = b" \t\r\n\"';:,=<>()\\$";

pub struct Mention<'a> {
    pub span: Range<usize>,
    pub path: &'a str,
    pub weight: Weight,
}

pub fn mentions<'a>(locator: &Locator, text: &'a [u8], passage: &Passage) -> Vec<Mention<'a>> {
    let words = &text[passage.span.clone()];
    let mut mentions = Vec::new();
    let mut at = 0;
    while let Some(offset) = words[at..].iter().position(|byte| *byte == b'/') {
        let (before, rest) = words.split_at(at + offset);
        let known = locator.known_folder_length(rest);
        let length =
            rest[known..].iter().position(|byte| CLOSERS.contains(byte)).map_or(rest.len(), |n| known + n);
        at = before.len() + length;
        let Some(path) = literal_part(rest, length).filter(|_| begins_path(before, rest)) else { continue };
        // `/W4` is an option of another compiler, and `/include` a piece of a path.
        if known > 1 || path.trim_matches('/').contains('/') || path == "/usr" {
            // `-DHOME=/x` and `-ffile-prefix-map=/x=.` open nothing.
            let weight =
                if before.ends_with(b"=") { passage.weight.min(Weight::Hint) } else { passage.weight };
            let start = passage.span.start + before.len();
            mentions.push(Mention { span: start..start + path.len(), path, weight });
        }
    }
    mentions
}

fn begins_path(before: &[u8], rest: &[u8]) -> bool {
    let is_url = before.ends_with(b":") && rest.starts_with(b"//");
    let stem = FLAGS.iter().find_map(|flag| before.strip_suffix(*flag)).unwrap_or(before);
    !is_url && stem.last().is_none_or(|byte| OPENERS.contains(byte))
}

/// The first `length` bytes of `rest`, less a last name that a variable completes.
fn literal_part(rest: &[u8], length: usize) -> Option<&str> {
    let path = str::from_utf8(&rest[..length]).ok()?;
    if rest.get(length) == Some(&b'$') { path.get(..=path.rfind('/')?) } else { Some(path) }
}

/// Both languages take a backslash before a character that would otherwise mean something.
pub fn escape(path: &str) -> String {
    let mut escaped = String::new();
    for character in path.chars() {
        escaped.extend(" \"'#$();\\".contains(character).then_some('\\'));
        escaped.push(character);
    }
    escaped
}
