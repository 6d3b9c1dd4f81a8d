//! Failures of `verify` that are known and accepted.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use itertools::Itertools;
use rocpack_core::error::did_you_mean;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Format, Scenario};
use crate::distro::Distro;

/// A `[[project.package.waiver]]` table: an expected failure of one of the package's install tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Waiver {
    /// The scenario that is expected to fail.
    pub scenario: Scenario,
    /// For the scenario `checks`: the name of one check. By default, all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// Formats, distributions or families of them. By default, everywhere.
    #[serde(default, rename = "where", skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<Scope>,
    /// Why the failure is accepted. Every report shows it.
    pub reason: Reason,
}

impl Waiver {
    pub fn applies_in(&self, format: Format, distro: Option<Distro>) -> bool {
        let includes = |scope: &Scope| match *scope {
            Scope::Format(only) => only == format,
            Scope::Distro(name) => distro.is_some_and(|distro| distro.names().contains(&name)),
        };
        self.scopes.is_empty() || self.scopes.iter().any(includes)
    }
}

/// `SCENARIO[/CHECK][:WHERE]`, as `--waive` takes it.
impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.scenario)?;
        self.check.iter().try_for_each(|check| write!(f, "/{check}"))?;
        if self.scopes.is_empty() { Ok(()) } else { write!(f, ":{}", self.scopes.iter().join(",")) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", rename = "WaiverScope")]
pub enum Scope {
    Format(Format),
    /// The name of a distribution, or of a family.
    Distro(&'static str),
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.parse().map_or(text, |distro: Distro| distro.name());
        let distros = Distro::all().flat_map(|distro| [distro.family(), distro.name()]).map(Self::Distro);
        let known = Format::value_variants().iter().copied().map(Self::Format).chain(distros).collect_vec();
        known.iter().copied().find(|scope| scope.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = known.iter().map(Self::to_string).unique().collect_vec();
            let guess = did_you_mean(text, names.iter().map(String::as_str));
            let advice = guess.unwrap_or_else(|| format!("use one of {}", names.join(", ")));
            format!("unknown format or distribution `{text}`; {advice}")
        })
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(format) => format.fmt(f),
            Self::Distro(name) => f.pad(name),
        }
    }
}

/// Text that is not blank.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String", rename = "WaiverReason")]
pub struct Reason(String);

impl FromStr for Reason {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "" => Err("a waiver needs a reason".to_owned()),
            reason => Ok(Self(reason.to_owned())),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
