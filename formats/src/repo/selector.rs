//! `NAME[=VERSION]`, by which users choose published packages.

use std::fmt;
use std::str::FromStr;

use rocpack_core::Globs;

use super::package::Published;
use crate::distro::Distro;
use crate::model::Version;

#[derive(Clone, Debug)]
pub struct Selector {
    text: String,
    names: Globs,
    version: Option<String>,
}

impl Selector {
    /// The name is a package's or its project's. The version may lack its epoch, its distribution's suffix or its release.
    pub(super) fn matches(&self, package: &Published) -> bool {
        package.project.iter().chain([&package.name]).any(|name| self.names.matches(name))
            && self.version.as_ref().is_none_or(|wanted| is_spelling_of(wanted, &package.version))
    }
}

fn is_spelling_of(text: &str, version: &Version) -> bool {
    let epoch = version.epoch.map(|epoch| format!("{epoch}:")).unwrap_or_default();
    let text = text.strip_prefix(&epoch).unwrap_or(text);
    let full = Version { epoch: None, ..version.clone() }.to_string();
    let is_suffix =
        |rest: &str| rest.is_empty() || Distro::all().any(|distro| rest.starts_with(&distro.release_tag));
    text == version.upstream || full.strip_prefix(text).is_some_and(is_suffix)
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, version) =
            text.split_once('=').map_or((text, None), |(name, version)| (name, Some(version)));
        if name.is_empty() || version == Some("") {
            return Err("the name or the version is missing; write NAME or NAME=VERSION".into());
        }
        Ok(Self { text: text.to_owned(), names: Globs::new([name])?, version: version.map(str::to_owned) })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_never_taken_for_one_that_begins_with_it() {
        let version = Version { epoch: Some(2), upstream: "1.10".into(), release: Some("12.el9".into()) };
        for text in ["1.10", "2:1.10", "1.10-12", "1.10-12.el9", "2:1.10-12.el9"] {
            assert!(is_spelling_of(text, &version), "{text}");
        }
        for text in ["1", "1.1", "1.10-1", "1:1.10", "1.10-12.el8"] {
            assert!(!is_spelling_of(text, &version), "{text}");
        }
    }
}
