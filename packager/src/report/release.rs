//! A folder of packages, by their metadata alone.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use formats::index::{Index, Record};
use formats::model::{Format, Metadata, Version};
use formats::read::{Package, packages_in};
use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes};

pub struct ReleaseFolder {
    /// Absolute.
    pub folder: PathBuf,
    /// Sorted by name, and never empty.
    pub packages: Vec<Listed>,
    pub findings: Vec<Diagnostic>,
}

pub struct Listed {
    pub path: PathBuf,
    pub file_name: String,
    /// What it is called in every version.
    pub name: String,
    pub format: Format,
    pub size: u64,
    pub metadata: Metadata,
    /// Only packages that rocpack wrote have one.
    pub record: Option<Record>,
}

impl ReleaseFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        let paths = if folder.is_dir() { packages_in(folder)? } else { vec![] };
        if paths.is_empty() {
            let cause = format!("{} is not a folder that holds packages", folder.display());
            let help =
                "name the folder that the packages are directly in, such as the --out of `rocpack pack`";
            return Err(Refusal::usage(Diagnostic::new(codes::NO_PACKAGES, cause).help(help)));
        }
        let index = Index::read(folder)?.unwrap_or_default();
        let mut packages =
            paths.into_par_iter().map(|path| Listed::open(path, &index)).collect::<Result<Vec<_>>>()?;
        packages.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { folder: fs_err::canonicalize(folder)?, packages, findings: index.findings })
    }

    /// The folder's name. The rest of its path belongs to the machine, and not to the release.
    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().display().to_string()
    }

    pub fn sets(&self) -> BTreeMap<Set, Vec<&Listed>> {
        self.packages.iter().map(|package| (package.set(), package)).into_group_map().into_iter().collect()
    }

    /// Packages that hold every file once: each project's in one format, for one distribution, and of
    /// several versions the newest.
    pub fn sample(&self) -> Vec<&Listed> {
        let projects = self.packages.iter().into_group_map_by(|package| package.project());
        let first_set = |packages: Vec<&Listed>| packages.into_iter().map(Listed::set).min();
        let chosen: HashMap<_, _> = projects.into_iter().map(|(name, all)| (name, first_set(all))).collect();
        let of_set = self.packages.iter().filter(|package| chosen[&package.project()] == Some(package.set()));
        of_set.filter(|package| !self.packages.iter().any(|other| other.supersedes(package))).collect()
    }
}

/// Packages of one set are installed together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Set {
    pub format: Format,
    pub distro: Option<String>,
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format.to_string().to_uppercase())?;
        self.distro.iter().try_for_each(|distro| write!(f, " for {distro}"))
    }
}

impl AsRef<Path> for Listed {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl Listed {
    fn open(path: PathBuf, index: &Index) -> Result<Self> {
        let Package { format, metadata, .. } = Package::open(&path)?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let size = fs_err::metadata(&path)?.len();
        let describes_it = |record: &&Record| record.file_name == file_name && record.size == size;
        let record = index.artifacts.iter().find(describes_it).cloned();
        let name = match &record {
            Some(record) => record.name.clone(),
            None if format == Format::Tgz => without_version(&metadata.name),
            None => metadata.name.clone(),
        };
        Ok(Self { path, file_name, name, format, size, metadata, record })
    }

    pub fn set(&self) -> Set {
        Set { format: self.format, distro: self.record.as_ref().and_then(|record| record.distro.clone()) }
    }

    /// A tarball has one only in its record.
    pub fn version(&self) -> &Version {
        self.record.as_ref().map_or(&self.metadata.version, |record| &record.version)
    }

    fn supersedes(&self, other: &Self) -> bool {
        self.name == other.name
            && self.set() == other.set()
            && self.metadata.architecture == other.metadata.architecture
            && self.version().compare(other.version(), self.format).is_gt()
    }

    fn project(&self) -> Option<&str> {
        self.record.as_ref().map(|record| record.project.as_str())
    }
}

/// A tarball has no name but its file's, which by CPack's convention is `NAME-VERSION-Linux[-COMPONENT]`.
fn without_version(stem: &str) -> String {
    static VERSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[-_]v?\d+(\.\d[\w.~+]*|\b)(.*-Linux)?").expect("the pattern is valid"));
    VERSION.replace_all(stem, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tarball_keeps_its_name_from_version_to_version() {
        for (stem, name) in [
            ("widget-1.2.0-Linux", "widget"),
            ("widget-1.2.0-rc1-Linux-devel", "widget-devel"),
            ("libx11-3d_v2.0", "libx11-3d"),
            ("therock-dist-linux-gfx94X-dcgpu-7.10.0a20251008", "therock-dist-linux-gfx94X-dcgpu"),
        ] {
            assert_eq!(without_version(stem), name);
        }
    }
}
