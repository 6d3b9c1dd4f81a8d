//! Patterns of installed paths.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use globset::{Glob, GlobBuilder, GlobSet};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use crate::{Prefix, TreePath};

/// The memory of one set grows with the square of its globs.
const GLOBS_PER_SET: usize = 64;

/// Globs below the prefix, or below `/` where they start with a slash. `*` stops at a slash and `**` does
/// not. A glob that matches a folder matches all that it holds.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    relative: Matcher,
    absolute: Matcher,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, String> {
        let patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        let mut stems = Vec::new();
        for pattern in &patterns {
            let stem = pattern.trim_start_matches("./").trim_end_matches("/**").trim_end_matches('/');
            if stem.is_empty() || stem.split('/').any(|name| name == "..") {
                return Err(format!(
                    "`{pattern}` is not a glob of installed files; write one such as `include/**`"
                ));
            }
            stems.push(stem);
        }
        let (absolute, relative) = stems.into_iter().partition(|stem| stem.starts_with('/'));
        Ok(Self { relative: Matcher::new(relative)?, absolute: Matcher::new(absolute)?, patterns })
    }

    /// The pattern that matches `path`, whatever characters it has.
    pub fn literal(path: &TreePath) -> String {
        globset::escape(&path.as_str().replace('\\', r"\\"))
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// `path` is relative to the prefix, or absolute.
    pub fn matches(&self, path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        self.relative.matches(path) || (path.is_absolute() && self.absolute.matches(path))
    }

    /// `path` is an installed path below `/`.
    pub fn matches_installed(&self, path: &TreePath, prefix: &Prefix) -> bool {
        let below = || path.below(prefix.below_root());
        (!self.relative.is_empty() && below().is_some_and(|below| self.relative.matches(below.as_ref())))
            || (!self.absolute.is_empty() && self.absolute.matches(&Path::new("/").join(path)))
    }
}

#[derive(Clone, Debug, Default)]
struct Matcher {
    literals: BTreeSet<OsString>,
    sets: Vec<GlobSet>,
}

impl Matcher {
    fn new(patterns: Vec<&str>) -> Result<Self, String> {
        let (globs, literals): (Vec<_>, Vec<_>) =
            patterns.into_iter().partition(|pattern| pattern.contains(['*', '?', '[', '{', '}', '\\']));
        let sets = globs.chunks(GLOBS_PER_SET).map(|chunk| {
            let globs = chunk.iter().map(|pattern| compile(pattern)).collect::<Result<Vec<_>, _>>()?;
            GlobSet::new(globs).map_err(|error| error.to_string())
        });
        Ok(Self {
            literals: literals.into_iter().map(OsString::from).collect(),
            sets: sets.collect::<Result<_, _>>()?,
        })
    }

    fn is_empty(&self) -> bool {
        self.literals.is_empty() && self.sets.is_empty()
    }

    /// Whether `path`, or a folder that holds it, matches.
    fn matches(&self, path: &Path) -> bool {
        let bytes = path.as_os_str().as_bytes();
        let ends = (1..bytes.len()).filter(|&end| bytes[end] == b'/').chain([bytes.len()]);
        ends.map(|end| OsStr::from_bytes(&bytes[..end]))
            .filter(|path| !path.is_empty())
            .any(|path| self.literals.contains(path) || self.sets.iter().any(|set| set.is_match(path)))
    }
}

fn compile(pattern: &str) -> Result<Glob, String> {
    GlobBuilder::new(pattern)
        .literal_separator(true)
        .empty_alternates(true)
        .build()
        .map_err(|error| error.to_string())
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        Self::new(patterns)
    }
}

impl JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Globs".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<String>::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_matches_its_own_path() {
        for path in [r"lib/a\b.so", r"a\", r"a\*", "{a,b}[c]?"] {
            assert!(Globs::new([Globs::literal(&path.parse().unwrap())]).unwrap().matches(path), "{path}");
        }
    }

    #[test]
    fn each_of_many_globs_counts() {
        let globs = Globs::new((0..200).map(|n| format!("**/d*/f{n}.*"))).unwrap();
        assert!((0..200).all(|n| globs.matches(format!("a/d1/f{n}.h"))));
        assert!(!globs.matches("a/d1/f200.h"));
    }

    #[test]
    fn globs_match_below_the_prefix_unless_absolute() {
        let globs = Globs::new(["include/", "lib/*.a", "**/*.pc", "/etc/widget/**"]).unwrap();
        let matches = |path: &str| globs.matches_installed(&path.parse().unwrap(), &Prefix::default());
        for path in ["opt/rocm/include", "opt/rocm/include/a/b.h", "opt/rocm/lib/x.a", "etc/widget/w.conf"] {
            assert!(matches(path), "{path}");
        }
        for path in ["include/b.h", "opt/rocm/lib/sub/x.a", "usr/lib/x.pc", "opt/rocm/etc/widget/w.conf"] {
            assert!(!matches(path), "{path}");
        }
    }
}
