//! `packages`: the DEB or RPM files that TheRock's `package.json` describes.
//!
//! Each record is cut into variants, and each variant is one project of the planner's, which scans, judges
//! and edits its files as for any release. A policy gives it the records' relations and scripts.

mod alternatives;
mod input;
mod list;
mod policy;
mod relations;
mod store;
mod targets;
mod variants;

use std::path::Path;

use anyhow::Result;
use formats::model::{Compression, Format};
use formats::output;
use formats::output::Written;
use rocpack_core::error::{Refusal, did_you_mean};
use rocpack_core::event::Observer;
use rocpack_core::{Allow, Diagnostic, Place, Prefix, codes};

use super::artifact::{Catalog, GENERIC};
use super::stream::Staging;
use super::version::RocmVersion;
use list::Record;
use store::Store;
use targets::Gpus;
use variants::{Cutter, Variant};

pub struct Packaging<'a> {
    pub package_list: &'a Path,
    pub artifacts: &'a Path,
    pub out: &'a Path,
    pub format: Format,
    /// Families or targets; if empty, all that have artifacts.
    pub targets: &'a [String],
    pub version: &'a RocmVersion,
    pub version_suffix: Option<&'a str>,
    /// The default one gains the variant and the version.
    pub install_prefix: &'a Prefix,
    pub is_asan: bool,
    pub keeps_runpath: bool,
    /// Even if the artifacts do not say that kpack has split them.
    pub is_split: bool,
    /// The records to write; if empty, all.
    pub only: &'a [String],
    pub compression: Option<Compression>,
    /// Codes of findings that do not block.
    pub allow: &'a [Allow],
}

pub struct Packaged {
    pub packages: Vec<Written>,
    pub targets: Vec<String>,
    /// None of them blocks.
    pub findings: Vec<Diagnostic>,
}

impl Packaging<'_> {
    pub const DEFAULT_PREFIX: &'static str = "/opt/rocm/core";

    pub fn write(&self, observer: &dyn Observer) -> Result<Packaged> {
        let records = list::load(self.package_list)?;
        let mut catalog = Catalog::gather(&[self.artifacts])?;
        let targets = targets::choose(self.targets, &catalog)?;
        catalog.0.retain(|(name, _)| {
            name.target == GENERIC || targets.iter().any(|target| target == name.bare_target())
        });
        let scratch = Staging::inside(self.out)?;
        let store = Store::open(catalog, scratch.path(), observer)?;
        let gpus = Gpus::new(&targets, self.is_split || store.is_split()?)?;

        let variant_suffix = self.variant_suffix();
        let cutter =
            Cutter { store: &store, gpus: &gpus, format: self.format, version: self.version, variant_suffix };
        let variants: Vec<_> = records.iter().flat_map(|record| cutter.variants(record)).collect();
        self.check_selection(&records, &variants)?;
        let policy = policy::policy(self, &records, &variants)?;
        let plan = planner::plan(&input::input(self, &variants, policy, scratch.path())?, observer)?;
        let mut findings = plan.findings.clone();
        let chosen = variants.iter().map(|variant| variant.record).filter(|record| self.chooses(record));
        findings.extend(alternatives::unscripted(chosen));
        if self.only.is_empty() {
            let taken = variants.iter().flat_map(|variant| &variant.slices).map(|slice| &*slice.folder);
            findings.extend(store.left_over(&taken.collect()));
            findings.extend(unbuilt_records(&records, &variants));
        }
        let options =
            output::Options { out: self.out, signer: None, tested: &[], resources: Default::default() };
        Ok(Packaged { packages: output::write(&plan, &options, observer)?, targets, findings })
    }

    fn variant_suffix(&self) -> &'static str {
        if self.is_asan { "-asan" } else { "" }
    }

    fn prefix(&self) -> Prefix {
        if self.install_prefix.to_string() != Self::DEFAULT_PREFIX {
            return self.install_prefix.clone();
        }
        let prefix = format!("{}{}-{}", Self::DEFAULT_PREFIX, self.variant_suffix(), self.version.series());
        prefix.parse().expect("it is absolute")
    }

    /// The part of the version after the hyphen, which a DEB may lack.
    fn release(&self) -> Option<String> {
        let suffix = self.version_suffix.filter(|suffix| !suffix.is_empty());
        suffix.or((self.format == Format::Rpm).then_some("1")).map(str::to_owned)
    }

    fn check_selection(&self, records: &[Record], variants: &[Variant]) -> Result<()> {
        let refuse = |cause, help: String| {
            let refusal =
                Diagnostic::new(codes::NO_PACKAGE, cause).at(Place::file(self.package_list.display()));
            Err(Refusal::usage(refusal.help(help)))
        };
        let names = || records.iter().map(|record| record.package.as_str());
        if let Some(unknown) = self.only.iter().find(|wanted| names().all(|name| name != *wanted)) {
            let help = did_you_mean(unknown, names());
            let help = help.unwrap_or_else(|| "--pkg-names takes the values of `Package`".to_owned());
            return refuse(format!("no record that is enabled is named `{unknown}`"), help);
        }
        let help = || format!("check --target, and what {} holds", self.artifacts.display());
        match self
            .only
            .iter()
            .find(|wanted| variants.iter().all(|variant| *variant.record.package != **wanted))
        {
            Some(unbuilt) => refuse(format!("the artifacts of `{unbuilt}` are missing"), help()),
            None if variants.iter().all(|variant| variant.slices.is_empty()) => {
                refuse("no record has artifacts".into(), help())
            }
            None => Ok(()),
        }
    }

    fn chooses(&self, record: &Record) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| *name == *record.package)
    }
}

fn unbuilt_records(records: &[Record], variants: &[Variant]) -> Option<Diagnostic> {
    let names = records.iter().map(|record| &record.package);
    let unbuilt = names.filter(|name| variants.iter().all(|variant| variant.record.package != **name));
    Diagnostic::new(codes::RECORD_SKIPPED, "these records have no artifacts, and so no packages")
        .details(unbuilt)
        .if_any()
}

fn usage(cause: String, help: impl Into<String>) -> anyhow::Error {
    Refusal::usage(Diagnostic::new(codes::USAGE, cause).help(help))
}
