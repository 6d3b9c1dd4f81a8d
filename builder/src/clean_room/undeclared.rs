//! Advice for a build that fails in a system which holds only the declared dependencies.

use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;
use rocpack_core::{Diagnostic, codes};

/// How compilers, linkers, CMake and shells say that something is missing, each with the kind of thing.
const SIGNS: [(&str, &str); 9] = [
    ("header", r"fatal error: '?([\w./+-]+)'?(?:: No such file| file not found)"),
    ("library", r"(?:cannot find|unable to find library) -l([\w.+-]+)"),
    ("pkg-config", r"(?:No package|Package) '([\w.+-]+)'(?:, required by.*,)? (?:not )?found"),
    ("cmake", r#"configuration file provided by\s+"([\w.+-]+)""#),
    ("cmake", r"Could NOT find ([\w.+-]+)"),
    ("header", r"using the following files:\s+([\w./+-]+)"),
    ("program", r"using the following names:\s+([\w.+-]+)"),
    ("program", r"([\w.+-]+): (?:command )?not found"),
    ("program", r"env: .([\w.+-]+).: No such file"),
];

static PATTERNS: LazyLock<[Regex; 9]> =
    LazyLock::new(|| SIGNS.map(|(_, pattern)| Regex::new(pattern).expect("the pattern is valid")));

/// The line to add to the manifest, if the `errors` of a log tell what is missing.
pub fn advice<'a>(errors: impl Iterator<Item = &'a str>) -> Option<Diagnostic> {
    let text = errors.collect::<Vec<_>>().join("\n");
    let mut signs = SIGNS.iter().zip(&*PATTERNS);
    let (kind, name) =
        signs.find_map(|((kind, _), sign)| Some((*kind, sign.captures(&text)?.extract::<1>().1[0])))?;
    let package = package_with(kind, name).unwrap_or_else(|| format!("PACKAGE-WITH-{name}"));
    let cause = format!("the build needs {name}, and its system has only the declared dependencies");
    let help = format!("add this line to the project in the manifest: build-depends = [\"{package}\"]");
    Some(Diagnostic::new(codes::MISSING_BUILD_DEPENDENCY, cause).help(help))
}

/// Asks this machine, where the project may well have been built before.
fn package_with(key: &str, name: &str) -> Option<String> {
    let lower = name.to_lowercase();
    let [header, library, module] = [
        format!("/usr/include*/{lower}.h"),
        format!("/usr/lib*/lib{lower}.so"),
        format!("*/pkgconfig/{lower}.pc"),
    ];
    let patterns = match key {
        "header" => vec![format!("/usr/include/{name}"), format!("/usr/include/*/{name}")],
        "library" => vec![format!("/usr/lib*/lib{name}.so")],
        "pkg-config" => vec![format!("*/pkgconfig/{name}.pc")],
        "program" => vec![format!("*/bin/{name}"), library],
        _ => {
            vec![format!("*/{name}Config.cmake"), format!("*/{lower}-config.cmake"), module, header, library]
        }
    };
    patterns.iter().find_map(|pattern| {
        let listing = Command::new("dpkg-query").args(["--search", pattern]).output().ok()?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        Some(
            listing.lines().find(|line| !line.starts_with("diversion"))?.split([':', ',']).next()?.to_owned(),
        )
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_missing_package_is_named() {
        for (error, entry) in [
            ("a.c:1:10: fatal error: zlib.h: No such file or directory", "zlib1g-dev"),
            ("a.c:1:10: fatal error: 'zlib.h' file not found", "zlib1g-dev"),
            ("/usr/bin/ld: cannot find -lz: No such file or directory", "zlib1g-dev"),
            ("  Could NOT find ZLIB (missing: ZLIB_LIBRARY ZLIB_INCLUDE_DIR)", "zlib1g-dev"),
            ("/bin/sh: 1: no-such-tool: not found", "PACKAGE-WITH-no-such-tool"),
        ] {
            let advice = super::advice(error.lines()).unwrap().help.unwrap();
            assert!(advice.contains(&format!("build-depends = [\"{entry}\"]")), "{advice}");
        }
    }
}
