//! What a manifest asks to be run after a package is installed. The release index carries it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Checks {
    /// Shell commands, run with the prefix's `bin/` on PATH.
    pub smoke: Vec<String>,
    pub longer: Vec<Check>,
}

/// A `[[project.package.check]]` table.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Check {
    pub name: String,
    /// Shell commands.
    #[serde(default)]
    pub run: Vec<String>,
}
