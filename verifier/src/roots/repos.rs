//! The repositories that a sandbox sees: temporary ones of the packages under test, and the user's `--repo`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use formats::model::{Format, Metadata};
use formats::payload::sha256_of;
use formats::read::Package;
use itertools::Itertools;
use rayon::prelude::*;
use sandbox::cache::Key;
use sandbox::engine::{Access, Mount};
use sandbox::{Manager, Sandbox, System};

use crate::packages::TestPackage;

/// A temporary repository. A resolver is offered one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalRepo {
    Current,
    Previous,
}

impl LocalRepo {
    pub fn name(self) -> &'static str {
        if self == Self::Current { "current" } else { "previous" }
    }

    /// Where a sandbox finds a package of this repo.
    pub fn path_of(self, package: &TestPackage) -> String {
        format!("/rocpack/repo/{}/{}", self.name(), plain_name(&package.path))
    }
}

/// A repository that the user names: a folder, a URL, `deb URL SUITE COMPONENT...` or `rpm URL`.
#[derive(Clone, Debug)]
pub struct Repo {
    pub location: Location,
    /// Either, if it is not said.
    pub format: Option<Format>,
    /// For apt: the suite and its components, or nothing for a flat repository.
    pub suite: String,
}

#[derive(Clone, Debug)]
pub enum Location {
    Folder(PathBuf),
    Url(String),
}

impl Repo {
    pub fn folder(path: PathBuf) -> Self {
        Self { location: Location::Folder(path), format: None, suite: String::new() }
    }

    pub fn may_have(&self, format: Format) -> bool {
        self.format.is_none_or(|own| own == format)
    }
}

impl FromStr for Repo {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let folder = |text: &str| {
            Some(PathBuf::from(text.strip_prefix("file:").unwrap_or(text))).filter(|path| path.is_dir())
        };
        if let Some(path) = folder(text) {
            return Ok(Self::folder(path));
        }
        let usage = || "it is not a folder, a URL, `deb URL SUITE COMPONENT` or `rpm URL`".to_owned();
        let words: Vec<_> = text.split_whitespace().collect();
        let (format, place, suite) = match words.as_slice() {
            ["deb", place, suite @ ..] => (Some(Format::Deb), place, suite),
            ["rpm", place] => (Some(Format::Rpm), place, &[][..]),
            [place, suite @ ..] => ((!suite.is_empty()).then_some(Format::Deb), place, suite),
            [] => return Err(usage()),
        };
        let is_url = place.starts_with("http://") || place.starts_with("https://");
        let location =
            is_url.then(|| Location::Url(place.to_string())).or_else(|| folder(place).map(Location::Folder));
        Ok(Self { location: location.ok_or_else(usage)?, format, suite: suite.join(" ") })
    }
}

impl fmt::Display for Repo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Location::Folder(path) => path.display().fmt(f),
            Location::Url(url) => f.write_str(url),
        }
    }
}

/// The user's repositories for one format, ready for `fetch`.
#[derive(Default)]
pub struct ExtraRepos {
    /// One to a line.
    pub lines: String,
    pub mounts: Vec<Mount>,
    /// The packages of those that are folders.
    files: Vec<PathBuf>,
}

impl ExtraRepos {
    pub fn new(sandbox: &Sandbox, system: &System, repos: &[Repo], format: Format) -> Result<Self> {
        let mut extras = Self::default();
        for repo in repos.iter().filter(|repo| repo.may_have(format)) {
            match &repo.location {
                Location::Url(url) => {
                    extras.lines += &format!("{}\n", format!("{url} {}", repo.suite).trim_end())
                }
                Location::Folder(folder) => extras.add_folder(sandbox, system, folder, format)?,
            }
        }
        Ok(extras)
    }

    /// What the packages in folders say of themselves.
    pub fn offered(&self) -> Result<Vec<Metadata>> {
        self.files.iter().map(|file| Ok(Package::open(file)?.metadata)).collect()
    }

    fn add_folder(
        &mut self,
        sandbox: &Sandbox,
        system: &System,
        folder: &Path,
        format: Format,
    ) -> Result<()> {
        let entries: Vec<_> = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().try_collect()?;
        let mut files: Vec<_> = entries.into_iter().map(walkdir::DirEntry::into_path).collect();
        files.retain(|path| path.to_string_lossy().ends_with(format.extension()) && path.is_file());
        if files.is_empty() {
            return Ok(());
        }
        // By contents, since linking a file into a repository changes its metadata.
        let digests = files.par_iter().map(|file| sha256_of(file)).collect::<std::io::Result<Vec<_>>>()?;
        let key = Key::of(("repository", &digests));
        let listed = files.iter().map(PathBuf::as_path).zip(digests.iter().map(String::as_str)).collect_vec();
        let copy = sandbox.cache.entry(&key, |copy| {
            populate(sandbox, system, copy, &listed, format)?;
            sandbox.cache.describe(&key, "copies of the folders given as --repo")
        })?;
        self.lines += &format!("file:///rocpack/{key}\n");
        self.mounts.push(Mount::new(&key.to_string(), &copy));
        self.files.extend(files);
        Ok(())
    }
}

/// Makes `folder` a repository of `files`, each of which comes with its SHA-256.
pub fn populate(
    sandbox: &Sandbox,
    system: &System,
    folder: &Path,
    files: &[(&Path, &str)],
    format: Format,
) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    let files = files.iter().unique_by(|(file, _)| plain_name(file)).collect_vec();
    for (file, _) in &files {
        let (source, name) = (fs_err::canonicalize(file)?, folder.join(plain_name(file)));
        fs_err::hard_link(&source, &name).or_else(|_| fs_err::copy(&source, &name).map(drop))?;
    }
    match format {
        // The root's own dpkg reads them, so the host need not have one.
        Format::Deb => {
            let access = Access { mounts: vec![Mount::writable("index", folder)], ..Access::default() };
            let digests =
                files.iter().map(|(file, sha256)| format!("{sha256} {}\n", plain_name(file))).collect();
            sandbox.perform(&system.root, &Manager::Apt.step("index").input(digests), access, None).map(drop)
        }
        Format::Rpm => formats::repo::write_metadata(folder),
        Format::Tgz | Format::Stgz | Format::Wheel => Ok(()),
    }
}

/// Repositories name files by URL, in which `%` and `:` have meanings.
fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-+~!".contains(c), "_");
    if plain == name { plain } else { format!("{}-{plain}", Key::of(&name)) }
}
