//! VERSION files, as ROCm's projects write them.

use std::path::Path;

use components::{Diagnostic, Place};
use regex::bytes::Regex;

use super::sources::read_text;

pub fn read(path: &Path) -> Result<String, Diagnostic> {
    parse(&read_text(path)?).ok_or_else(|| {
        Diagnostic::error("invalid-version", "this file does not start with a version")
            .at(Place::file(path.display()))
            .help("write one such as 1.2.0 on its first line, or set `version` in the manifest")
    })
}

/// Whether CMake may give this source a version. Without one of its own it reports a vendored project's.
pub fn is_in_cmake(source: &Path) -> bool {
    let code = std::fs::read(source.join("CMakeLists.txt")).unwrap_or_default();
    let call = Regex::new(r"(?mi-u)^[^#\n]*\bproject\s*\([^)]*\bVERSION\b").expect("the pattern is valid");
    call.is_match(&code)
}

/// Keeps the leading X.Y.Z, as the projects' own CMake code does.
fn parse(text: &str) -> Option<String> {
    let lines: Vec<_> =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    // HIP has each number on a line of its own.
    let is_hip_style = lines.len() == 3 && lines.iter().all(|line| line.parse::<u64>().is_ok());
    let line =
        if is_hip_style { lines.join(".") } else { lines.first()?.trim_start_matches(['v', 'V']).to_owned() };
    let numeric = line.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let numbers: Vec<_> = numeric.split('.').take_while(|number| !number.is_empty()).collect();
    (!numbers.is_empty()).then(|| numbers.join("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_that_rocm_uses_are_read() {
        for (text, version) in [
            ("1.1.0\r\n# hash: 5ca1ab1e\r\n", Some("1.1.0")),
            ("\n v1.3.0dev0", Some("1.3.0")),
            ("1.3.0.dev0", Some("1.3.0")),
            ("#MAJOR\n7\n#MINOR\n12\n#PATCH\n60430\n", Some("7.12.60430")),
            ("next\n1.0", None),
            ("", None),
        ] {
            assert_eq!(parse(text).as_deref(), version, "{text}");
        }
    }
}
