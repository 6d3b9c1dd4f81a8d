//! The install tests of `verify`, by name.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Scenario {
    Install,
    Files,
    Loads,
    Python,
    Smoke,
    Cmake,
    PkgConfig,
    Module,
    SetupEnv,
    Samples,
    Checks,
    Relocate,
    Upgrade,
    SideBySide,
    BesideRocm,
    Reinstall,
    Remove,
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(clap::ValueEnum::to_possible_value(self).expect("none is hidden").get_name())
    }
}
