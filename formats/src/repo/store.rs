//! Gets the bytes of every package of the catalog onto the repository's file system, signed where they must be.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use rocpack_core::{Diagnostic, Place, TreePath, codes, interrupt};

use super::catalog::Catalog;
use super::files::Files;
use super::package::Published;
use crate::model::Format;
use crate::payload::Hashing;
use crate::signer::Signer;

pub struct Store {
    scratch: tempfile::TempDir,
    by_digest: HashMap<String, PathBuf>,
}

impl Store {
    pub fn new(files: &Files) -> Result<Self> {
        Ok(Self { scratch: files.scratch()?, by_digest: files.present().collect() })
    }

    /// `package` is in the catalog that was [filled](Self::fill) in.
    pub fn file_of(&self, package: &Published) -> &Path {
        &self.by_digest[&package.sha256]
    }

    /// Copies in what the repository lacks. A link would change whenever somebody writes over the original.
    pub fn fill(&mut self, catalog: &mut Catalog, incoming: &[(PathBuf, Published)]) -> Result<()> {
        let at_hand: HashMap<_, _> = incoming.iter().map(|pair| (&pair.1.identity, pair)).collect();
        let (mut wanted, mut lost) = (HashMap::new(), Vec::new());
        for package in catalog.all_mut().filter(|package| !self.by_digest.contains_key(&package.sha256)) {
            match at_hand.get(&package.identity) {
                Some((file, new)) => {
                    // It differs if the repository had signed a copy, and has lost that.
                    package.take_file(&new.sha256, new.size);
                    package.signed_by = None;
                    wanted.insert(new.sha256.clone(), file);
                }
                None => lost.push(package.to_string()),
            }
        }
        codes::DAMAGED_REPOSITORY.finding(lost).map_or(Ok(()), Err)?;
        let copy = |(sha256, file): (String, &PathBuf)| Ok((sha256.clone(), self.copy(file, &sha256)?));
        let copies: Vec<_> = wanted.into_par_iter().map(copy).collect::<Result<_>>()?;
        self.by_digest.extend(copies);
        Ok(())
    }

    fn copy(&self, file: &Path, sha256: &str) -> Result<PathBuf> {
        interrupt::check()?;
        let copy = self.scratch.path().join(sha256);
        let mut writer = Hashing::new(fs_err::File::create_new(&copy)?);
        io::copy(&mut io::BufReader::with_capacity(1 << 20, fs_err::File::open(file)?), &mut writer)?;
        let changed =
            || Diagnostic::new(codes::FILE_CHANGED, "the file changed while it was being published");
        ensure!(writer.finish().1 == sha256, changed().at(Place::file(file.display())));
        Ok(copy)
    }

    /// Replaces each RPM that lacks the signature of `signer` with a signed copy.
    pub fn sign(&mut self, catalog: &mut Catalog, signer: &Signer) -> Result<()> {
        let mut signed = HashMap::new();
        let is_unchecked = |it: &Published| {
            it.format == Format::Rpm && it.signed_by.as_deref() != Some(signer.fingerprint())
        };
        for package in catalog.all_mut().filter(|package| is_unchecked(package)) {
            interrupt::check()?;
            if !signed.contains_key(&package.sha256) {
                signed.insert(package.sha256.clone(), self.signed(package, signer)?);
            }
            let (sha256, size) = &signed[&package.sha256];
            package.take_file(sha256, *size);
            package.signed_by = Some(signer.fingerprint().to_owned());
        }
        Ok(())
    }

    /// The digest and the size of the signed file.
    fn signed(&mut self, package: &Published, signer: &Signer) -> Result<(String, u64)> {
        let file = self.file_of(package);
        if signer.has_signed_rpm(file)? {
            return Ok((package.sha256.clone(), package.size));
        }
        let copy = self.scratch.path().join(format!("{}.signed", package.sha256));
        let (sha256, size) = signer.sign_rpm(file, &package.file_name, &copy)?;
        self.by_digest.insert(sha256.clone(), copy);
        Ok((sha256, size))
    }
}

impl Published {
    /// Other bytes need another place.
    fn take_file(&mut self, sha256: &str, size: u64) {
        if self.sha256 != sha256 {
            (self.sha256, self.size, self.path) = (sha256.to_owned(), size, TreePath::default());
        }
    }
}
