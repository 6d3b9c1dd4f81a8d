//! TheRock's globs, which are not a shell's: `?` means what `*` does, and brackets and braces are plain text.

use anyhow::Result;
use regex::RegexSet;
use rocpack_core::TreePath;
use rocpack_core::error::Advise;

/// Takes the place of a `**` that stands for any run of folders. No path holds it.
const ANY_FOLDERS: char = '\0';

pub struct Globs(RegexSet);

impl Globs {
    pub fn new(globs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let set = RegexSet::new(globs.into_iter().map(|glob| regex_of(glob.as_ref())));
        Ok(Self(set.advise("use fewer or shorter patterns")?))
    }

    pub fn matches(&self, path: &TreePath) -> bool {
        self.0.is_match(path.as_str())
    }
}

fn regex_of(glob: &str) -> String {
    let mut glob = glob.replace("/**/", &format!("/{ANY_FOLDERS}"));
    if let Some(rest) = glob.strip_prefix("**/") {
        glob = format!("{ANY_FOLDERS}{rest}");
    }
    let (head, all_below) = glob.strip_suffix("/**").map_or((glob.as_str(), ""), |head| (head, "(?:/.*)?"));
    let token = |character: char| match character {
        ANY_FOLDERS => "(?:.*/)?".to_owned(),
        '*' | '?' => "[^/]*".to_owned(),
        other => regex::escape(&other.to_string()),
    };
    format!("^{}{all_below}$", head.chars().map(token).collect::<String>())
}

/// Accepts what is included and not excluded. With no includes, everything is included.
pub struct Filter {
    include: Globs,
    exclude: Globs,
}

impl Filter {
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        Ok(Self { include: Globs::new(include)?, exclude: Globs::new(exclude)? })
    }

    pub fn accepts(&self, path: &TreePath) -> bool {
        (self.include.0.is_empty() || self.include.matches(path)) && !self.exclude.matches(path)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn matches(glob: &str, path: &str) -> bool {
        Globs::new([glob]).unwrap().matches(&path.parse().unwrap())
    }

    #[test]
    fn globs_match_as_in_therock() {
        for (glob, path, expected) in [
            ("a/**/b", "a/b", true),
            ("a/**/b", "a/x/y/b", true),
            ("a/**/**/b", "a/b", false),
            ("**/*", ".info/version", true),
            ("**/**/b", "b", true),
            ("bin/**", "bin", true),
            ("bin/**", "bin/x/y", true),
            ("bin/**", "binary", false),
            ("bin", "bin/x", false),
            ("bin/", "bin/x", false),
            ("**", "a/b", false),
            ("**/**", "a/b", true),
            ("a?c", "ac", true),
            ("a?c", "axxc", true),
            ("*.SO", "x.so", false),
            ("[ab].{c,d}", "a.c", false),
            ("**/*.so", "lib/libc++xso", false),
        ] {
            assert_eq!(matches(glob, path), expected, "{glob} on {path}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100, failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_name_without_wildcards_matches_only_itself(name in r"x[a-z\[\]{}()^$+|\\. é-]{0,12}") {
            let (longer, anywhere, nested) = (format!("{name}x"), format!("**/{name}/**"), format!("a/{name}/b"));
            prop_assert!(matches(&name, &name) && !matches(&name, &longer) && matches(&anywhere, &nested));
        }
    }
}
