//! Sorts files into builds, and takes the newest version of each package.
//!
//! A folder of releases holds several versions of a package, and the same version built for several
//! distributions. Its `release.json` says which is which; anybody else's packages tell by their release tags.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use formats::model::Format;
use formats::read::{packages_in, progress_through};
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::error::Refusal;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::{Diagnostic, codes};
use sandbox::cache::Cache;

use super::candidate::Candidate;
use super::{ExtraChecks, Packages, TestPackage};
use crate::report::Skip;

/// Packages of one format that can be installed with each other.
#[derive(Clone)]
pub struct DistroBuild {
    pub format: Format,
    /// A distribution's name, or a release tag.
    pub distro: Option<String>,
    pub set: Packages,
}

/// Reads the packages of `formats` among `paths`, which are packages or folders of them.
pub fn select(
    paths: &[PathBuf],
    formats: &[Format],
    extra_checks: &ExtraChecks,
    cache: &Cache,
    observer: &dyn Observer,
) -> Result<Vec<DistroBuild>> {
    let mut indexes = HashMap::new();
    let candidates: Vec<_> =
        files(paths)?.iter().map(|file| Candidate::open(file, &mut indexes)).try_collect()?;
    let mut chosen = Vec::new();
    for format in Format::ALL.into_iter().filter(|format| formats.is_empty() || formats.contains(format)) {
        let of_format: Vec<_> =
            candidates.iter().filter(|candidate| candidate.package.format == format).collect();
        chosen.extend(
            by_distro(&of_format).into_iter().map(|(distro, members)| (format, distro, newest(members))),
        );
    }
    let files = chosen.iter().flat_map(|(.., packages)| packages).flatten();
    let progress = progress_through(files.map(|file| &file.package.path), observer);
    // Archives come last and take longest, so they are started first.
    let builds = chosen.into_par_iter().rev().with_max_len(1).map(|(format, distro, packages)| {
        let read =
            packages.par_iter().map(|files| read(files, cache, &progress)).collect::<Result<Vec<_>>>()?;
        let set = read.into_iter().flatten().map(|package| Arc::new(extra_checks.add_to(package))).collect();
        Ok(DistroBuild { format, distro: distro.map(str::to_owned), set })
    });
    Ok(builds.collect::<Result<Vec<_>>>()?.into_iter().rev().collect())
}

fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let found = if path.is_dir() { packages_in(path)? } else { vec![path.clone()] };
        if found.is_empty() || !path.exists() {
            let problem = if path.exists() { "holds no package" } else { "does not exist" };
            let diagnostic = Diagnostic::new(codes::NO_PACKAGES, format!("{} {problem}", path.display()));
            return Err(Refusal::usage(
                diagnostic.help("name DEB, RPM, TGZ, STGZ or wheel files, or their folder"),
            ));
        }
        files.extend(found.into_iter().filter(|file| !file.to_string_lossy().ends_with(".src.rpm")));
    }
    Ok(files)
}

fn by_distro<'a>(candidates: &[&'a Candidate]) -> BTreeMap<Option<&'a str>, Vec<&'a Candidate>> {
    // A tag that no package has in two values says where it was built, and need not keep it from others.
    let tags =
        candidates.iter().filter_map(|candidate| Some((candidate.identity(), candidate.release_tag()?)));
    let tags_matter = !tags.unique().map(|(identity, _)| identity).all_unique();
    let distro = |candidate: &'a Candidate| match &candidate.record {
        Some(record) => record.distro.as_deref(),
        None => candidate.release_tag().filter(|_| tags_matter),
    };
    let is_for_all = |candidate: &'a Candidate| candidate.record.is_none() && distro(candidate).is_none();
    let (for_all, build): (Vec<_>, Vec<_>) =
        candidates.iter().copied().partition(|candidate| is_for_all(candidate));
    let mut builds: BTreeMap<_, _> =
        build.into_iter().into_group_map_by(|candidate| distro(candidate)).into_iter().collect();
    if builds.is_empty() && !for_all.is_empty() {
        builds.insert(None, vec![]);
    }
    builds.values_mut().for_each(|members| members.extend(&for_all));
    builds
}

/// For each package, the files of its newest version.
fn newest(mut candidates: Vec<&Candidate>) -> Vec<Vec<&Candidate>> {
    candidates.sort_by(|a, b| a.identity().cmp(&b.identity()).then_with(|| b.compare_versions(a)));
    let packages = candidates.chunk_by(|a, b| a.identity() == b.identity());
    let newest =
        packages.filter_map(|versions| versions.chunk_by(|a, b| a.compare_versions(b).is_eq()).next());
    newest.map(<[_]>::to_vec).collect()
}

/// Reads the files of one name and version.
fn read(files: &[&Candidate], cache: &Cache, progress: &Progress) -> Result<Vec<TestPackage>> {
    let packages: Vec<_> = files.iter().map(|file| TestPackage::read(file, cache, progress)).try_collect()?;
    let mut packages = packages.into_iter().unique_by(|package| package.sha256.clone()).collect_vec();
    // No resolver could tell them apart, and to drop them in silence would pass them unseen.
    let why =
        format!("it has the name and version of {}, so verify it separately", packages[0].path.display());
    packages[1..].iter_mut().for_each(|twin| twin.skipped = Some(Skip::new(&why)));
    Ok(packages)
}
