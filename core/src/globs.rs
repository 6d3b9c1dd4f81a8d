//! Patterns of installed paths.

use std::borrow::Cow;
use std::path::Path;

use globset::{Glob, GlobBuilder, GlobSet};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use crate::{Prefix, TreePath};

/// Globs below the prefix, or below `/` where they start with a slash. `*` stops at a slash and `**` does
/// not. A glob that matches a folder matches all that it holds.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
    has_absolute: bool,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, String> {
        let patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        let mut globs = Vec::new();
        for pattern in &patterns {
            let stem = pattern.trim_start_matches("./").trim_end_matches("/**").trim_end_matches('/');
            if stem.is_empty() || stem.split('/').any(|name| name == "..") {
                return Err(format!(
                    "`{pattern}` is no glob of installed files; write one such as `include/**`"
                ));
            }
            globs.push(compile(stem)?);
        }
        let has_absolute = patterns.iter().any(|pattern| pattern.starts_with('/'));
        Ok(Self { patterns, has_absolute, set: GlobSet::new(globs).map_err(|error| error.to_string())? })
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

    /// `path` is relative to the prefix.
    pub fn matches(&self, path: impl AsRef<Path>) -> bool {
        let mut paths = path.as_ref().ancestors().take_while(|path| !path.as_os_str().is_empty());
        !self.is_empty() && paths.any(|path| self.set.is_match(path))
    }

    /// `path` is an installed path below `/`.
    pub fn matches_installed(&self, path: &TreePath, prefix: &Prefix) -> bool {
        let matches_absolute = || {
            let is_absolute = |index: usize| self.patterns[index].starts_with('/');
            Path::new("/").join(path).ancestors().flat_map(|path| self.set.matches(path)).any(is_absolute)
        };
        !self.is_empty() && path.below(prefix.below_root()).is_some_and(|below| self.matches(below))
            || self.has_absolute && matches_absolute()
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
