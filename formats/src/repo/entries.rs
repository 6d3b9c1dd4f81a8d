//! What an index says of each package. It is taken from the earlier index, so only new packages are read.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use rocpack_core::error::failed;

use super::files::Files;
use super::package::Published;
use super::store::Store;
use super::{apt, dnf};
use crate::model::Format;

/// A kind of file that has an entry for each package.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum List {
    Packages,
    Primary,
    Filelists,
    Other,
}

impl List {
    pub const OF_DNF: [Self; 3] = [Self::Primary, Self::Filelists, Self::Other];

    pub fn name(self) -> &'static str {
        match self {
            Self::Packages => "Packages",
            Self::Primary => "primary",
            Self::Filelists => "filelists",
            Self::Other => "other",
        }
    }

    /// The list that a compressed file holds.
    pub fn in_file(name: &str) -> Option<Self> {
        let is_it = |list: &Self| name.ends_with(&format!("-{}.xml.gz", list.name()));
        Self::OF_DNF.into_iter().find(is_it).or((name == "Packages.gz").then_some(Self::Packages))
    }
}

/// By the package's SHA-256.
#[derive(Default)]
pub struct Entries(HashMap<(List, String), String>);

impl Entries {
    pub fn learn(&mut self, list: List, text: &str) {
        let entries = if list == List::Packages { apt::split(text) } else { dnf::split(text) };
        self.0
            .extend(entries.into_iter().map(|(sha256, entry)| ((list, sha256.to_owned()), entry.to_owned())));
    }

    pub fn learn_compressed(&mut self, list: List, gzip: &[u8]) -> Result<()> {
        let mut bytes = Vec::new();
        flate2::read::MultiGzDecoder::new(gzip).read_to_end(&mut bytes)?;
        self.learn(list, &String::from_utf8_lossy(&bytes));
        Ok(())
    }

    /// Runs the format's indexer on those of `packages` that have no entries yet.
    pub fn complete(&mut self, packages: &[&Published], store: &Store, files: &Files) -> Result<()> {
        let unknown: HashMap<_, _> =
            packages.iter().filter(|it| !self.has(it)).map(|it| (&it.sha256, it)).collect();
        let Some(format) = unknown.values().next().map(|package| package.format) else { return Ok(()) };
        let links = files.scratch()?;
        for (sha256, package) in &unknown {
            let target = std::path::absolute(store.file_of(package))?;
            let link = links.path().join(format!("{sha256}{}", format.extension()));
            std::fs::hard_link(&target, &link).or_else(|_| fs_err::copy(&target, &link).map(drop))?;
        }
        self.index(links.path(), format)?;
        // The indexers pass over what they cannot read.
        for package in unknown.values() {
            let cause =
                || format!("{package} cannot be indexed: it is damaged, or has changed since it was added");
            ensure!(self.has(package), failed(cause(), "build it again, or take it out with --remove"));
        }
        Ok(())
    }

    fn index(&mut self, folder: &Path, format: Format) -> Result<()> {
        if format == Format::Deb {
            self.learn(List::Packages, &apt::scan(folder)?);
            return Ok(());
        }
        dnf::write_metadata(folder)?;
        for file in fs_err::read_dir(folder.join("repodata"))? {
            let file = file?;
            if let Some(list) = List::in_file(&file.file_name().to_string_lossy()) {
                self.learn_compressed(list, &fs_err::read(file.path())?)?;
            }
        }
        Ok(())
    }

    fn has(&self, package: &Published) -> bool {
        let lists: &[List] = if package.format == Format::Deb { &[List::Packages] } else { &List::OF_DNF };
        lists.iter().all(|&list| self.0.contains_key(&(list, package.sha256.clone())))
    }

    /// `package` has been through [`complete`](Self::complete).
    pub fn of(&self, package: &Published, list: List) -> &str {
        &self.0[&(list, package.sha256.clone())]
    }
}

/// The oldest supported dnf and zypper read no zstd.
pub fn gzip(text: &str) -> Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes())?;
    Ok(encoder.finish()?)
}
