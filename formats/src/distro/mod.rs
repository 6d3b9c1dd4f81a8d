//! The distributions that packages can be built for: those of the embedded table, and those that the user defines.

mod entry;
mod known;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use itertools::Itertools;
use rocpack_core::PythonVersion;
use rocpack_core::error::did_you_mean;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_with::{DeserializeFromStr, SerializeDisplay};

pub use entry::{DistroEntry, DistroFile};

use crate::model::{Codec, Format};

/// An entry with all that it inherits. [`DistroEntry`] explains the fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DistroFacts {
    pub name: String,
    pub like: Option<Distro>,
    pub family: String,
    pub format: Format,
    pub release_tag: String,
    /// Never empty.
    pub codecs: Vec<Codec>,
    pub image: String,
    pub pythons: Vec<PythonVersion>,
    pub time64_names: bool,
    pub elliptic_keys: bool,
    pub ceilings: BTreeMap<String, Vec<String>>,
    pub backported: BTreeMap<String, Vec<String>>,
    pub libraries: BTreeSet<String>,
    pub packages: BTreeMap<String, String>,
    /// As the user wrote it. The embedded ones have none.
    definition: Option<DistroEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Distro(&'static DistroFacts);

impl Distro {
    pub fn name(self) -> &'static str {
        &self.0.name
    }

    pub fn family(self) -> &'static str {
        &self.0.family
    }

    /// Itself, then what it is like, and so on.
    fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |distro| distro.like)
    }

    /// The keys that select it in a manifest, the most specific first: `rocky-9`, `rhel-9`, `rhel`.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.lineage().map(Self::name).chain([self.family()])
    }

    /// Whether its entry says that it has this library.
    pub fn has_library(self, soname: &str) -> bool {
        self.libraries.contains(soname) || self.packages.contains_key(soname)
    }

    /// Its release tag, made unique among `chosen` so that their packages can share a folder.
    pub fn release_tag_among(self, chosen: &[Self]) -> String {
        let is_rival = |other: &Self| other.format == self.format && other.release_tag == self.release_tag;
        match Self::all().filter(is_rival).find(|other| chosen.contains(other)) {
            Some(first) if first != self => format!("{}.{}", self.release_tag, bare(self.name())),
            _ => self.release_tag.clone(),
        }
    }
}

impl Deref for Distro {
    type Target = DistroFacts;

    fn deref(&self) -> &DistroFacts {
        self.0
    }
}

/// A name less its case and punctuation.
fn bare(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// `Ubuntu 22.04`, `ubuntu:22.04` and `ubuntu2204` are one, and `rhel-9.7` is `rhel-9`.
impl FromStr for Distro {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = |name: &str| Self::all().find(|distro| bare(distro.name()) == bare(name));
        let of_point_release = || {
            let (release, point) = text.rsplit_once('.')?;
            point.parse::<u8>().ok().and(named(release))
        };
        named(text).or_else(of_point_release).ok_or_else(|| {
            let guess = did_you_mean(text, Self::all().map(Self::name)).map(|guess| guess + " ");
            format!(
                "unknown distribution `{text}`; {}rocpack knows {}, and `rocpack distro` can describe another",
                guess.unwrap_or_default(),
                Self::all().join(", ")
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
        json_schema!({ "type": "string", "examples": Self::embedded().map(Self::name).collect_vec() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_distribution_is_known_however_it_is_typed() {
        for typed in ["ubuntu-22.04", "Ubuntu 22.04", "ubuntu:22.04", "ubuntu2204", "ubuntu-22.04.5"] {
            assert_eq!(typed.parse::<Distro>().unwrap().name(), "ubuntu-22.04");
        }
        assert_eq!("sles-16.0".parse::<Distro>().unwrap().name(), "sles-16");
        assert!("sles-15.5".parse::<Distro>().is_err());
        assert!("rehl-9".parse::<Distro>().unwrap_err().contains("did you mean `rhel-9`"));
    }

    #[test]
    fn a_rebuild_answers_to_its_originals_names() {
        let [rocky, rhel] = ["rocky-9", "rhel-9"].map(|name| name.parse::<Distro>().unwrap());
        assert_eq!(rocky.names().collect_vec(), ["rocky-9", "rhel-9", "rhel"]);
        assert_eq!(rocky.release_tag_among(&[rocky]), ".el9");
        assert_eq!([rocky, rhel].map(|it| it.release_tag_among(&[rocky, rhel])), [".el9.rocky9", ".el9"]);
    }
}
