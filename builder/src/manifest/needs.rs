//! The keys that say what a build needs before it starts, and what must be true of it afterwards.

use planner::{PackageName, PackageSet, Varying};
use rocpack_core::Globs;
use schemars::JsonSchema;
use serde::Deserialize;

use super::options::Options;
use super::tree;
use super::tree::Value;

const LISTS: [&str; 5] = ["build-depends", "base-depends", "submodules", "downloads", "expect"];

/// Decides by the cache entries that CMake is given, since the project's own defaults are not known yet.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Condition {
    /// It applies only if all of these cache entries are given, with these values.
    when: Options,
    /// It does not apply if any of these cache entries is given, with its value.
    unless: Options,
}

impl Condition {
    pub fn holds(&self, options: &Options) -> bool {
        let is_given = |(name, wanted)| options.get(name).is_some_and(|given| Options::agrees(wanted, given));
        self.when.iter().all(is_given) && !self.unless.iter().any(is_given)
    }
}

/// Something that must be there to build. Any one of its signs proves that it is.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Dependency {
    /// What messages call it.
    pub name: String,
    /// The package that has it, by format or distribution. By default, the name.
    #[serde(default)]
    pub package: Varying<PackageName>,
    /// A header, as `#include` names it.
    pub header: Option<String>,
    /// A library, as `-l` names it.
    pub library: Option<String>,
    /// A program's name.
    pub program: Option<String>,
    /// A package with a CMake config, as `find_package` names it.
    pub cmake: Option<String>,
    /// A pkg-config module.
    pub pkg_config: Option<String>,
    /// A cache entry that lists Python versions. The headers of each are needed.
    pub python_versions: Option<String>,
    /// The lowest version of the `cmake` package or the `pkg-config` module that will do.
    pub version: Option<Version>,
    /// The project that supplies it, if that is built first. By default, the name.
    pub project: Option<String>,
    /// Its absence is only a warning.
    #[serde(default)]
    pub optional: bool,
    #[serde(flatten)]
    pub condition: Condition,
}

impl Dependency {
    /// `None` where the manifest says that this distribution has no such package.
    pub fn package_in(&self, set: PackageSet) -> Option<String> {
        self.package
            .choice(set)
            .map_or_else(|| Some(self.name.clone()), |chosen| chosen.map(ToString::to_string))
    }

    /// The project that would make the package needless.
    pub fn supplier(&self) -> &str {
        self.project.as_ref().unwrap_or(&self.name)
    }
}

/// A git submodule that the build uses.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Submodule {
    /// Its path below the source.
    pub name: String,
    /// Its absence is only a warning, as for a project that fetches it by itself.
    #[serde(default)]
    pub optional: bool,
    #[serde(flatten)]
    pub condition: Condition,
}

/// Something that the project fetches while it is built.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Download {
    /// What messages call it.
    pub name: String,
    /// Where from.
    pub url: Option<String>,
    #[serde(flatten)]
    pub condition: Condition,
}

/// What must be true of a build, for a project that would otherwise go on without a feature.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    /// The feature.
    pub name: String,
    /// Cache entries after configuring. `true` is any value that CMake takes for true, and "" is none.
    #[serde(default)]
    pub cache: Options,
    /// Globs of the installed programs and libraries that `links` is about.
    #[serde(default)]
    pub files: Globs,
    /// Globs of sonames. Each of `files` must need a library for each.
    #[serde(default)]
    pub links: Globs,
    /// What to do if it is not so.
    pub help: Option<String>,
    #[serde(flatten)]
    pub condition: Condition,
}

/// Numbers with dots between them. They compare as in CMake, where 6.2 equals 6.2.0.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Version(String);

impl Version {
    /// The numbers that `text` starts with.
    pub fn leading(text: &str) -> Option<Self> {
        let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        numbers.trim_end_matches('.').to_owned().try_into().ok()
    }

    pub fn is_at_least(&self, other: &Self) -> bool {
        self.numbers() >= other.numbers()
    }

    fn numbers(&self) -> Vec<u64> {
        let mut numbers: Vec<u64> = self.0.split('.').flat_map(str::parse).collect();
        while numbers.pop_if(|last| *last == 0).is_some() {}
        numbers
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split('.').all(|number| !number.starts_with('+') && number.parse::<u64>().is_ok()) {
            true => Ok(Self(text)),
            false => {
                Err(format!("`{text}` is not a version; write the lowest that will do, such as \"6.2\""))
            }
        }
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
pub enum NameOr<T> {
    Name(String),
    Table(T),
}

/// Turns each name alone into a table, so that these lists always merge by name.
pub fn spell_out(document: &mut Value) {
    for_each_list(document, &|list| {
        for item in tree::children_mut(list).into_iter().filter(|item| item.get_ref().is_str()) {
            let name = std::mem::replace(item, tree::empty(item.span()));
            tree::insert(item, "name", name);
        }
    });
}

/// Drops the entries that a later manifest has taken out.
pub fn prune(merged: &mut Value) {
    for_each_list(merged, &tree::prune);
}

fn for_each_list(table: &mut Value, change: &dyn Fn(&mut Value)) {
    for (key, value) in tree::table_mut(table).into_iter().flatten() {
        match key.get_ref().as_ref() {
            "build" => for_each_list(value, change),
            "project" | "variant" => {
                tree::children_mut(value).into_iter().for_each(|it| for_each_list(it, change))
            }
            key if LISTS.contains(&key) && value.get_ref().is_array() => change(value),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn versions_compare_by_number_whatever_follows_them(
            found in prop::collection::vec(0..12u8, 1..4),
            wanted in prop::collection::vec(0..12u8, 1..4),
            suffix in "(|-rc1|\\.dev0|\r| x)",
        ) {
            let version = |numbers: &[u8]| Version::leading(&(numbers.iter().join(".") + &suffix)).unwrap();
            let padded = |numbers: &[u8]| numbers.iter().copied().pad_using(4, |_| 0).collect_vec();
            prop_assert_eq!(version(&found).is_at_least(&version(&wanted)), padded(&found) >= padded(&wanted));
        }
    }
}
