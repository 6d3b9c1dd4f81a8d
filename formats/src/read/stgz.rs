//! Self-extracting tarballs: a shell script, and a gzip stream directly after its last line.
//!
//! The script is never run. rocpack's says what it holds in a comment, and CPack's in its `--version` text.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::bytes::Regex;
use rocpack_core::{Diagnostic, Prefix};
use serde::Deserialize;

use super::extent::Extent;
use super::{Layout, Package, bad_archive, limits};
use crate::model::{Format, Metadata, Version};

/// A line's end and gzip's magic number, which is not valid in UTF-8 text.
const PAYLOAD_START: &[u8] = b"\n\x1f\x8b\x08";

static OUR_LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^# rocpack-stgz: (.*)$"));
static CPACK_LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"echo "(.*) Installer Version: (.*), Copyright "#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[derive(Default, Deserialize)]
struct Label {
    name: String,
    version: String,
    prefix: Option<Prefix>,
}

/// An installer that has lost its payload is still one, and [`open`] says what is wrong with it.
pub fn is_one(file: &Extent) -> Result<bool> {
    let head = file.head(limits::HEADER)?;
    Ok(OUR_LABEL.is_match(&head) || CPACK_LABEL.is_match(&head))
}

pub fn open(file: Extent) -> Result<Package> {
    let head = file.head(limits::HEADER)?;
    let newline = head.windows(PAYLOAD_START.len()).position(|bytes| bytes == PAYLOAD_START);
    let script = &head[..=newline.ok_or_else(no_archive)?];
    let Label { name, version, prefix } = label(script)?;
    let metadata = Metadata { name, version: Version::split(&version), ..Metadata::default() };
    let payload = file.after(script.len() as u64)?;
    Ok(Package { prefix, ..Package::new(Format::Stgz, metadata, payload, Layout::Tar) })
}

fn label(script: &[u8]) -> Result<Label> {
    if let Some(found) = OUR_LABEL.captures(script) {
        return serde_json::from_slice(&found[1]).context("its `# rocpack-stgz:` line is damaged");
    }
    let Some(found) = CPACK_LABEL.captures(script) else { return Ok(Label::default()) };
    let [name, version] = [1, 2].map(|group| String::from_utf8_lossy(&found[group]).into_owned());
    Ok(Label { name, version, prefix: None })
}

fn no_archive() -> Diagnostic {
    bad_archive(
        "this is a script with no tar.gz after it",
        "name a package; if this is an STGZ, download it again",
    )
}
