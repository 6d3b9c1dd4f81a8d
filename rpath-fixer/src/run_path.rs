//! A run path: the folders in which the loader looks for a file's libraries.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The dynamic entry that holds a run path.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tag {
    /// `DT_RUNPATH`: searched after `LD_LIBRARY_PATH`, for the file's own needs only.
    #[default]
    Runpath,
    /// `DT_RPATH`: searched before `LD_LIBRARY_PATH`, and inherited by the libraries that the file loads.
    Rpath,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct RunPath {
    pub tag: Tag,
    pub entries: Vec<String>,
}

impl RunPath {
    /// Splits `text` at colons. Empty entries stay, since the loader reads them as the working directory.
    pub fn parse(tag: Tag, text: &str) -> Self {
        let entries = if text.is_empty() { Vec::new() } else { text.split(':').map(String::from).collect() };
        Self { tag, entries }
    }
}

/// The entries as the file stores them.
impl fmt::Display for RunPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.entries.join(":"))
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Runpath => "RUNPATH",
            Self::Rpath => "RPATH",
        })
    }
}
