//! A value that may differ by format and distribution: `"x"`, or `{ deb = "x", rpm = "y", sles = "z" }`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::str::FromStr;

use formats::distro::Distro;
use formats::model::Format;
use rocpack_core::error::did_you_mean;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

use crate::PackageSet;

const DEFAULT: &str = "default";
const SELECTORS: &str = "write `default`, `deb`, `rpm`, `wheel`, a family such as `rhel`, or a name such as \"ubuntu-24.04\" in quotes";

/// A value whose legal spellings depend on the format.
pub trait Spelled: Sized {
    /// Without a format, `text` must be legal in all of them.
    fn parse(text: &str, format: Option<Format>) -> Result<Self, String>;
}

impl Spelled for PathBuf {
    fn parse(text: &str, _: Option<Format>) -> Result<Self, String> {
        Ok(text.into())
    }
}

/// The most specific key wins: distribution, family, format, `default`. An empty text says "none here".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Varying<T>(BTreeMap<&'static str, Option<T>>);

impl<T> Varying<T> {
    pub fn everywhere(value: T) -> Self {
        Self([(DEFAULT, Some(value))].into())
    }

    /// Changes every value. `default` stands in wherever there is none.
    pub(crate) fn map_or(&self, default: &T, change: impl Fn(&T) -> T) -> Self {
        let values = [(&DEFAULT, &None)].into_iter().chain(&self.0);
        Self(values.map(|(&key, value)| (key, Some(change(value.as_ref().unwrap_or(default))))).collect())
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values().flatten()
    }

    pub fn get(&self, set: PackageSet) -> Option<&T> {
        self.choice(set).flatten()
    }

    /// As [`Self::get`], telling "nothing said" (`None`) from "none here" (`Some(None)`).
    pub fn choice(&self, set: PackageSet) -> Option<Option<&T>> {
        self.specific_choice(set).or_else(|| self.0.get(DEFAULT).map(Option::as_ref))
    }

    /// As [`Self::choice`], without the default.
    pub fn specific_choice(&self, set: PackageSet) -> Option<Option<&T>> {
        let mut of_distro = set.distro.into_iter().flat_map(Distro::names);
        let format = set.format.to_string();
        of_distro.find_map(|key| self.0.get(key)).or_else(|| self.0.get(format.as_str())).map(Option::as_ref)
    }
}

impl<T: Spelled> Varying<T> {
    /// Adds the value for a key such as `deb`, `rhel` or `rhel-9`.
    pub fn with(mut self, key: &str, text: &str) -> Result<Self, String> {
        let (key, format) = selector(key)?;
        let text = text.trim();
        self.0.insert(key, (!text.is_empty()).then(|| T::parse(text, format)).transpose()?);
        Ok(self)
    }
}

fn selectors() -> impl Iterator<Item = (&'static str, Option<Format>)> {
    let of_distros = Distro::all()
        .flat_map(|distro| [(distro.family(), Some(distro.format)), (distro.name(), Some(distro.format))]);
    let formats = [("deb", Format::Deb), ("rpm", Format::Rpm), ("wheel", Format::Wheel)];
    [(DEFAULT, None)].into_iter().chain(formats.map(|(key, format)| (key, Some(format)))).chain(of_distros)
}

fn selector(key: &str) -> Result<(&'static str, Option<Format>), String> {
    let known = key.parse().map_or(key, |distro: Distro| distro.name());
    selectors().find(|(name, _)| name.eq_ignore_ascii_case(known)).ok_or_else(|| {
        let advice = did_you_mean(key, selectors().map(|(name, _)| name));
        format!("`{key}` is not a format or distribution; {}", advice.as_deref().unwrap_or(SELECTORS))
    })
}

impl<T> Default for Varying<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Spelled> FromStr for Varying<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::default().with(DEFAULT, text)
    }
}

impl<'de, T: Spelled> Deserialize<'de> for Varying<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrTable(PhantomData))
    }
}

struct TextOrTable<T>(PhantomData<T>);

impl<'de, T: Spelled> Visitor<'de> for TextOrTable<T> {
    type Value = Varying<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, or a table such as { deb = \"…\", rpm = \"…\" }")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Self::Value, A::Error> {
        let mut varying = Varying::default();
        while let Some(key) = table.next_key::<String>()? {
            // The key comes first: an unquoted `ubuntu-24.04` is a nested table, whose error would puzzle.
            selector(&key).map_err(de::Error::custom)?;
            varying = varying.with(&key, &table.next_value::<String>()?).map_err(de::Error::custom)?;
        }
        Ok(varying)
    }
}

impl<T> JsonSchema for Varying<T> {
    fn schema_name() -> Cow<'static, str> {
        "Varying".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "One text, or a table of texts by `default`, format, family or distribution.",
            "type": ["string", "integer", "object"],
            "additionalProperties": { "type": "string" },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_key_wins() {
        let table = toml::toml! { default = "any"  rpm = "rpm"  rhel = "rhel"  rhel-8 = "" };
        let varying: Varying<PathBuf> = table.try_into().unwrap();
        let chosen = |format, distro: &str| {
            varying
                .get(PackageSet { distro: distro.parse().ok(), ..PackageSet::of(format) })
                .and_then(|path| path.to_str())
        };
        assert_eq!(chosen(Format::Deb, "debian-12"), Some("any"));
        assert_eq!(chosen(Format::Rpm, ""), Some("rpm"));
        assert_eq!(chosen(Format::Rpm, "rhel-9"), Some("rhel"));
        assert_eq!(chosen(Format::Rpm, "rhel-8"), None);
    }
}
