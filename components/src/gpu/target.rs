//! Target IDs, such as `gfx90a:xnack+`, in the canonical form that clang writes.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use serde_with::{DeserializeFromStr, SerializeDisplay};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    #[error("the list of GPU targets is empty; name at least one, such as gfx942")]
    Empty,
    #[error("unknown GPU target `{typed}`; {}", advice(.suggestion.as_deref()))]
    Unknown { typed: String, suggestion: Option<String> },
    #[error("unknown GPU feature `{0}`; write xnack+, xnack-, sramecc+ or sramecc-, as in gfx90a:xnack+")]
    BadFeature(String),
    #[error("{0} is given twice in one GPU target; list two targets, as in gfx90a:{0}+ gfx90a:{0}-")]
    RepeatedFeature(Feature),
    #[error("{processor} has no {feature} feature; leave it out")]
    UnsupportedFeature { processor: Processor, feature: Feature },
    #[error("{0} and {1} cannot be built together; set a feature in all targets of a processor, or in none")]
    Conflict(GpuTarget, GpuTarget),
}

fn advice(suggestion: Option<&str>) -> String {
    match suggestion {
        Some(name) => format!("did you mean `{name}`?"),
        None => "write names such as gfx942, gfx90a:xnack+, gfx11-generic or gfx110X-all".to_owned(),
    }
}

/// A processor's name without features. Older ones sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub enum Processor {
    /// `gfx90a` is 9, 0 and 10. A name such as `gfx1250-strict` is a processor of its own.
    Specific { major: u8, minor: u8, stepping: u8, is_strict: bool },
    /// `gfx11-generic` or `gfx10-3-generic`, whose code runs on several processors.
    Generic { major: u8, minor: Option<u8> },
    /// `amdgcnspirv`, which the runtime compiles when it is loaded.
    Spirv,
}

impl FromStr for Processor {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("^gfx([6-9]|1[0-9])(?:([0-9])([0-9a-f])(?:-strict)?|(?:-([0-9]))?-generic)$")
                .expect("a valid pattern")
        });
        let name = text.to_ascii_lowercase();
        let parts = NAME.captures(&name);
        let number = |group, radix| u8::from_str_radix(parts.as_ref()?.get(group)?.as_str(), radix).ok();
        match (number(1, 10), number(2, 10), number(3, 16)) {
            (Some(major), Some(minor), Some(stepping)) => {
                Ok(Self::Specific { major, minor, stepping, is_strict: name.ends_with("-strict") })
            }
            (Some(major), ..) => Ok(Self::Generic { major, minor: number(4, 10) }),
            _ if name == "amdgcnspirv" => Ok(Self::Spirv),
            _ => Err(TargetError::Unknown { typed: text.to_owned(), suggestion: None }),
        }
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Specific { major, minor, stepping, is_strict } => {
                write!(f, "gfx{major}{minor}{stepping:x}{}", if *is_strict { "-strict" } else { "" })
            }
            Self::Generic { major, minor: Some(minor) } => write!(f, "gfx{major}-{minor}-generic"),
            Self::Generic { major, minor: None } => write!(f, "gfx{major}-generic"),
            Self::Spirv => f.write_str("amdgcnspirv"),
        }
    }
}

/// A mode of the GPU that code can be built for. The order is the canonical one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Feature {
    Sramecc,
    Xnack,
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sramecc => "sramecc",
            Self::Xnack => "xnack",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct GpuTarget {
    pub processor: Processor,
    /// On or off. Code runs in either mode of a feature that is not listed.
    pub features: BTreeMap<Feature, bool>,
}

/// Splits `name:feature+:feature-` into the name and its features.
pub(super) fn split_features(text: &str) -> Result<(&str, BTreeMap<Feature, bool>), TargetError> {
    let mut parts = text.split(':');
    let name = parts.next().unwrap_or_default();
    let mut features = BTreeMap::new();
    for part in parts {
        let (feature, on) = match part.to_ascii_lowercase().as_str() {
            "sramecc+" => (Feature::Sramecc, true),
            "sramecc-" => (Feature::Sramecc, false),
            "xnack+" => (Feature::Xnack, true),
            "xnack-" => (Feature::Xnack, false),
            _ => return Err(TargetError::BadFeature(part.to_owned())),
        };
        if features.insert(feature, on).is_some() {
            return Err(TargetError::RepeatedFeature(feature));
        }
    }
    Ok((name, features))
}

impl FromStr for GpuTarget {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        let (name, features) = split_features(text)?;
        Ok(Self { processor: name.parse()?, features })
    }
}

impl fmt::Display for GpuTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.processor)?;
        self.features
            .iter()
            .try_for_each(|(feature, &on)| write!(f, ":{feature}{}", if on { '+' } else { '-' }))
    }
}
