//! Package formats and their compression.

use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Deb,
    Rpm,
    Tgz,
    Stgz,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Deb, Self::Rpm, Self::Tgz, Self::Stgz];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Deb => ".deb",
            Self::Rpm => ".rpm",
            Self::Tgz => ".tar.gz",
            Self::Stgz => ".sh",
        }
    }

    /// Whether a package manager installs it. The others hold a whole project, relative to the prefix.
    pub fn is_native(self) -> bool {
        matches!(self, Self::Deb | Self::Rpm)
    }

    /// Orders versions as dpkg does for a DEB, and as rpm does for all else.
    pub fn compare_versions(self, a: &str, b: &str) -> Ordering {
        match (a.parse::<debversion::Version>(), b.parse()) {
            (Ok(a), Ok(b)) if self == Self::Deb => a.cmp(&b),
            _ => rpm_version::rpm_evr_compare(a, b),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Deb => "deb",
            Self::Rpm => "rpm",
            Self::Tgz => "tgz",
            Self::Stgz => "stgz",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Codec {
    Zstd,
    Gzip,
    Xz,
}

impl Codec {
    pub fn name(self) -> &'static str {
        match self {
            Self::Zstd => "zstd",
            Self::Gzip => "gzip",
            Self::Xz => "xz",
        }
    }

    fn levels(self) -> RangeInclusive<u32> {
        match self {
            Self::Zstd => 1..=19,
            Self::Gzip => 1..=9,
            Self::Xz => 0..=9,
        }
    }
}

/// A codec and a level that it has, written `zstd` or `zstd:9`, or else `small`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr, JsonSchema,
)]
#[schemars(with = "String")]
pub struct Compression {
    codec: Codec,
    level: u32,
    is_small: bool,
}

impl Compression {
    /// xz, tuned to give about the size of its level 6 in less than half of the time.
    pub const SMALL: Self = Self { codec: Codec::Xz, level: 6, is_small: true };

    pub fn new(codec: Codec, level: u32) -> Result<Self, String> {
        let levels = codec.levels();
        if !levels.contains(&level) {
            return Err(format!("{} has the levels {} to {}", codec.name(), levels.start(), levels.end()));
        }
        Ok(Self { codec, level, is_small: false })
    }

    pub fn codec(self) -> Codec {
        self.codec
    }

    pub fn level(self) -> u32 {
        self.level
    }

    /// What the choice means for a TGZ or STGZ, which is always gzip.
    pub fn for_tarball(self) -> Self {
        match self {
            Self::SMALL => Self { level: *Codec::Gzip.levels().end(), ..Codec::Gzip.into() },
            Self { codec: Codec::Gzip, .. } => self,
            _ => Codec::Gzip.into(),
        }
    }
}

impl From<Codec> for Compression {
    fn from(codec: Codec) -> Self {
        Self { codec, level: if codec == Codec::Zstd { 1 } else { 6 }, is_small: false }
    }
}

impl Default for Compression {
    fn default() -> Self {
        Codec::Zstd.into()
    }
}

impl FromStr for Compression {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("small") {
            return Ok(Self::SMALL);
        }
        let (name, level) = text.split_once(':').map_or((text, None), |(name, level)| (name, Some(level)));
        let codec = Codec::from_str(name, true)
            .map_err(|_| format!("`{text}` is not `small`, or zstd, gzip or xz with an optional level"))?;
        match level {
            Some(level) => Self::new(codec, level.parse().map_err(|_| format!("`{level}` is not a level"))?),
            None => Ok(codec.into()),
        }
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SMALL => f.write_str("small"),
            Self { codec, level, .. } => write!(f, "{}:{level}", codec.name()),
        }
    }
}
