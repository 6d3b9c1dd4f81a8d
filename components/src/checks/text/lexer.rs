//! Splits CMake code into commands and arguments (cmake-language(7)). It accepts anything.

use std::ops::Range;

pub struct Command {
    /// In lower case.
    pub name: String,
    /// Without their quotes. Bracket arguments, in which nothing expands, are left out.
    pub arguments: Vec<Range<usize>>,
}

pub fn commands(text: &[u8]) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    let (mut last_word, mut depth) = (0..0, 0_usize);
    let mut at = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    while at < text.len() {
        let (token, length) = token(&text[at..]);
        let word = match token {
            Token::Word => Some(at..at + length),
            Token::Quoted => Some(at + 1..at + length - 1),
            Token::Open | Token::Close | Token::Ignored => None,
        };
        match (token, word, commands.last_mut()) {
            (_, Some(word), Some(command)) if depth > 0 => command.arguments.push(word),
            (_, Some(word), _) => last_word = word,
            (Token::Open, ..) if depth == 0 => {
                let name = String::from_utf8_lossy(&text[std::mem::take(&mut last_word)]).to_lowercase();
                commands.push(Command { name, arguments: vec![] });
                depth = 1;
            }
            (Token::Open, ..) => depth += 1,
            (Token::Close, ..) => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += length;
    }
    commands
}

#[derive(Clone, Copy)]
enum Token {
    Open,
    Close,
    Word,
    Quoted,
    Ignored,
}

/// The token that `text` starts with, and its length, which is never zero.
fn token(text: &[u8]) -> (Token, usize) {
    match text[0] {
        b'(' => (Token::Open, 1),
        b')' => (Token::Close, 1),
        b'"' => {
            unescaped(&text[1..], b"\"").map_or((Token::Ignored, text.len()), |end| (Token::Quoted, end + 2))
        }
        b'#' => {
            let line = || text.iter().position(|byte| *byte == b'\n').unwrap_or(text.len());
            (Token::Ignored, bracket(&text[1..]).map_or_else(line, |length| length + 1))
        }
        b' ' | b'\t' | b'\r' | b'\n' => (Token::Ignored, 1),
        _ => match bracket(text) {
            Some(length) => (Token::Ignored, length),
            None => (Token::Word, unescaped(text, b" \t\r\n()#\"").unwrap_or(text.len())),
        },
    }
}

/// The place of the first of `wanted` that no backslash escapes.
fn unescaped(text: &[u8], wanted: &[u8]) -> Option<usize> {
    let mut at = 0;
    while !wanted.contains(text.get(at)?) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at)
}

/// The length of the `[==[ … ]==]` that `text` starts with, if it does.
fn bracket(text: &[u8]) -> Option<usize> {
    let equals = |from: usize| text[from..].iter().take_while(|byte| **byte == b'=').count();
    let level =
        text.starts_with(b"[").then(|| equals(1)).filter(|level| text.get(level + 1) == Some(&b'['))?;
    let closes =
        |at: &usize| text[*at] == b']' && equals(at + 1) == level && text.get(at + level + 1) == Some(&b']');
    Some((level + 2..text.len()).find(closes).map_or(text.len(), |at| at + level + 2))
}
