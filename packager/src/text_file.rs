//! Reads the small text files that people write: manifests, VERSION files, descriptors and lists.

use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use components::Diagnostic;

const MAX_BYTES: u64 = 1 << 20;

/// The text, less its byte order mark.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    let mut bytes = vec![];
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| unreadable(path, error))? as u64 > MAX_BYTES {
        let cause = format!("{} is larger than {} MiB", path.display(), MAX_BYTES >> 20);
        return Err(Diagnostic::error("over-limit", cause).help("check that this is the file that you meant"));
    }
    let text = String::from_utf8(bytes).map_err(|error| unreadable(path, error).help("save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub fn unreadable(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::error("unreadable", format!("cannot read {}: {cause}", path.display()))
        .help("check the path and its permissions")
}
