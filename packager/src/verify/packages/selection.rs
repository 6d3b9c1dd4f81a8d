//! Sorts files into cuts, and takes the newest version of each package.
//!
//! A folder of releases holds several versions of a package, and the same version cut for several
//! distributions. Its `release.json` says which is which; anybody else's packages tell by their release tags.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use components::Diagnostic;
use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;

use super::{Set, Subject};
use crate::error::Refusal;
use crate::formats::read::{Package, packages_in};
use crate::index::{Index, Record};
use crate::model::{Format, Version};

static RELEASE_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\.(?:el|fc|sles?)\d+|(?:~|ubuntu\.?)\d\d\.\d\d|~deb\d+"));
static VERSIONED_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.+?)[-_]v?(\d+\.[\w.+~]+(?:-\d+)?)(-.*)?$"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Packages of one format that can be installed with each other.
pub struct Cut {
    pub format: Format,
    /// A distribution's name, or a release tag.
    pub distro: Option<String>,
    pub set: Set,
}

pub struct Candidate {
    pub package: Package,
    pub record: Option<Record>,
    /// The names in its folder's index.
    pub released: Vec<String>,
}

impl Candidate {
    fn open(path: &Path, indexes: &mut HashMap<PathBuf, Option<Index>>) -> Result<Self> {
        let folder = path.with_file_name("");
        if !indexes.contains_key(&folder) {
            indexes.insert(folder.clone(), Index::read(&folder)?);
        }
        let mut records = indexes[&folder].iter().flat_map(|index| &index.artifacts);
        let released = records.clone().map(|record| record.name.clone()).unique().collect();
        let record = records.find(|record| path.ends_with(&record.file_name)).cloned();
        let mut package = Package::open(path)?;
        if !package.format.is_native() {
            let named = record.as_ref().map(|record| (record.name.clone(), record.version.clone()));
            (package.metadata.name, package.metadata.version) =
                named.unwrap_or_else(|| name_of_archive(path));
        }
        Ok(Self { package, record, released })
    }

    fn release_tag(&self) -> Option<&str> {
        let version = &self.package.metadata.version;
        let found = RELEASE_TAG.find(version.release.as_ref().unwrap_or(&version.upstream));
        found.map(|tag| tag.as_str().trim_start_matches(['.', '~']))
    }

    fn identity(&self) -> (&str, &str) {
        (&self.package.metadata.name, &self.package.metadata.architecture)
    }

    fn compare_versions(&self, other: &Self) -> Ordering {
        self.package.metadata.version.compare(&other.package.metadata.version, self.package.format)
    }
}

fn name_of_archive(path: &Path) -> (String, Version) {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = file_name.rsplit_once(".tar").or(file_name.rsplit_once('.')).map_or(&*file_name, |it| it.0);
    let Some(parts) = VERSIONED_NAME.captures(stem) else { return (stem.to_owned(), Version::default()) };
    let rest = parts.get(3).map_or("", |rest| rest.as_str());
    (format!("{}{rest}", &parts[1]), Version { upstream: parts[2].to_owned(), ..Version::default() })
}

/// Reads the packages of `formats` among `paths`, which are packages or folders of them.
pub fn select(paths: &[PathBuf], formats: &[Format], scratch: &Path) -> Result<Vec<Cut>> {
    let mut indexes = HashMap::new();
    let candidates: Vec<_> =
        files(paths)?.iter().map(|it| Candidate::open(it, &mut indexes)).try_collect()?;
    let mut cuts = Vec::new();
    for format in Format::ALL.into_iter().filter(|format| formats.is_empty() || formats.contains(format)) {
        let of_format: Vec<_> = candidates.iter().filter(|it| it.package.format == format).collect();
        for (distro, members) in by_distro(&of_format) {
            let read = |candidate| Subject::read(candidate, scratch).map(Arc::new);
            let subjects = newest(members).into_par_iter().map(read).collect::<Result<_>>()?;
            cuts.push(Cut { format, distro: distro.map(str::to_owned), set: Set::new(subjects) });
        }
    }
    Ok(cuts)
}

fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let found = if path.is_dir() { packages_in(path)? } else { vec![path.clone()] };
        if found.is_empty() || !path.exists() {
            let problem = if path.exists() { "holds no package" } else { "does not exist" };
            let diagnostic = Diagnostic::error("no-packages", format!("{} {problem}", path.display()));
            return Err(Refusal::usage(diagnostic.help("name DEB, RPM, TGZ or STGZ files, or their folder")));
        }
        files.extend(found.into_iter().filter(|file| !file.to_string_lossy().ends_with(".src.rpm")));
    }
    Ok(files)
}

fn by_distro<'a>(candidates: &[&'a Candidate]) -> BTreeMap<Option<&'a str>, Vec<&'a Candidate>> {
    // A tag that no package has in two values says where it was built, and need not keep it from others.
    let tags = candidates.iter().filter_map(|it| Some((it.identity(), it.release_tag()?)));
    let tags_matter = !tags.unique().map(|(identity, _)| identity).all_unique();
    let distro = |candidate: &'a Candidate| match &candidate.record {
        Some(record) => record.distro.as_deref(),
        None => candidate.release_tag().filter(|_| tags_matter),
    };
    let is_for_all = |candidate: &'a Candidate| candidate.record.is_none() && distro(candidate).is_none();
    let (for_all, cut): (Vec<_>, Vec<_>) = candidates.iter().copied().partition(|it| is_for_all(it));
    let mut cuts: BTreeMap<_, _> = cut.into_iter().into_group_map_by(|it| distro(it)).into_iter().collect();
    if cuts.is_empty() && !for_all.is_empty() {
        cuts.insert(None, vec![]);
    }
    cuts.values_mut().for_each(|members| members.extend(&for_all));
    cuts
}

fn newest(mut candidates: Vec<&Candidate>) -> Vec<&Candidate> {
    candidates.sort_by(|a, b| a.identity().cmp(&b.identity()).then_with(|| b.compare_versions(a)));
    candidates.dedup_by(|a, b| a.identity() == b.identity());
    candidates
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_archive_is_named_without_its_version() {
        for (file, name, version) in [
            ("gtest-1.12.1-Linux.tar.gz", "gtest-Linux", "1.12.1"),
            ("gtest-1.12.1-Linux-devel.sh", "gtest-Linux-devel", "1.12.1"),
            ("rocprof-v3-2.0-4.tgz", "rocprof-v3", "2.0-4"),
            ("tools.tar.xz", "tools", ""),
        ] {
            let (found_name, found_version) = super::name_of_archive(file.as_ref());
            assert_eq!((found_name.as_str(), found_version.to_string().as_str()), (name, version));
        }
    }
}
