//! The keys of `[project.generate]`.

use std::str::FromStr;

use rocpack_core::Globs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::DeserializeFromStr;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Spec {
    /// What to generate, unless the project ships it.
    pub files: Vec<Kind>,
    /// The name that `find_package`, pkg-config and `module load` take; the project's by default.
    pub name: Option<Word>,
    /// Which requested versions `find_package` accepts.
    pub compatibility: Compatibility,
    /// The libraries that users link; by default those directly in `lib`.
    pub libraries: Globs,
    /// The folders of its headers, below the prefix; by default `include`, if there is one.
    pub include: Option<Vec<Word>>,
    /// What its headers need in turn.
    pub requires: Vec<Requirement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Cmake,
    PkgConfig,
    Modulefile,
    SetupEnv,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Cmake, Self::PkgConfig, Self::Modulefile, Self::SetupEnv];
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub enum Compatibility {
    #[default]
    SameMajorVersion,
    SameMinorVersion,
}

/// Another package, by its names for CMake and for pkg-config.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all(deserialize = "kebab-case"))]
pub struct Requirement {
    /// Its name for `find_package`.
    pub cmake: Option<Word>,
    /// The CMake targets of it to link.
    pub targets: Vec<Word>,
    /// The same dependency as a pkg-config module.
    pub pkg_config: Option<Word>,
}

/// A name or path that means the same to CMake, pkg-config, Tcl and sh, and so needs quoting for none.
#[derive(Clone, Debug, Serialize, DeserializeFromStr, JsonSchema)]
pub struct Word(String);

impl Word {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Word {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "+-./:_~".contains(c);
        if text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') && text.chars().all(is_plain) {
            Ok(Self(text.to_owned()))
        } else {
            Err(format!("`{text}` must start with a letter or digit, and hold only those and + - . / : _ ~"))
        }
    }
}
