//! Where a file installs, and with what mode.

use std::str::FromStr;

use rocpack_core::{Prefix, TreePath};
use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

/// A path below the prefix, or an absolute one.
#[derive(Clone, Debug, PartialEq, Eq, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
pub struct Destination {
    path: TreePath,
    is_absolute: bool,
}

impl Destination {
    pub fn file_name(&self) -> &str {
        self.path.file_name()
    }

    pub fn installed(&self, prefix: &Prefix) -> TreePath {
        if self.is_absolute { self.path.clone() } else { prefix.below_root().join(&self.path) }
    }
}

impl FromStr for Destination {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let path = TreePath::from_str(text.trim_start_matches('/')).map_err(|error| error.to_string())?;
        if text.is_empty() || text.ends_with('/') {
            return Err(format!("{text:?} must end in a name, such as /etc/widget.conf or bin/widget"));
        }
        Ok(Self { path, is_absolute: text.starts_with('/') })
    }
}

/// Permission bits in octal, such as "0644".
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
pub struct Mode(pub u32);

impl FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mode = u32::from_str_radix(text, 8).ok().filter(|mode| *mode <= 0o7777);
        mode.map(Self).ok_or_else(|| format!("{text:?} is not a mode; write it in octal, such as \"0644\""))
    }
}
