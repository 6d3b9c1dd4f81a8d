//! Names of packages and architectures.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use formats::model::Format;
use rpath_fixer::Machine;
use schemars::JsonSchema;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::Spelled;

/// Leaves room for a version in a file name of 255 bytes.
const MAX_NAME_BYTES: usize = 128;

/// Lower-case letters, digits, `+`, `-` and `.`, as Debian demands. An RPM's or a wheel's may also hold capitals and `_`.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    SerializeDisplay,
    DeserializeFromStr,
    JsonSchema,
)]
pub struct PackageName(String);

impl PackageName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn with_suffix(&self, suffix: &str) -> Self {
        Self(format!("{self}{suffix}"))
    }
}

fn is_debian_character(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit() || "+-.".contains(c)
}

impl Spelled for PackageName {
    fn parse(text: &str, format: Option<Format>) -> Result<Self, String> {
        let is_legal = |c: char| {
            is_debian_character(c)
                || matches!(format, Some(Format::Rpm | Format::Wheel)) && (c == '_' || c.is_ascii_uppercase())
        };
        if !(2..=MAX_NAME_BYTES).contains(&text.len()) {
            return Err(format!(
                "{text:?} is no package name: it must have 2 to {MAX_NAME_BYTES} characters"
            ));
        }
        if text.chars().all(is_legal) && text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return Ok(Self(text.to_owned()));
        }
        let repaired = text.to_lowercase().replace(|c| !is_debian_character(c), "-");
        let repaired = repaired.trim_matches(['-', '+', '.']);
        let guess = if repaired.len() < 2 { String::new() } else { format!("; try `{repaired}`") };
        Err(format!(
            "{text:?} is no package name: use a-z and 0-9, and `+`, `-` or `.` after the first{guess}"
        ))
    }
}

impl FromStr for PackageName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        <Self as Spelled>::parse(text, None)
    }
}

impl Deref for PackageName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for PackageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The end of a package name, such as `-asan` or `7.1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeserializeFromStr, JsonSchema)]
pub struct NameSuffix(String);

impl FromStr for NameSuffix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.chars().all(is_debian_character) {
            return Err(format!("{text:?} cannot end a package name: use a-z, 0-9, `+`, `-` and `.`"));
        }
        Ok(Self(text.to_owned()))
    }
}

impl Deref for NameSuffix {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A processor, by Debian's or RPM's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
pub struct Architecture {
    pub deb: &'static str,
    pub rpm: &'static str,
    /// As [`Machine`] shows it.
    machine: &'static str,
}

impl Architecture {
    /// For packages that hold no host code.
    pub const ALL: Self = Self { deb: "all", rpm: "noarch", machine: "" };

    /// In a manifest: that of the project's host code.
    pub const ANY: Self = Self { deb: "any", rpm: "any", machine: "" };

    const KNOWN: [Self; 10] = [
        Self::ALL,
        Self::ANY,
        Self { deb: "amd64", rpm: "x86_64", machine: "x86_64" },
        Self { deb: "arm64", rpm: "aarch64", machine: "aarch64" },
        Self { deb: "i386", rpm: "i686", machine: "i386" },
        Self { deb: "armhf", rpm: "armv7hl", machine: "arm" },
        Self { deb: "ppc64el", rpm: "ppc64le", machine: "ppc64le" },
        Self { deb: "riscv64", rpm: "riscv64", machine: "riscv64" },
        Self { deb: "s390x", rpm: "s390x", machine: "s390x" },
        Self { deb: "loong64", rpm: "loongarch64", machine: "loongarch64" },
    ];

    pub fn of(machine: Machine) -> Option<Self> {
        Self::KNOWN.into_iter().find(|known| known.machine == machine.to_string())
    }

    pub fn spelled(self, format: Format) -> &'static str {
        if format == Format::Deb { self.deb } else { self.rpm }
    }
}

impl FromStr for Architecture {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::KNOWN.into_iter().find(|known| [known.deb, known.rpm].contains(&text)).ok_or_else(|| {
            format!(
                "unknown architecture `{text}`; use one of {}",
                Self::KNOWN.map(|known| known.deb).join(", ")
            )
        })
    }
}

/// The last part of an archive's name, such as `Linux` or `ubuntu-22.04-ROCm-60400`.
#[derive(Clone, Debug, PartialEq, Eq, DeserializeFromStr, JsonSchema)]
pub struct ArchiveSuffix(String);

impl ArchiveSuffix {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ArchiveSuffix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.is_empty() || !text.chars().all(|c| c.is_ascii_alphanumeric() || "+-._~".contains(c)) {
            return Err(format!("{text:?} cannot end a file name: use letters, digits and `+-._~`"));
        }
        Ok(Self(text.to_owned()))
    }
}
