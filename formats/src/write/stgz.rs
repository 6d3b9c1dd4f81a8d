//! An STGZ: the installer script `stgz.sh` with its values filled in, then the bytes of the TGZ.

use anyhow::{Context, Result};
use rocpack_core::error::Advise;

use super::Assembly;
use crate::model::Format;

const INSTALLER: &str = include_str!("stgz.sh");
/// The installer has defaults between these lines, so that shellcheck can read it as it stands.
const VALUES: (&str, &str) = ("# values begin\n", "# values end\n");

pub fn head(package: &Assembly) -> Result<Vec<u8>> {
    let (artifact, metadata) = (package.artifact, &package.artifact.metadata);
    let (opening, rest) = INSTALLER.split_once(VALUES.0).expect("the installer has its markers");
    let (_, program) = rest.split_once(VALUES.1).expect("the installer has its markers");

    let version = metadata.version.to_string();
    let label = serde_json::json!({ "name": metadata.name, "version": version, "prefix": artifact.prefix });
    let mut script = format!("{opening}# rocpack-stgz: {label}\n");
    for (variable, value) in [
        ("name", metadata.name.as_str()),
        ("version", &version),
        ("subdir", artifact.file_name.trim_end_matches(Format::Stgz.extension())),
        ("license", metadata.license_text.as_deref().unwrap_or_default()),
        ("sha256", &package.payload.sha256()?),
    ] {
        let quoted = shlex::try_quote(value)
            .with_context(|| format!("its {variable} cannot stand in a script"))
            .advise("take the NUL byte out of it")?;
        script += &format!("{variable}={quoted}\n");
    }
    let lines = script.matches('\n').count() + 1 + program.matches('\n').count();
    script += &format!("first_archive_line={}\n{program}", lines + 1);
    Ok(script.into_bytes())
}
