//! The release that `--previous` names: its DEBs and RPMs, whoever made them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::TreePath;
use rocpack_core::error::bad_option;

use crate::distro::Distro;
use crate::index::{Index, Record};
use crate::model::{Comparison, Format, FormerPackage, Metadata, PathType};
use crate::read::{Kind, Package, packages_in};

#[derive(Clone, Debug, Default)]
pub struct Previous {
    /// Whether the user named one. It may still hold nothing but archives.
    pub is_given: bool,
    pub packages: Vec<PreviousPackage>,
}

#[derive(Clone, Debug)]
pub struct PreviousPackage {
    pub path: PathBuf,
    pub format: Format,
    pub metadata: Metadata,
    /// Its entry in the `release.json` beside it.
    pub record: Option<Record>,
}

impl Previous {
    /// Reads the metadata of the packages in a folder, or of one package.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        let (folder, files) = match path.parent().filter(|_| path.is_file()) {
            Some(folder) => (folder, vec![path.to_owned()]),
            None => (path, packages_in(path)?),
        };
        if files.is_empty() {
            return Err(bad_option("--previous", format!("{} holds no packages", path.display())));
        }
        let records = Index::read(folder)?.unwrap_or_default().artifacts;
        let mut packages = Vec::new();
        for path in files.into_iter().filter(|file| !file.to_string_lossy().ends_with(".src.rpm")) {
            let Package { format, metadata, .. } = Package::open(&path)?;
            let record = records.iter().find(|record| path.ends_with(&record.file_name)).cloned();
            packages.extend(format.is_native().then_some(PreviousPackage { path, format, metadata, record }));
        }
        Ok(Self { is_given: true, packages })
    }

    /// The latest version of a package that a user of `distro` can have.
    pub fn newest(&self, name: &str, format: Format, distro: Option<Distro>) -> Option<&PreviousPackage> {
        let versions =
            self.packages.iter().filter(|it| it.metadata.name == name && it.is_for(format, distro));
        versions.max_by(|a, b| a.metadata.version.compare(&b.metadata.version, format))
    }
}

impl PreviousPackage {
    /// Whether a user of `distro`, or of any if there is none, can have installed it.
    pub fn is_for(&self, format: Format, distro: Option<Distro>) -> bool {
        let release = self.metadata.version.release.as_deref().unwrap_or_default();
        let has_tag =
            |distro: Distro| !distro.release_tag.is_empty() && release.contains(&distro.release_tag);
        let suits = |distro: Distro| match &self.record {
            Some(record) => record.distro.as_ref().is_none_or(|name| *name == distro.name) || has_tag(distro),
            None => has_tag(distro) || !Distro::all().any(has_tag),
        };
        self.format == format && distro.is_none_or(suits)
    }

    /// Reads the payload, for all of its paths.
    pub fn listing(&self) -> Result<FormerPackage> {
        let (package, mut paths) = (Package::open(&self.path)?, BTreeMap::new());
        package.visit(|member, _| {
            let kind = match &member.kind {
                Kind::Directory => PathType::Folder,
                Kind::Symlink { target } => PathType::Link(target.clone()),
                _ if package.config_files.contains(&member.path) => PathType::Config,
                _ => PathType::File,
            };
            paths.insert(member.path.clone(), kind);
            Ok(())
        })?;
        // An RPM need not list the folders that it fills.
        let filled = paths.keys().unique_by(|path| path.folder()).flat_map(TreePath::ancestors).collect_vec();
        for folder in filled {
            paths.entry(folder).or_insert(PathType::Folder);
        }
        let needs = self.metadata.needs().flat_map(|relation| &relation.0);
        let pins =
            needs.filter(|it| it.bound.as_ref().is_some_and(|bound| bound.comparison == Comparison::Equal));
        Ok(FormerPackage {
            name: self.metadata.name.clone(),
            version: self.metadata.version.clone(),
            pins: pins.map(|target| target.name.clone()).collect(),
            paths,
        })
    }
}
