//! `dist`: artifacts, or a release over an earlier tarball, streamed into the distribution tarball.
//!
//! Each source is read once and nothing is unpacked. Members are inspected on their way to the compressor,
//! and the findings decide whether the finished file gets its name.

mod family;
mod inspect;
mod layout;
mod overlay;

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::model::Compression;
use formats::read::{Package, file_size};
use planner::source_date_epoch;
use rocpack_core::allow::waive;
use rocpack_core::error::Refusal;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::save::Staging;
use rocpack_core::{Allow, Diagnostic, codes};

pub use family::Family;

use super::artifact::{Artifact, Catalog, checksum};
use super::stream::{Archive, Bytes, Merge, Naming, TarWriter};
use super::version::RocmVersion;
use inspect::Inspector;
use overlay::{Layers, Release, Visitor};

pub struct Dist<'a> {
    /// Artifacts, or folders that hold some.
    pub artifacts: &'a [PathBuf],
    /// An earlier tarball, all of which is taken.
    pub base: Option<&'a Path>,
    /// The output folder of a rocpack release, whose files win.
    pub overlay: Option<&'a Path>,
    /// One tarball is written for each.
    pub families: &'a [Family],
    pub version: &'a RocmVersion,
    pub with_tests: bool,
    pub compression: Compression,
    /// Codes of findings that do not block.
    pub allow: &'a [Allow],
    pub out: &'a Path,
}

impl Dist<'_> {
    /// Gives the tarballs and the findings, none of which blocks.
    pub fn write(&self, observer: &dyn Observer) -> Result<(Vec<Archive>, Vec<Diagnostic>)> {
        let catalog = Catalog::gather(self.artifacts)?;
        let release = self.overlay.map(Release::open).transpose()?.unwrap_or_default();
        let mut findings =
            self.judge(self.families.iter().filter_map(|family| family.absence_from(&catalog)))?;
        let staging = Staging::inside(self.out)?;
        let mut archives = Vec::new();
        for family in self.families {
            let name = self.file_name(family)?;
            observer.step("Packing", &name);
            let path = staging.path().join(&name);
            let (tar, found) = self.stream(family, &catalog, &release, &path, observer)?;
            findings.extend(self.judge(found)?);
            let archive = tar.finish(self.out)?;
            fs_err::write(checksum::path_for(&path), format!("{}  {name}\n", archive.sha256))?;
            archives.push(archive);
        }
        staging.merge()?;
        Ok((archives, findings))
    }

    fn file_name(&self, family: &Family) -> Result<String> {
        let tests = if self.with_tests { "-tests" } else { "" };
        let name = format!("therock-dist-linux-{}{tests}-{}.tar.gz", family.name, self.version);
        let same_file = |base: &&Path| {
            self.out
                .join(&name)
                .canonicalize()
                .is_ok_and(|out| base.canonicalize().is_ok_and(|base| base == out))
        };
        match self.base.filter(same_file) {
            Some(base) => Err(Refusal::usage(
                Diagnostic::new(
                    codes::OUTPUT_HOLDS_INPUT,
                    format!("the result would replace {}", base.display()),
                )
                .help("give it another --version, or another folder with --out"),
            )),
            None => Ok(name),
        }
    }

    fn stream(
        &self,
        family: &Family,
        catalog: &Catalog,
        release: &Release,
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<(TarWriter, Vec<Diagnostic>)> {
        let tar = TarWriter::create(path, self.compression, Naming::Dotted, source_date_epoch()?)?;
        let taken = catalog.0.iter().filter(|(name, _)| family.takes(name, self.with_tests));
        let artifacts = taken.map(|(_, path)| Artifact::open(path)).collect::<Result<Vec<_>>>()?;
        let tarballs = release.tarballs.iter().map(PathBuf::as_path).chain(self.base);
        let total = artifacts.iter().map(Artifact::size).chain(tarballs.map(file_size)).sum();
        let progress = Progress::new(total, observer);
        let merge = Merge::new(Inspector::new(tar, &path.with_file_name(""))?);
        let mut layers = Layers::new(merge, release, &progress)?;
        for artifact in artifacts {
            observer.detail(&artifact.path().display().to_string());
            layers.add_below(|progress, each| {
                artifact.visit(progress, |item| each(item.origin, item.member, item.bytes)).map(drop)
            })?;
        }
        if let Some(base) = self.base {
            layers.add_below(|progress, each| {
                checksum::while_checking(base, || visit_tarball(base, progress, each))
            })?;
        }
        let mut merge = layers.into_merge();
        layout::complete(&mut merge, family, self.version)?;
        Ok(merge.finish()?.finish(family, self.version))
    }

    fn judge(&self, findings: impl IntoIterator<Item = Diagnostic>) -> Result<Vec<Diagnostic>, Refusal> {
        Refusal::unless_blocking(waive(findings.into_iter().collect(), self.allow))
    }
}

fn visit_tarball(path: &Path, progress: &Progress, each: &mut Visitor) -> Result<()> {
    let origin = path.to_string_lossy().into();
    Package::open(path)?
        .visit_counting(progress, |member, bytes| each(&origin, member.clone(), Bytes::Stream(bytes)))
}
