//! Reads the small text files that people write: manifests, VERSION files, descriptors and lists.

use std::fmt::Display;
use std::io;
use std::io::Read;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::io_advice;
use crate::{Diagnostic, codes};

const MAX_BYTES: u64 = 1 << 20;

/// A list of strings, which may be written as its only item.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl Default for OneOrMany {
    fn default() -> Self {
        Self::Many(vec![])
    }
}

impl OneOrMany {
    pub fn into_vec(self) -> Vec<String> {
        match self {
            Self::One(text) if text.is_empty() => vec![],
            Self::One(text) => vec![text],
            Self::Many(texts) => texts,
        }
    }
}

/// The text, less its byte order mark.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    let mut bytes = vec![];
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| unreadable(path, error))? as u64 > MAX_BYTES {
        let cause = format!("{} is larger than {} MiB", path.display(), MAX_BYTES >> 20);
        return Err(
            Diagnostic::new(codes::OVER_LIMIT, cause).help("check that this is the file that you meant")
        );
    }
    let text = String::from_utf8(bytes).map_err(|error| cannot_read(path, error, "save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Help for a TOML syntax error at byte `at`. Some causes look right in an editor, so they are named.
pub fn toml_advice(text: &str, at: usize) -> &'static str {
    let start = text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    if line.contains('\r') {
        "save the file with LF or CRLF line ends"
    } else if line.contains(['\u{a0}', '“', '”', '‘', '’']) {
        "this line has a no-break space or curly quotes; type plain ones"
    } else {
        "the file is TOML: text needs quotes, and a key stands only once in its table"
    }
}

pub fn unreadable(path: &Path, error: io::Error) -> Diagnostic {
    cannot_read(path, &error, io_advice(&error))
}

fn cannot_read(path: &Path, cause: impl Display, help: &str) -> Diagnostic {
    Diagnostic::new(codes::UNREADABLE, format!("cannot read {}: {cause}", path.display())).help(help)
}
