//! The `.sources`, `.repo` and `pip.conf` files that make a machine use a repository.

use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use itertools::Itertools;
use rocpack_core::TreePath;
use serde::Serialize;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::PUBLIC_KEY;
use super::catalog::Catalog;
use super::section::{Client, FolderName, Section, path};
use crate::model::Format;
use crate::signer::Signer;

/// Where a repository's folder is served, without a slash at the end.
#[derive(Clone, Debug, SerializeDisplay, DeserializeFromStr)]
pub struct BaseUrl(String);

impl BaseUrl {
    fn of_folder(folder: &Path) -> Self {
        let encode = |&byte: &u8| match byte {
            _ if byte.is_ascii_alphanumeric() || b"/._~-".contains(&byte) => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        Self(format!(
            "file://{}",
            folder.as_os_str().as_bytes().iter().map(encode).join("").trim_end_matches('/')
        ))
    }
}

impl FromStr for BaseUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = text.trim_end_matches('/');
        if !url.split_once("://").is_some_and(|(scheme, _)| !scheme.is_empty() && !scheme.contains('/')) {
            return Err("this is not a URL; write one such as https://packages.example.org/rocm".into());
        }
        // The files are public, and dnf splits URLs at commas and expands variables in them.
        match url.chars().find(|&c| !c.is_ascii_graphic() || "$,#?\"@".contains(c)) {
            Some(c) => {
                Err(format!("the URL holds {c:?}; percent-encode it, and leave out any password or query"))
            }
            None => Ok(Self(url.to_owned())),
        }
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One suite for one distribution, as a machine subscribes to it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Repository {
    #[serde(serialize_with = "rocpack_core::json::path")]
    pub folder: PathBuf,
    pub format: Format,
    pub suite: FolderName,
    pub packages: usize,
    /// Below the output folder. It is written only where the URL is known.
    pub source_file: TreePath,
    pub source: String,
}

pub fn repositories(catalog: &Catalog, out: &Path, signer: Option<&Signer>) -> Vec<Repository> {
    let url = catalog.settings.url.clone().unwrap_or_else(|| BaseUrl::of_folder(out));
    let suites =
        catalog.sections.iter().chunk_by(|section| (section.client, &section.top_folder, &section.suite));
    let repository = |sections: Vec<&Section>| {
        let Section { client, top_folder, suite, .. } = sections[0];
        let id = path([format!(
            "{}-{suite}",
            catalog.settings.origin.to_lowercase().replace([' ', '+', '~'], "-")
        )]);
        let (format, extension, source) = match client {
            Client::Apt => (Format::Deb, "sources", for_apt(&sections, &url, signer)),
            Client::Dnf => (Format::Rpm, "repo", for_dnf(&sections, id.as_str(), &url, signer.is_some())),
            Client::Pip => (
                Format::Wheel,
                "conf",
                format!("[global]\nindex-url = {url}/{}/\n", sections[0].index_folder()),
            ),
            Client::Download => return None,
        };
        Some(Repository {
            folder: out.join(sections[0].top()),
            format,
            suite: suite.clone(),
            packages: catalog.all().filter(|package| sections.contains(&&package.section)).count(),
            source_file: path([top_folder.to_string(), format!("{id}.{extension}")]),
            source,
        })
    };
    suites.into_iter().filter_map(|(_, sections)| repository(sections.collect())).collect()
}

/// The key stands in the file itself, which apt has read since version 2.4.
fn for_apt(sections: &[&Section], url: &BaseUrl, signer: Option<&Signer>) -> String {
    let indent = |line: &str| format!("\n {}", if line.is_empty() { "." } else { line });
    let trust = signer.map_or("Trusted: yes".into(), |signer| {
        format!("Signed-By:{}", signer.public_key().lines().map(indent).join(""))
    });
    let paragraph = |debug: bool| {
        let components =
            sections.iter().filter(|it| it.debug == debug).map(|it| it.apt_component()).join(" ");
        let (top, suite, state) =
            (sections[0].top(), &sections[0].suite, if debug { "Enabled: no\n" } else { "" });
        (!components.is_empty()).then(|| {
            format!(
                "{state}Types: deb\nURIs: {url}/{top}\nSuites: {suite}\nComponents: {components}\n{trust}\n"
            )
        })
    };
    [false, true].into_iter().filter_map(paragraph).join("\n")
}

/// `dnf debuginfo-install` turns on the repositories whose ids end in `-debuginfo`.
fn for_dnf(sections: &[&Section], id: &str, url: &BaseUrl, is_signed: bool) -> String {
    let part = |section: &&Section| {
        let id = format!("{id}{}", if section.debug { "-debuginfo" } else { "" });
        let (folder, enabled) = (section.index_folder(), u8::from(!section.debug));
        let trust = match is_signed {
            true => format!("gpgcheck=1\nrepo_gpgcheck=1\ngpgkey={url}/{}/{PUBLIC_KEY}", section.top()),
            false => "gpgcheck=0".into(),
        };
        format!("[{id}]\nname={id}\nbaseurl={url}/{folder}\nenabled={enabled}\nautorefresh=1\n{trust}\n")
    };
    sections.iter().map(part).join("\n")
}
