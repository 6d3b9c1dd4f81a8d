//! What the catalog knows of one package in one suite.

use std::fmt;

use anyhow::Result;
use rocpack_core::TreePath;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::needs::Need;
use super::section::{Client, FolderName, Section, path};
use crate::index::Outcome;
use crate::model::wheel;
use crate::model::{Format, Version};
use crate::payload::sha256_of;
use crate::read;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Published {
    pub name: String,
    pub version: Version,
    pub architecture: String,
    pub format: Format,
    /// Known for packages that rocpack wrote.
    pub project: Option<String>,
    #[serde(flatten)]
    pub section: Section,
    /// The root, until the file has been given a place.
    pub path: TreePath,
    pub file_name: String,
    pub size: u64,
    pub sha256: String,
    /// That of the file as it was added, before the repository signed it.
    pub added_sha256: String,
    /// A digest that signing does not change: of an RPM's header, which holds those of its files, else of the file.
    pub identity: String,
    /// The fingerprint of the repository's key, once an RPM is known to bear its signature.
    pub signed_by: Option<String>,
    pub verification: Outcome,
    pub needs: Vec<Need>,
    /// The bill of materials and the provenance of its release.
    pub records: Vec<TreePath>,
}

impl Published {
    /// In the section `main` of the suite `stable`.
    pub(super) fn describe(package: &read::Package, distro: Option<FolderName>) -> Result<Self> {
        let (metadata, sha256) = (&package.metadata, sha256_of(&package.path)?);
        let (name, mut architecture) = (&metadata.name, metadata.architecture.as_str());
        let version = Version { epoch: None, ..metadata.version.clone() };
        let mut identity = sha256.clone();
        let file_name = match package.format {
            Format::Deb => format!("{name}_{version}_{architecture}.deb"),
            Format::Rpm => {
                let headers = rpm::PackageMetadata::open(&package.path)?;
                identity = hex::encode(Sha256::digest(headers.header_bytes()?));
                if !headers.header.entry_is_present(rpm::IndexTag::RPMTAG_SOURCERPM) {
                    architecture = "src";
                }
                format!("{name}-{version}.{architecture}.rpm")
            }
            _ => package.path.file_name().unwrap_or_default().display().to_string(),
        };
        let is_debug = ["-dbgsym", "-debuginfo", "-debugsource"].iter().any(|end| name.ends_with(end));
        let debug = is_debug && package.format.is_native();
        Ok(Self {
            name: name.clone(),
            version: metadata.version.clone(),
            architecture: architecture.to_owned(),
            format: package.format,
            project: None,
            section: Section { debug, ..Section::default_for(package.format, distro) },
            path: TreePath::default(),
            file_name,
            size: fs_err::metadata(&package.path)?.len(),
            added_sha256: sha256.clone(),
            sha256,
            identity,
            signed_by: None,
            verification: Outcome::NotRun,
            needs: Need::all_of(metadata),
            records: vec![],
        })
    }

    /// Makes a tarball whose top folder is `NAME-VERSION`, and holds a `PKG-INFO`, one of pip's.
    pub(super) fn take_for_sdist(&mut self) {
        if let Some((name, version)) =
            self.file_name.strip_suffix(".tar.gz").and_then(|stem| stem.rsplit_once('-'))
        {
            self.name = wheel::normalized(name);
            self.version = Version { upstream: version.to_owned(), ..Version::default() };
            self.section = Section::default_for(Format::Wheel, None);
        }
    }

    /// Whether a client would take the two for one package, if it saw both suites.
    pub(super) fn has_name_and_version_of(&self, other: &Self) -> bool {
        (&self.section.top_folder, self.format, &self.name, &self.architecture)
            == (&other.section.top_folder, other.format, &other.name, &other.architecture)
            && (self.format.is_native() || self.file_name == other.file_name)
            && self.version.compare(&other.version, self.format).is_eq()
    }

    pub(super) fn shares_suite_with(&self, other: &Self) -> bool {
        (&self.section.top_folder, &self.section.suite) == (&other.section.top_folder, &other.section.suite)
    }

    /// The same bytes in another section.
    pub(super) fn copied_to(&self, section: Section) -> Self {
        Self { section, path: TreePath::default(), ..self.clone() }
    }

    /// apt's suites share a pool. zypper fetches nothing from outside its base URL, so the others have a link each.
    pub(super) fn usual_path(&self) -> TreePath {
        let Self { name, file_name, section, .. } = self;
        match section.client {
            Client::Apt => {
                let initial: String =
                    name.chars().take(if name.starts_with("lib") { 4 } else { 1 }).collect();
                section.top().join(&path(["pool", &section.component.to_string(), &initial, name, file_name]))
            }
            Client::Pip => section.index_folder().join(&path([name, file_name])),
            Client::Dnf => section.index_folder().join(&path(["Packages", file_name])),
            Client::Download => section.index_folder().join(&path([&self.version.to_string(), file_name])),
        }
    }
}

impl fmt::Display for Published {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}/{}", self.file_name.escape_debug(), self.section.top_folder, self.section.suite)
    }
}
