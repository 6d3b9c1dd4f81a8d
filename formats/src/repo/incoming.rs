//! Reads the folders that are to be published, and refuses what is damaged or has failed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::text::count;
use rocpack_core::{Detail, Diagnostic, Place, TreePath, codes};
use sha2::{Digest, Sha256};

use super::Request;
use super::package::Published;
use super::section::{Client, FolderName, path};
use crate::index::{Index, Outcome, Record};
use crate::model::Format;
use crate::output::{ATTESTATIONS, signature_of};
use crate::read;

#[derive(Default)]
pub struct Incoming {
    /// A package that goes to several distributions is here once for each.
    pub packages: Vec<(PathBuf, Published)>,
    /// The releases' bills of materials and provenance, by their place in the repository.
    pub records: HashMap<TreePath, Vec<u8>>,
}

impl Incoming {
    pub fn read(request: &Request, observer: &dyn Observer) -> Result<Self> {
        let mut incoming = Self::default();
        for folder in request.folders {
            incoming.read_folder(folder, request, observer)?;
        }
        let failed = incoming.packages.iter().filter(|(_, package)| package.verification == Outcome::Failed);
        let failed = codes::FAILED_VERIFICATION.finding(failed.map(|(file, _)| Detail::file(file.display())));
        failed.map_or(Ok(incoming), |finding| Err(finding.into()))
    }

    fn read_folder(&mut self, folder: &Path, request: &Request, observer: &dyn Observer) -> Result<()> {
        let index = Index::read(folder)?;
        let listed = index.iter().flat_map(|index| &index.artifacts);
        let listed: HashMap<_, _> = listed.map(|record| (folder.join(&record.file_name), record)).collect();
        let mut files = read::packages_in(folder)?;
        // Beside a release there may be other tarballs, such as TheRock's artifacts, whose names have no version.
        let is_package = |file: &Path| {
            ["deb", "ddeb", "rpm", "whl"].iter().any(|end| file.extension() == Some(end.as_ref()))
        };
        files.retain(|file| index.is_none() || listed.contains_key(file) || is_package(file));
        if files.is_empty() {
            return Err(Diagnostic::new(
                codes::NO_PACKAGES,
                "this folder holds no DEB, RPM, wheel or archive",
            )
            .at(Place::file(folder.display()))
            .help("name the folder that `rocpack pack` wrote to")
            .into());
        }

        observer.step("Checking", &format!("{} in {}", count(files.len(), "package"), folder.display()));
        let progress = read::progress_through(&files, observer);
        let check = |file: &PathBuf| check(file, listed.get(file).copied(), &progress);
        let packages: Vec<_> = files.par_iter().map(check).collect::<Result<_>>()?;
        let records = if index.is_some() { self.read_records(folder)? } else { vec![] };
        for (file, mut package) in files.into_iter().zip(packages) {
            let record = listed.get(&file);
            package.records = if record.is_some() { records.clone() } else { vec![] };
            package.verification =
                request.verdicts.get(&package.sha256).copied().unwrap_or(package.verification);
            package.section.suite = request.suite.clone();
            if package.section.client == Client::Apt {
                package.section.component = request.component.clone();
            }
            for top_folder in top_folders(&package, record.copied(), request)? {
                let mut package = package.clone();
                package.section.top_folder = top_folder;
                self.packages.push((file.clone(), package));
            }
        }
        Ok(())
    }

    fn read_records(&mut self, folder: &Path) -> Result<Vec<TreePath>> {
        let names = ATTESTATIONS.into_iter().flat_map(|name| [name.to_owned(), signature_of(name)]);
        let read = |name: String| Ok((fs_err::read(folder.join(&name))?, name));
        let files: Vec<_> =
            names.filter(|name| folder.join(name).is_file()).map(read).collect::<Result<_>>()?;
        let digest = files.iter().fold(Sha256::new(), |digest, (bytes, _)| digest.chain_update(bytes));
        let release = hex::encode(&digest.finalize()[..8]);
        let place = |(bytes, name): (_, String)| {
            let place = path(["records", &release, &name]);
            self.records.insert(place.clone(), bytes);
            place
        };
        Ok(files.into_iter().map(place).collect())
    }
}

/// Reads a package to its end, which tests all of its own digests.
fn check(file: &Path, record: Option<&Record>, progress: &Progress) -> Result<Published> {
    let opened = read::Package::open(file)?;
    let mut package = Published::describe(&opened, None)?;
    let (sdist_metadata, mut is_sdist) = (format!("{}/PKG-INFO", opened.metadata.name), false);
    opened.visit_counting(progress, |member, _| {
        is_sdist |= opened.format == Format::Tgz && member.path.as_str() == sdist_metadata;
        Ok(())
    })?;
    if let Some(record) = record {
        record.ensure_describes(&package.sha256, file)?;
        // A tarball does not say what it is.
        if package.format.is_archive() {
            (package.name, package.version) = (record.name.clone(), record.version.clone());
        }
        package.architecture = record.architecture.clone();
        (package.project, package.verification) = (Some(record.project.clone()), record.verification);
    }
    if is_sdist {
        package.take_for_sdist();
    }
    Ok(package)
}

/// That of the distribution which it was built for, else those of the distributions that were asked for.
fn top_folders(package: &Published, record: Option<&Record>, request: &Request) -> Result<Vec<FolderName>> {
    let asked = request.distros.iter().filter(|distro| distro.format == package.format);
    let names = match record.and_then(|record| record.distro.as_deref()) {
        Some(distro) if package.format.is_native() => vec![distro],
        _ => asked.map(|distro| distro.name()).collect(),
    };
    if names.is_empty() {
        return Ok(vec![package.section.top_folder.clone()]);
    }
    names.into_iter().map(|name| name.parse().map_err(anyhow::Error::msg)).collect()
}
