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
    Wheel,
}

impl Format {
    /// Those that are written unless others are asked for.
    pub const DEFAULT: [Self; 4] = [Self::Deb, Self::Rpm, Self::Tgz, Self::Stgz];
    pub const ALL: [Self; 5] = [Self::Deb, Self::Rpm, Self::Tgz, Self::Stgz, Self::Wheel];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Deb => ".deb",
            Self::Rpm => ".rpm",
            Self::Tgz => ".tar.gz",
            Self::Stgz => ".sh",
            Self::Wheel => ".whl",
        }
    }

    /// Whether the system's package manager installs it, at absolute paths.
    pub fn is_native(self) -> bool {
        matches!(self, Self::Deb | Self::Rpm)
    }

    /// Whether it holds a whole project, and has no package metadata.
    pub fn is_archive(self) -> bool {
        matches!(self, Self::Tgz | Self::Stgz)
    }

    /// Orders versions as dpkg does for a DEB, as pip does for a wheel, and as rpm does for all else.
    pub fn compare_versions(self, a: &str, b: &str) -> Ordering {
        fn compare_as<V: FromStr + Ord>(a: &str, b: &str) -> Option<Ordering> {
            Some(a.parse::<V>().ok()?.cmp(&b.parse().ok()?))
        }
        let own = match self {
            Self::Deb => compare_as::<debversion::Version>(a, b),
            Self::Wheel => compare_as::<pep440_rs::Version>(a, b),
            Self::Rpm | Self::Tgz | Self::Stgz => None,
        };
        own.unwrap_or_else(|| rpm_version::rpm_evr_compare(a, b))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Deb => "deb",
            Self::Rpm => "rpm",
            Self::Tgz => "tgz",
            Self::Stgz => "stgz",
            Self::Wheel => "wheel",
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

    /// No compression, which only the members of a wheel can have.
    pub const STORED: Self = Self { codec: Codec::Gzip, level: 0, is_small: false };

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

    /// What the choice means for a TGZ, an STGZ or a wheel, which are always deflated.
    pub fn for_tarball(self) -> Self {
        match self {
            Self::SMALL => Self { level: *Codec::Gzip.levels().end(), ..Codec::Gzip.into() },
            Self { codec: Codec::Gzip, .. } => self,
            // Our deflate is less thorough than zlib's at the same level.
            _ => Self { level: 7, ..Codec::Gzip.into() },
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
