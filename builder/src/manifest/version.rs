//! VERSION files, as ROCm's projects write them.

use std::path::Path;

use regex::bytes::Regex;
use rocpack_core::{Diagnostic, Place, codes, text_file};

pub fn read(path: &Path) -> Result<String, Diagnostic> {
    parse(&text_file::read(path)?).ok_or_else(|| {
        Diagnostic::new(codes::INVALID_VERSION, "this file does not start with a version")
            .at(Place::file(path.display()))
            .help("write one such as 1.2.0 on its first line, or set `version` in the manifest")
    })
}

pub fn missing(project: &str) -> Diagnostic {
    Diagnostic::new(codes::INVALID_VERSION, format!("{project} has no version"))
        .help("add version = \"1.0.0\", a VERSION file, or a VERSION to CMake's project()")
}

/// Whether CMake may give this source a version. Without one of its own it reports a vendored project's.
pub fn is_in_cmake(source: &Path) -> bool {
    let code = std::fs::read(source.join("CMakeLists.txt")).unwrap_or_default();
    let call = Regex::new(r"(?mi-u)^[^#\n]*\bproject\s*\([^)]*\bVERSION\b").expect("the pattern is valid");
    call.is_match(&code)
}

/// Keeps the leading X.Y.Z, as the projects' own CMake code does. A prerelease is kept whole, so that it does not
/// pass for the final version.
fn parse(text: &str) -> Option<String> {
    let lines: Vec<_> =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    // HIP has each number on a line of its own.
    let is_hip_style = lines.iter().all(|line| line.parse::<u64>().is_ok());
    let line = if is_hip_style { lines.join(".") } else { lines.first()?.to_string() };
    let word = line.trim_start_matches(['v', 'V']).split([' ', '\t', '#']).next()?;
    if word.parse::<planner::Upstream>().is_ok_and(|version| version.to_string().contains('~')) {
        return Some(word.to_owned());
    }
    let pattern = regex::Regex::new(r"^[vV]?([0-9]+(?:\.[0-9]+)*)(\W+[0-9]|_[0-9])?");
    let found = pattern.expect("the pattern is valid").captures(&line)?;
    // In `1_2_3`, `1,2` or `2024-01-05`, the leading number is not the whole version.
    let is_cut_short = found.get(2).is_some() && found[1].split('.').count() < 3;
    (!is_cut_short).then(|| found[1].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_that_rocm_uses_are_read() {
        for (text, version) in [
            ("1.1.0\r\n# hash: 5ca1ab1e\r\n", Some("1.1.0")),
            ("\n v1.3.0dev0", Some("1.3.0dev0")),
            ("1.3.0.dev0", Some("1.3.0.dev0")),
            ("#MAJOR\n7\n#MINOR\n12\n#PATCH\n60430\n", Some("7.12.60430")),
            ("6.4.0-43", Some("6.4.0")),
            ("2.1-rc1", Some("2.1-rc1")),
            ("7\n12\n", Some("7.12")),
            ("1_2_3", None),
            ("1,2", None),
            ("1..2", None),
            ("2024-01-05", None),
            ("next\n1.0", None),
            ("", None),
        ] {
            assert_eq!(parse(text).as_deref(), version, "{text}");
        }
    }
}
