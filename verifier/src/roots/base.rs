//! A base ROCm that comes as a tarball or a folder, and so is known to no package manager.
//!
//! Its files are copied into the root, and a package without files stands for it before the resolver.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use components::tables::LIBRARIES;
use formats::model::{
    Artifact, Bound, Comparison, Contents, Format, Metadata, Plan, Relation, RelationKind, Target, Version,
};
use formats::output;
use formats::read::Package;
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::error::Advise;
use rocpack_core::event::Observer;
use rocpack_core::install_tree::unwrapped;
use rocpack_core::{Globs, Prefix, TreePath};
use rpath_fixer::ElfFacts;
use sandbox::cache::{Cache, Key};

use crate::names;
use crate::packages::{Packages, this_machine};

const PACKAGE: &str = "rocpack-base";

#[derive(Clone, Debug)]
pub struct Base {
    pub path: PathBuf,
    /// Where it lives once installed. By default, the prefix of the packages.
    pub prefix: Option<Prefix>,
    /// Names of packages that it stands for, beside ROCm's.
    pub provides: Vec<String>,
}

pub struct UnpackedBase {
    pub given: Base,
    pub key: Key,
    pub folder: PathBuf,
    /// All but its folders.
    files: Vec<PathBuf>,
    file_names: HashSet<String>,
    /// The libraries that its programs and libraries need.
    needed: BTreeSet<String>,
}

impl UnpackedBase {
    pub fn open(given: &Base, cache: &Cache, observer: &dyn Observer) -> Result<Self> {
        let key = Key::of(("base", Key::of_files(&given.path)?));
        let unpack = |folder: &Path| {
            observer.step("Unpacking", &given.path.display().to_string());
            cache.describe(&key, &format!("the base {}", given.path.display()))?;
            Package::open(&given.path)?.unpack(folder, observer).map(drop)
        };
        let folder = match given.path.is_dir() {
            true => fs_err::canonicalize(&given.path)?,
            false => unwrapped(cache.entry(&key, unpack)?)?,
        };
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(&folder) {
            let entry = entry?;
            if !entry.file_type().is_dir() {
                files.push(entry.path().strip_prefix(&folder)?.to_owned());
            }
        }
        let file_names =
            files.iter().filter_map(|file| Some(file.file_name()?.display().to_string())).collect();
        let needed = files.par_iter().filter_map(|file| needed_by(&folder.join(file))).flatten().collect();
        Ok(Self { given: given.clone(), key, folder, files, file_names, needed })
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.file_names.contains(name)
    }

    /// What a machine needs from its distribution for the base to work beside `release`.
    pub fn system_libraries(&self, release: &Packages) -> Vec<&str> {
        let shipped: HashSet<_> =
            release.iter().flat_map(|package| package.files()).map(TreePath::file_name).collect();
        let is_held = |soname: &str| self.has_file(soname) || shipped.contains(soname);
        // A private copy of a common library serves only the files whose run paths lead to it.
        let is_systems =
            |soname: &&str| LIBRARIES.system(soname).is_some() || !is_held(soname) && !names::is_rocm(soname);
        self.needed.iter().map(String::as_str).filter(is_systems).collect()
    }

    /// Its files that `release` replaces but does not ship. They would stand in for what a package forgot.
    pub fn stale_files(&self, release: &Packages) -> Result<Vec<String>> {
        let replaced =
            Globs::new(release.iter().flat_map(|package| &package.replaces).map(String::as_str).unique());
        let replaced = replaced
            .map_err(anyhow::Error::msg)
            .advise("correct `replaces` in the manifest, and pack again")?;
        let mut shipped = HashSet::new();
        for package in release.iter() {
            let root = match package.format {
                Format::Deb | Format::Rpm => package.prefix.below_root(),
                Format::Tgz | Format::Stgz => &TreePath::default(),
                Format::Wheel => &formats::model::wheel::prefix_folder(&package.prefix),
            };
            shipped.extend(package.files().filter_map(|path| path.strip_prefix(root)));
        }
        let files = self.files.iter().filter(|file| file.ancestors().any(|path| replaced.matches(path)));
        Ok(files
            .map(|file| file.display().to_string())
            .filter(|file| !shipped.contains(file.as_str()))
            .sorted()
            .collect())
    }

    /// Writes the package that meets those of `needs` that the base can, and returns its path. It leaves to
    /// the real packages `offered` what they provide, and meets their needs too.
    pub fn write_package(
        &self,
        needs: &[&Relation],
        offered: &[Metadata],
        format: Format,
        folder: &Path,
    ) -> Result<PathBuf> {
        let real: HashSet<_> = offered.iter().flat_map(Metadata::names).collect();
        let is_real = |need: &&Relation| need.0.iter().any(|target| real.contains(target.name.as_str()));
        let needs = needs
            .iter()
            .copied()
            .chain(offered.iter().flat_map(Metadata::needs))
            .filter(|need| !is_real(need));
        let targets =
            needs.flat_map(|need| &need.0).filter(|target| self.holds(&target.name)).sorted().dedup();
        let metadata = Metadata {
            name: PACKAGE.into(),
            version: Version { epoch: None, upstream: "1".into(), release: Some("1".into()) },
            architecture: if format == Format::Deb { "all" } else { "noarch" }.into(),
            summary: "Stands for the base that rocpack verify was given".into(),
            maintainer: "rocpack".into(),
            section: "misc".into(),
            relations: [(RelationKind::Provides, targets.map(meeting).collect())].into(),
            ..Metadata::default()
        };
        let file_name = format!("{PACKAGE}{}", format.extension());
        let artifact = Artifact::plain(file_name.clone(), format, metadata, 0);
        let contents = Contents { package: PACKAGE.into(), mtime: 1, entries: vec![] };
        let plan = Plan { contents: vec![contents], artifacts: vec![artifact], ..Plan::default() };
        let options =
            output::Options { out: folder, signer: None, tested: &[], resources: Default::default() };
        output::write(&plan, &options, &())?;
        Ok(folder.join(file_name))
    }

    /// A ROCm package is taken to be in any base. If its library is not, the loader will say so.
    fn holds(&self, name: &str) -> bool {
        match names::soname_of(name) {
            Some(soname) => self.has_file(soname),
            None => names::is_rocm(name) || self.given.provides.iter().any(|given| given == name),
        }
    }
}

fn needed_by(path: &Path) -> Option<Vec<String>> {
    path.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
    let facts = ElfFacts::read(&std::fs::File::open(path).ok()?).ok()??;
    (facts.machine == this_machine()).then_some(facts.needed)
}

/// A tarball has no package versions, so it has the one that is asked for.
fn meeting(need: &Target) -> Relation {
    let bound = need.bound.as_ref().map(|Bound { comparison, version }| {
        let version = match comparison {
            Comparison::Greater => format!("{version}.1"),
            Comparison::Less => format!("{version}~1"),
            _ => version.clone(),
        };
        Bound { comparison: Comparison::Equal, version }
    });
    Relation(vec![Target { name: need.name.clone(), bound }])
}
