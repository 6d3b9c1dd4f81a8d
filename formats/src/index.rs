//! `release.json`: the list of what rocpack has written into a folder.
//!
//! Users keep these files, so a later rocpack must read every earlier one: add fields with defaults.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use rocpack_core::error::failed;
use rocpack_core::{Diagnostic, Prefix};
use serde::{Deserialize, Serialize};

use crate::build_record::BuildRecord;
use crate::distro::{Distro, DistroEntry};
use crate::model::{Artifact, Checks, Format, FormerPackage, Libraries, Relation, RelationKind, Version};

pub const FILE_NAME: &str = "release.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Index {
    format_version: u32,
    /// Sorted by file name.
    pub artifacts: Vec<Record>,
    /// Those of the latest run.
    pub findings: Vec<Diagnostic>,
    /// How the artifacts were built. Those packed from a finished tree have no record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<BuildRecord>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    NotRun,
    Passed,
    Failed,
    /// Failed as a waiver expects. Only a single scenario of `verify` has this outcome.
    Waived,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Record {
    pub file_name: String,
    pub format: Format,
    pub size: u64,
    pub sha256: String,
    pub project: String,
    pub name: String,
    pub version: Version,
    pub architecture: String,
    pub distro: Option<String>,
    /// The manifest's own distributions that `distro` and the waivers name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub distro_entries: Vec<DistroEntry>,
    pub prefix: Prefix,
    pub summary: String,
    pub maintainer: String,
    pub license: Option<String>,
    pub homepage: Option<String>,
    /// In Debian's syntax, whatever the format.
    pub relations: BTreeMap<RelationKind, Vec<String>>,
    pub mtime: u64,
    pub gpu_targets: Vec<String>,
    /// Globs of the files of a base ROCm that its project supersedes.
    pub replaces: Vec<String>,
    pub checks: Checks,
    #[serde(default)]
    pub libraries: Libraries,
    /// A digest of the files that it holds of each of its project's packages, the same in every format.
    #[serde(default)]
    pub contents: BTreeMap<String, String>,
    /// What the next `--previous` must know of still earlier releases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<FormerPackage>,
    /// The project's own tests.
    pub tests: Outcome,
    pub verification: Outcome,
}

impl Record {
    pub fn new(artifact: &Artifact, size: u64, sha256: String, tests: Outcome) -> Self {
        let Artifact {
            file_name, format, project, distro, prefix, metadata, mtime, gpu_targets, checks, ..
        } = artifact;
        let spell = |relations: &Vec<Relation>| relations.iter().map(Relation::to_string).collect();
        Self {
            file_name: file_name.clone(),
            format: *format,
            size,
            sha256,
            project: project.clone(),
            name: metadata.name.clone(),
            version: metadata.version.clone(),
            architecture: metadata.architecture.clone(),
            distro: distro.clone(),
            distro_entries: Distro::definitions(artifact),
            prefix: prefix.clone(),
            summary: metadata.summary.clone(),
            maintainer: metadata.maintainer.clone(),
            license: metadata.license.clone(),
            homepage: metadata.homepage.clone(),
            relations: metadata.relations.iter().map(|(kind, relations)| (*kind, spell(relations))).collect(),
            mtime: *mtime,
            gpu_targets: gpu_targets.clone(),
            replaces: artifact.replaces.clone(),
            checks: checks.clone(),
            libraries: artifact.libraries.clone(),
            contents: BTreeMap::new(),
            history: artifact.history.clone(),
            tests,
            verification: Outcome::NotRun,
        }
    }

    /// The release without its distribution's suffix.
    pub fn plain_release(&self) -> Option<&str> {
        let release = self.version.release.as_deref()?;
        let distro = self.distro.as_ref().and_then(|name| name.parse::<Distro>().ok());
        let tag = distro.and_then(|distro| release.rfind(&distro.release_tag));
        Some(tag.map_or(release, |start| &release[..start]))
    }

    /// Refuses a `file` whose digest is not the recorded one.
    pub fn ensure_describes(&self, sha256: &str, file: &Path) -> Result<()> {
        let mismatch = || {
            failed(
                format!("{} does not match its digest in {FILE_NAME}", file.display()),
                "fetch it again, or pack it again",
            )
        };
        ensure!(sha256 == self.sha256, mismatch());
        Ok(())
    }
}

impl Default for Index {
    fn default() -> Self {
        Self { format_version: FORMAT_VERSION, artifacts: vec![], findings: vec![], builds: vec![] }
    }
}

impl Index {
    /// Notes that `files` have been written anew, by those `builds` that list them.
    pub fn note_builds(&mut self, files: &[String], builds: impl IntoIterator<Item = BuildRecord>) {
        self.builds.iter_mut().for_each(|earlier| earlier.files.retain(|file| !files.contains(file)));
        self.builds.extend(builds);
        self.builds.retain(|build| !build.files.is_empty());
    }

    /// The index of `folder`, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let (path, help) = (folder.join(FILE_NAME), "fetch it again; or move it away, and pack again");
        let parse = |bytes: &[u8]| {
            Distro::recall(bytes).map_err(anyhow::Error::msg)?;
            Ok(serde_json::from_slice::<Self>(bytes)?)
        };
        let Some(index) = read_versioned(&path, FORMAT_VERSION, "release index", help, parse)? else {
            return Ok(None);
        };
        for Record { file_name, .. } in &index.artifacts {
            let is_plain = Path::new(file_name).file_name().is_some_and(|name| name == file_name.as_str());
            let cause = || format!("{} lists {file_name:?}, which is not in its folder", path.display());
            ensure!(is_plain, failed(cause(), help));
        }
        Ok(Some(index))
    }
}

/// Reads a JSON file with a `format-version` up to `newest`, if it exists. `help` is for a damaged one.
pub(crate) fn read_versioned<T>(
    path: &Path,
    newest: u32,
    kind: &str,
    help: &str,
    parse: impl FnOnce(&[u8]) -> Result<T>,
) -> Result<Option<T>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "kebab-case")]
    struct Versioned {
        format_version: u32,
    }

    if !path.exists() {
        return Ok(None);
    }
    let bytes = fs_err::read(path)?;
    let damaged =
        |why: anyhow::Error| failed(format!("{} is not a rocpack {kind}: {why}", path.display()), help);
    let Versioned { format_version } = serde_json::from_slice(&bytes).map_err(|why| damaged(why.into()))?;
    if format_version > newest {
        let cause = format!("{} has format version {format_version}", path.display());
        return Err(failed(cause, "use the newer rocpack that wrote it").into());
    }
    Ok(Some(parse(&bytes).map_err(damaged)?))
}
