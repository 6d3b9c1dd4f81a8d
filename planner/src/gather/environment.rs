//! All that a plan takes from the environment: a date and, failing the manifest's, a maintainer.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes, process};

/// For a project that has neither sources nor files, and so nothing that a stale date could harm: 1980.
const NO_DATE: u64 = 315_532_800;

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn source_date_epoch() -> Result<Option<u64>> {
    let Some(text) = variable("SOURCE_DATE_EPOCH") else { return Ok(None) };
    // An RPM stores times in 32 bits.
    let seconds = text.parse::<u32>().map_err(|_| {
        let cause =
            format!("SOURCE_DATE_EPOCH is {text:?}, which is not a time between 1970 and 2106 in seconds");
        Refusal::usage(Diagnostic::new(codes::BAD_DATE, cause))
    })?;
    Ok(Some(seconds.into()))
}

/// Never the clock, and never a constant, which would let Python keep a stale `.pyc` across an upgrade.
pub fn mtime(source: Option<&Path>, newest_file: Option<u64>) -> Result<u64> {
    let seconds = source_date_epoch()?.or_else(|| last_commit(source?)).or(newest_file);
    Ok(seconds.unwrap_or(NO_DATE).min(u32::MAX.into()))
}

fn last_commit(source: &Path) -> Option<u64> {
    let mut git = Command::new("git");
    git.arg("-C").arg(source).args(["log", "-1", "--no-show-signature", "--format=%ct", "--", "."]);
    String::from_utf8_lossy(&process::output(&mut git).ok()?).trim().parse().ok()
}

/// As Debian's tools read it.
pub fn maintainer() -> Option<String> {
    match (variable("DEBFULLNAME"), variable("DEBEMAIL")?) {
        (_, address) if address.contains('<') => Some(address),
        (name, address) => Some(format!("{} <{address}>", name?)),
    }
}
