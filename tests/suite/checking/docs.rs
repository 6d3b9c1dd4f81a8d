//! Keeps the list of codes in `docs/checks.md` complete and current.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::checkout;

/// The ways in which the sources give a diagnostic its code.
const DEFINITIONS: &str = r#"(?x)
    (?: Diagnostic::(?:error|warning|note)\( | \brefusal\( | \bcode: | \bconst\ CODE:\ &str\ =
      | (?: Diagnostic::new | \.error )\( [^,;"]+ , )
    \s* "([a-z0-9-]+)" \s* [,;]"#;

/// These are put together from a step's name.
const COMPOSED: [&str; 4] = ["configure-failed", "build-failed", "test-failed", "stage-failed"];

fn matches(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// The product's code, without its tests.
fn sources() -> String {
    let entries = [
        "core",
        "components",
        "formats",
        "planner",
        "sandbox",
        "builder",
        "verifier",
        "therock",
        "packager/src",
    ]
    .into_iter()
    .flat_map(|it| walkdir::WalkDir::new(checkout(it)));
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let texts = paths
        .filter(|it| it.extension() == Some("rs".as_ref()))
        .map(|it| fs_err::read_to_string(it).unwrap());
    texts.map(|text| text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()).collect()
}

#[test]
fn every_code_has_a_row_and_every_row_a_code() {
    let sources = sources();
    let page = fs_err::read_to_string(checkout("docs/checks.md")).unwrap();
    let documented = matches(r"(?m)^\| `([a-z0-9-]+)` \|", &page);
    let mut defined = matches(DEFINITIONS, &sources);
    defined.extend(COMPOSED.map(str::to_owned));
    let missing: Vec<_> = defined.difference(&documented).collect();
    let stale: Vec<_> =
        documented.difference(&defined).filter(|it| !sources.contains(&format!("\"{it}\""))).collect();
    assert!(
        missing.is_empty() && stale.is_empty(),
        "docs/checks.md lacks {missing:?}, and should drop {stale:?}"
    );
}
