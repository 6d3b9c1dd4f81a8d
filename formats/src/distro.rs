//! The distributions that packages can be built for, from the embedded table.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::LazyLock;

use rocpack_core::PythonVersion;
use rocpack_core::error::did_you_mean;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::model::{Codec, Format};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../manifests/tables/distros.toml"))
        .expect("the embedded table of distributions is valid")
});

#[derive(Deserialize)]
struct Table {
    distro: Vec<DistroFacts>,
}

/// `manifests/tables/distros.toml` explains the fields.
#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DistroFacts {
    pub name: String,
    pub family: String,
    pub format: Format,
    pub release_tag: String,
    pub codecs: Vec<Codec>,
    pub image: String,
    /// The first is its `python3`.
    pub pythons: Vec<PythonVersion>,
    /// Whether its libraries have the names that Debian gave them for a 64-bit `time_t`.
    #[serde(default)]
    pub time64_names: bool,
    pub ceilings: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub backported: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Distro(&'static DistroFacts);

impl Distro {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.distro.iter().map(Self)
    }

    pub fn name(self) -> &'static str {
        &self.0.name
    }

    pub fn family(self) -> &'static str {
        &self.0.family
    }
}

impl Deref for Distro {
    type Target = DistroFacts;

    fn deref(&self) -> &DistroFacts {
        self.0
    }
}

/// Case and punctuation do not count: `Ubuntu 22.04`, `ubuntu:22.04` and `ubuntu2204` are one.
impl FromStr for Distro {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        Self::all().find(|distro| bare(distro.name()) == bare(text)).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            let guess = did_you_mean(text, names.iter().copied()).map(|guess| guess + " ");
            format!(
                "unknown distribution `{text}`; {}rocpack knows {}",
                guess.unwrap_or_default(),
                names.join(", ")
            )
        })
    }
}

impl fmt::Display for Distro {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl JsonSchema for Distro {
    fn schema_name() -> Cow<'static, str> {
        "Distro".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "examples": Self::all().map(Self::name).collect::<Vec<_>>() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distribution_is_known_however_it_is_typed() {
        for typed in ["ubuntu-22.04", "Ubuntu 22.04", "ubuntu:22.04", "ubuntu2204"] {
            assert_eq!(typed.parse::<Distro>().unwrap().name(), "ubuntu-22.04");
        }
        assert!("rehl-9".parse::<Distro>().unwrap_err().contains("did you mean `rhel-9`"));
    }
}
