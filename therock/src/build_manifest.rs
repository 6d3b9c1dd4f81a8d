//! `therock_manifest.json`, in which a TheRock build records its flags.

use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use rocpack_core::error::Advise;

/// Below the prefix.
pub const PATH: &str = "share/therock/therock_manifest.json";

/// Whether kpack has split the build's artifacts. `file` names the manifest in an error.
pub fn enables_kpack(json: impl Read, file: &Path) -> Result<bool> {
    let manifest: serde_json::Value = serde_json::from_reader(BufReader::new(json))
        .with_context(|| format!("cannot read {}", file.display()))
        .advise("build or fetch that artifact again")?;
    Ok(manifest["flags"]["KPACK_SPLIT_ARTIFACTS"] == true)
}
