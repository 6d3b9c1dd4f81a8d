//! `dist`: artifacts, or a release over an earlier tarball, streamed into the distribution tarball.
//!
//! Nothing is unpacked. The sources are read twice: once to check every tarball, and then to compress them.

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
use rocpack_core::save::{Staging, guard};
use rocpack_core::{Allow, Diagnostic, codes};

pub use family::Family;

use super::artifact::{Artifact, Catalog, checksum};
use super::stream::{Archive, Bytes, Merge, Naming, Sink, TarWriter};
use super::version::RocmVersion;
use inspect::Inspector;
use overlay::{Layers, Overlay, Visitor};

pub struct Dist<'a> {
    /// Artifacts, or folders that hold some.
    pub artifacts: &'a [PathBuf],
    /// An earlier tarball, all of which is taken.
    pub base: Option<&'a Path>,
    /// The output folder of a rocpack release, whose files win.
    pub overlay: Option<&'a Path>,
    /// Each gets a tarball. If kpack has split the artifacts, one more tarball is for all of them.
    pub families: &'a [Family],
    pub only_multiarch: bool,
    pub version: &'a RocmVersion,
    pub tests: TestTarballs,
    pub compression: Compression,
    pub allow: &'a [Allow],
    pub out: &'a Path,
}

/// Whether tarballs hold the test components.
#[derive(Clone, Copy)]
pub enum TestTarballs {
    No,
    Only,
    /// Each tarball is written without them, and with them.
    Also,
}

struct Tarball {
    family: Family,
    with_tests: bool,
}

struct Sources {
    catalog: Catalog,
    overlay: Overlay,
}

impl Dist<'_> {
    /// Gives the tarballs and the findings, none of which blocks.
    pub fn write(&self, observer: &dyn Observer) -> Result<(Vec<Archive>, Vec<Diagnostic>)> {
        let catalog = Catalog::gather(self.artifacts)?;
        let mut findings =
            self.enforce(self.families.iter().filter_map(|family| family.absence_from(&catalog)))?;
        let sources =
            Sources { catalog, overlay: self.overlay.map(Overlay::open).transpose()?.unwrap_or_default() };
        let staging = Staging::inside(self.out)?;

        let mut inspect = |tarball: &Tarball| {
            observer.step("Checking", &self.file_name(tarball)?);
            let contents =
                self.stream(tarball, &sources, Inspector::new(staging.path())?, observer)?.contents;
            let mut found = self.enforce(contents.findings(&tarball.family, self.version))?;
            found.retain(|finding| !findings.contains(finding));
            findings.extend(found);
            anyhow::Ok(contents.is_split)
        };
        let multiarch = Family::multiarch(self.families);
        let families = if self.only_multiarch { std::slice::from_ref(&multiarch) } else { self.families };
        let mut tarballs: Vec<_> = families.iter().flat_map(|family| self.tarballs_for(family)).collect();
        let is_split = tarballs.iter().map(&mut inspect).collect::<Result<Vec<_>>>()?.contains(&true);
        if is_split && !self.only_multiarch && self.base.is_none() {
            for tarball in self.tarballs_for(&multiarch) {
                inspect(&tarball)?;
                tarballs.push(tarball);
            }
        }

        let compress = |tarball| self.compress(tarball, &sources, staging.path(), observer);
        let archives = tarballs.iter().map(compress).collect::<Result<_>>()?;
        staging.merge()?;
        Ok((archives, findings))
    }

    fn tarballs_for(&self, family: &Family) -> Vec<Tarball> {
        let choices: &[bool] = match self.tests {
            TestTarballs::No => &[false],
            TestTarballs::Only => &[true],
            TestTarballs::Also => &[false, true],
        };
        choices.iter().map(|&with_tests| Tarball { family: family.clone(), with_tests }).collect()
    }

    fn compress(
        &self,
        tarball: &Tarball,
        sources: &Sources,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<Archive> {
        let name = self.file_name(tarball)?;
        observer.step("Writing", &name);
        let path = folder.join(&name);
        let tar = TarWriter::create(&path, Some(self.compression), Naming::Dotted, source_date_epoch()?)?;
        let archive = self.stream(tarball, sources, tar, observer)?.finish(self.out)?;
        fs_err::write(checksum::path_for(&path), format!("{}  {name}\n", archive.sha256))?;
        Ok(archive)
    }

    fn file_name(&self, tarball: &Tarball) -> Result<String> {
        let tests = if tarball.with_tests { "-tests" } else { "" };
        let name = format!("therock-dist-linux-{}{tests}-{}.tar.gz", tarball.family.name, self.version);
        if let Some(base) = self.base
            && guard::resolve(base)? == guard::resolve(&self.out.join(&name))?
        {
            let cause = format!("the result would replace {}", base.display());
            let help = "give it another --version, or another folder with --out";
            return Err(Refusal::usage(Diagnostic::new(codes::OUTPUT_HOLDS_INPUT, cause).help(help)));
        }
        Ok(name)
    }

    /// Passes every member of `tarball` to `sink`.
    fn stream<S: Sink>(
        &self,
        tarball: &Tarball,
        sources: &Sources,
        sink: S,
        observer: &dyn Observer,
    ) -> Result<S> {
        let taken =
            sources.catalog.0.iter().filter(|(name, _)| tarball.family.takes(name, tarball.with_tests));
        let artifacts = taken.map(|(_, path)| Artifact::open(path)).collect::<Result<Vec<_>>>()?;
        let tarballs = sources.overlay.tarballs.iter().map(PathBuf::as_path).chain(self.base);
        let total = artifacts.iter().map(Artifact::size).chain(tarballs.map(file_size)).sum();
        let progress = Progress::new(total, observer);
        let mut layers = Layers::new(Merge::new(sink), &sources.overlay, &progress)?;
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
        layout::complete(&mut merge, &tarball.family, self.version)?;
        merge.finish()
    }

    fn enforce(&self, findings: impl IntoIterator<Item = Diagnostic>) -> Result<Vec<Diagnostic>, Refusal> {
        Refusal::unless_blocking(waive(findings.into_iter().collect(), self.allow))
    }
}

fn visit_tarball(path: &Path, progress: &Progress, each: &mut Visitor) -> Result<()> {
    let origin = path.to_string_lossy().into();
    Package::open(path)?
        .visit_counting(progress, |member, bytes| each(&origin, member.clone(), Bytes::Stream(bytes)))
}
