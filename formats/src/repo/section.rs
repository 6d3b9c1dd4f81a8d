//! The parts of a repository, and the folders that they live in.
//!
//! Each distribution has a top folder of its own. If a package shared an index with its twin for another
//! distribution, the package manager would take whichever has the higher release suffix.

use std::fmt;
use std::str::FromStr;

use rocpack_core::TreePath;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::model::Format;

/// The name of a distribution, a suite or a component.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct FolderName(String);

impl FolderName {
    pub fn stable() -> Self {
        Self("stable".into())
    }

    pub fn main() -> Self {
        Self("main".into())
    }
}

impl FromStr for FolderName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if !text.starts_with(|c: char| c.is_ascii_alphanumeric()) || !text.chars().all(is_plain) {
            return Err(format!("{text:?} cannot name a folder; use letters, digits, `.`, `_` and `-`"));
        }
        match text.to_ascii_lowercase() {
            name if name == "repodata" => {
                Err("dnf keeps its index in `repodata`; choose another name".into())
            }
            name => Ok(Self(name)),
        }
    }
}

impl fmt::Display for FolderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Who reads a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    Apt,
    /// zypper reads the same files.
    Dnf,
    /// People fetch archives by name.
    Download,
    /// uv reads the same files.
    Pip,
}

impl Client {
    pub(super) fn is_package_manager(self) -> bool {
        matches!(self, Self::Apt | Self::Dnf)
    }
}

/// The packages that a client can turn on or off together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Section {
    pub client: Client,
    pub top_folder: FolderName,
    pub suite: FolderName,
    /// Only apt has others than `main`.
    pub component: FolderName,
    pub debug: bool,
}

impl Section {
    /// The section `main` of the suite `stable`.
    pub(super) fn default_for(format: Format, distro: Option<FolderName>) -> Self {
        let (client, folder) = match format {
            Format::Deb => (Client::Apt, "apt"),
            Format::Rpm => (Client::Dnf, "dnf"),
            Format::Tgz | Format::Stgz => (Client::Download, "archives"),
            Format::Wheel => (Client::Pip, "pypi"),
        };
        let top_folder = distro.filter(|_| format.is_native()).unwrap_or(FolderName(folder.into()));
        Self { client, top_folder, suite: FolderName::stable(), component: FolderName::main(), debug: false }
    }

    pub(super) fn top(&self) -> TreePath {
        path([&self.top_folder.0])
    }

    /// Where its index is. apt's components share one.
    pub(super) fn index_folder(&self) -> TreePath {
        let (top, suite) = (self.top_folder.0.as_str(), self.suite.0.as_str());
        match self.client {
            Client::Apt => path([top, "dists", suite]),
            Client::Dnf if self.debug => path([top, suite, "debug"]),
            Client::Dnf | Client::Download => path([top, suite]),
            Client::Pip => path([top, suite, "simple"]),
        }
    }

    /// As apt names it. Debug packages are where Ubuntu's PPAs have them.
    pub(super) fn apt_component(&self) -> String {
        format!("{}{}", self.component, if self.debug { "/debug" } else { "" })
    }
}

/// Joins names that may come from anybody's package. The result needs no quoting in a URL, XML or a checksum list.
pub fn path(names: impl IntoIterator<Item = impl AsRef<str>>) -> TreePath {
    let plain = |name: &str| {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._+~-!".contains(c), "_");
        if name.starts_with('.') { format!("_{name}") } else { name }
    };
    let names: Vec<_> = names.into_iter().map(|name| plain(name.as_ref())).collect();
    names.join("/").trim_start_matches('/').parse().expect("plain names make a path")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn any_names_make_a_visible_path_that_needs_no_quoting(
            names in prop::collection::vec("[./a%<& \n]{0,3}|\\PC{0,4}", 0..4),
        ) {
            let path = super::path(&names);
            prop_assert!(!path.as_str().contains(['%', '<', '&', ' ', '\n']) && path.as_str().is_ascii());
            prop_assert!(path.as_str().split('/').all(|name| !name.starts_with('.')));
            prop_assert!(path.as_str().matches('/').count() < names.len().max(1));
        }
    }
}
