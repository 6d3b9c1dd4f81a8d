//! Sorts a folder's packages into repositories: `apt/`, `dnf/`, and one for each distribution.
//!
//! A package built for one distribution must not share a repository with its twin for another, or the
//! package manager would take whichever has the higher release suffix.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rocpack_core::event::Observer;
use rocpack_core::save::{Staging, guard};
use rocpack_core::{Diagnostic, Place, TreePath, codes};
use serde::Serialize;

use super::ledger::Ledger;
use super::{resign, write_metadata};
use crate::index::Index;
use crate::model::Format;
use crate::read::{Package, packages_in};
use crate::signer::Signer;

/// The name of the public key in each signed repository.
pub const PUBLIC_KEY: &str = "key.asc";

#[derive(Debug, Serialize)]
pub struct Repository {
    #[serde(serialize_with = "rocpack_core::json::path")]
    pub folder: PathBuf,
    pub format: Format,
    pub packages: usize,
}

/// Replaces `out` with repositories of the DEBs and RPMs in `folder`, which stay as they are.
pub fn publish(
    folder: &Path,
    out: &Path,
    signer: Option<&Signer>,
    observer: &dyn Observer,
) -> Result<Vec<Repository>> {
    let groups = group(folder)?;
    if groups.is_empty() {
        return Err(Diagnostic::new(codes::NO_PACKAGES, "this folder holds no DEB or RPM")
            .at(Place::file(folder.display()))
            .help("name the folder that `rocpack pack` wrote to")
            .into());
    }
    guard::ensure_holds_none(out, [folder])?;
    let staging = Staging::replacing(out, &Ledger, observer)?;
    let mut repositories = Vec::new();
    for ((name, format), packages) in groups {
        observer.step("Indexing", &out.join(&name).display().to_string());
        let staged = staging.path().join(&name);
        fs_err::create_dir_all(&staged)?;
        packages.par_iter().try_for_each(|package| add(package, &staged, signer))?;
        write_metadata(&staged, format, signer)?;
        if let Some(signer) = signer {
            fs_err::write(staged.join(PUBLIC_KEY), signer.public_key()?)?;
        }
        repositories.push(Repository { folder: out.join(name), format, packages: packages.len() });
    }
    Ledger::commit(staging, out)?;
    Ok(repositories)
}

/// The packages of each repository, by its folder's name and its format.
fn group(folder: &Path) -> Result<BTreeMap<(TreePath, Format), Vec<Package>>> {
    let records = Index::read(folder)?.unwrap_or_default().artifacts.into_iter();
    let distros: HashMap<_, _> =
        records.filter_map(|record| Some((folder.join(record.file_name), record.distro?))).collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for path in packages_in(folder)? {
        let package = Package::open(&path)?;
        let tool = match package.format {
            Format::Deb => "apt",
            Format::Rpm => "dnf",
            Format::Tgz | Format::Stgz => continue,
        };
        let name = distros.get(&path).map_or(tool, String::as_str).parse()?;
        groups.entry((name, package.format)).or_default().push(package);
    }
    Ok(groups)
}

fn add(package: &Package, repository: &Path, signer: Option<&Signer>) -> Result<()> {
    // The indexers go by the extension, and pass over a `.ddeb`.
    let name = TreePath::from_path(package.path.file_name().unwrap_or_default().as_ref())?;
    let place = repository.join(name).with_extension(package.format.to_string());
    if let Some(signer) = signer.filter(|_| package.format == Format::Rpm)
        && !resign::is_signed(&package.path, signer)?
    {
        return resign::copy_signed(&package.path, &place, signer);
    }
    let source = fs_err::canonicalize(&package.path)?;
    match fs_err::hard_link(&source, &place) {
        // Copying onto a link to a package would overwrite that package.
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
            fs_err::copy(&source, &place)?;
        }
        linked => linked?,
    }
    Ok(())
}
