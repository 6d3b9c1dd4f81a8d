//! The name of a cache entry: a digest of all that it was made from.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use rocpack_core::Fingerprint;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Key(String);

impl Key {
    pub fn of(inputs: impl Serialize) -> Self {
        let bytes = serde_json::to_vec(&inputs).expect("inputs are plain values");
        Self(blake3::hash(&bytes).to_hex()[..24].to_owned())
    }

    /// Changes when the file, or anything in the folder, does.
    pub fn of_files(path: &Path) -> Result<Self> {
        Ok(Self::of(Fingerprint::of_metadata(path)?))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
