//! The repositories that a sandbox sees: temporary ones of the packages under test, and the user's `--repo`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use formats::model::{Format, Metadata};
use formats::read::Package;
use itertools::Itertools;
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

#[derive(Clone, Debug)]
pub enum Repo {
    /// Packages at any depth. Whatever metadata is there is not used.
    Folder(PathBuf),
    /// For apt, the URL may be followed by a suite and components.
    Url { format: Option<Format>, line: String },
}

impl FromStr for Repo {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let path = Path::new(text.strip_prefix("file://").unwrap_or(text));
        if path.is_dir() {
            return Ok(Self::Folder(path.to_owned()));
        }
        let words: Vec<_> = text.split_whitespace().collect();
        let (format, words) = match words.as_slice() {
            ["deb", rest @ ..] => (Some(Format::Deb), rest),
            ["rpm", url] => (Some(Format::Rpm), std::slice::from_ref(url)),
            all => ((all.len() > 1).then_some(Format::Deb), all),
        };
        match words.first() {
            Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
                Ok(Self::Url { format, line: words.join(" ") })
            }
            _ => Err("it is not a folder, a URL, `deb URL SUITE COMPONENT` or `rpm URL`".to_owned()),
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
    pub fn new(sandbox: &Sandbox, origin: &System, repos: &[Repo], format: Format) -> Result<Self> {
        let mut extras = Self::default();
        for repo in repos {
            match repo {
                Repo::Url { format: Some(other), .. } if *other != format => {}
                Repo::Url { line, .. } => extras.lines += &format!("{line}\n"),
                Repo::Folder(folder) => extras.add_folder(sandbox, origin, folder, format)?,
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
        origin: &System,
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
        let fingerprint = |file: &PathBuf| Ok((file.clone(), rocpack_core::Fingerprint::of_contents(file)?));
        let key = Key::of(files.iter().map(fingerprint).collect::<Result<Vec<_>>>()?);
        let copy = sandbox.cache.entry(&key, |copy| populate(sandbox, origin, copy, &files, format))?;
        self.lines += &format!("file:///rocpack/{key}\n");
        self.mounts.push(Mount::new(&key.to_string(), &copy));
        self.files.extend(files);
        Ok(())
    }
}

/// Makes `folder` a repository of `files`.
pub fn populate(
    sandbox: &Sandbox,
    origin: &System,
    folder: &Path,
    files: &[PathBuf],
    format: Format,
) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    for file in files.iter().unique_by(|file| plain_name(file)) {
        let (source, name) = (fs_err::canonicalize(file)?, folder.join(plain_name(file)));
        fs_err::hard_link(&source, &name).or_else(|_| fs_err::copy(&source, &name).map(drop))?;
    }
    match format {
        // The root's own dpkg reads them, so the host need not have one.
        Format::Deb => {
            let access = Access { mounts: vec![Mount::writable("index", folder)], ..Access::default() };
            sandbox.perform(&origin.root, &Manager::Apt.step("index"), access, None).map(drop)
        }
        Format::Rpm => formats::repo::write_metadata(folder),
        Format::Tgz | Format::Stgz => Ok(()),
    }
}

/// Repositories name files by URL, in which `%` and `:` have meanings.
fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-+~".contains(c), "_");
    if plain == name { plain } else { format!("{}-{plain}", Key::of(&name)) }
}
