//! The base ROCm: a folder, which is used where it is, or a tarball, which is unpacked once.

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::read::Package;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::fingerprint::{HashCache, Snapshot};
use rocpack_core::install_tree::{is_prefix, unwrapped};
use rocpack_core::{Diagnostic, Fingerprint, Prefix, codes};

use super::work_folder;
use super::work_folder::WorkFolder;

#[derive(Clone, Debug)]
pub struct Base {
    folder: PathBuf,
    /// Where copies of a folder's files go, for builds to see in their place. A tarball's files are copies already.
    copies: Option<PathBuf>,
    hashes: PathBuf,
}

impl Base {
    pub fn open(path: &Path, work: &WorkFolder, observer: &dyn Observer) -> Result<Self> {
        let refuse = |cause: &str, help| {
            Refusal::usage(
                Diagnostic::new(codes::INVALID_BASE, format!("the base {} {cause}", path.display()))
                    .help(help),
            )
        };
        let advice = "name a ROCm folder such as /opt/rocm, or a tarball of one";
        let path = path.canonicalize().map_err(|_| refuse("does not exist", advice))?;
        if work.path().starts_with(&path) {
            return Err(refuse("holds the work folder", "choose another with --work-dir"));
        }
        let is_tarball = !path.is_dir();
        let hashes = hashes_of(&path, work);
        let folder = if is_tarball { unpacked(&path, work, observer)?.prefix } else { path };
        if !is_prefix(&folder) {
            return Err(refuse("has no bin, include, lib or share folder", advice));
        }
        let copies =
            (!is_tarball).then(|| work.path().join("base-copies").join(Fingerprint::of(&folder).to_string()));
        Ok(Self { folder, copies, hashes })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_packaged(&self) -> bool {
        self.copies.is_some()
    }

    /// The folder for copies of a base whose fingerprint is `files`. Those of its earlier states are removed.
    pub(super) fn copies(&self, files: Fingerprint) -> Result<Option<PathBuf>> {
        static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let Some(home) = &self.copies else { return Ok(None) };
        let (folder, _turn) = (home.join(files.to_string()), ONE_AT_A_TIME.lock());
        if !folder.exists() {
            work_folder::empty(home)?;
            fs_err::create_dir(&folder)?;
        }
        Ok(Some(folder))
    }

    pub fn for_planner(&self, prefix: &Prefix) -> planner::Base {
        planner::Base { folder: self.folder.clone(), prefix: prefix.clone(), packaged: self.is_packaged() }
    }

    pub(super) fn fingerprint(&self) -> Result<Fingerprint> {
        fingerprint(&self.folder, &self.hashes)
    }

    /// An unconfined build that rewrites a file of its sysroot reaches an unpacked tarball, which the planner goes on to read.
    pub(super) fn check_unchanged(&self, before: Fingerprint) -> Result<()> {
        if self.fingerprint()? == before {
            return Ok(());
        }
        let cause = format!("the base {} has changed during the build", self.folder.display());
        Err(Diagnostic::new(codes::BASE_CHANGED, cause).into())
    }
}

fn hashes_of(given: &Path, work: &WorkFolder) -> PathBuf {
    work.path().join("hashes").join(Fingerprint::of(&given).to_string())
}

fn fingerprint(folder: &Path, hashes: &Path) -> Result<Fingerprint> {
    let hashes = HashCache::open(hashes.to_owned());
    let files = Snapshot::take(folder, &hashes, |entry| entry.file_name() == "__pycache__");
    hashes.save().map(|()| files.fingerprint())
}

pub struct Unpacked {
    pub root: PathBuf,
    /// `root`, or the folder in it that wraps all the files.
    pub prefix: PathBuf,
    /// A line for each setuid bit, device or pipe that the tarball has and the folder lacks.
    pub losses: String,
}

/// A newer tarball at the same path takes the place of the older one.
pub fn unpacked(tarball: &Path, work: &WorkFolder, observer: &dyn Observer) -> Result<Unpacked> {
    let tarball = &fs_err::canonicalize(tarball)?;
    let home = work.path().join("unpacked").join(Fingerprint::of(&tarball).to_string());
    let folder = home.join("root");
    // It also vouches that nobody has touched the files since.
    let (packed, hashes) = (Fingerprint::of_metadata(tarball)?, hashes_of(&folder, work));
    let name_receipt = || {
        fingerprint(&folder, &hashes).map(|files| home.join(Fingerprint::of(&(packed, files)).to_string()))
    };
    let mut receipt = name_receipt()?;
    if !receipt.exists() {
        observer.step("Unpacking", &tarball.display().to_string());
        let package = Package::open(tarball)?;
        work_folder::empty(&home)?;
        let losses = package.unpack(&folder, observer)?;
        receipt = name_receipt()?;
        rocpack_core::save::replace(&receipt, losses.join("\n"))?;
    }
    Ok(Unpacked {
        losses: fs_err::read_to_string(receipt)?,
        prefix: unwrapped(folder.clone())?,
        root: folder,
    })
}
