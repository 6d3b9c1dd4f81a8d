//! `packages`: the DEB or RPM files that TheRock's `package.json` describes.
//!
//! A record gives several packages, its variants. Each is one project for the planner, which scans, checks
//! and edits its files as for any release. A policy gives it the records' relations and scripts.

mod alternatives;
mod input;
mod list;
mod overrides;
mod policy;
mod relations;
mod summary;
mod targets;
mod variants;

use std::path::Path;

use anyhow::Result;
use formats::model::{Codec, Compression, Format, Plan};
use formats::output;
use formats::output::Written;
use formats::payload::Resources;
use planner::Input;
use rocpack_core::allow::waive;
use rocpack_core::error::{Refusal, did_you_mean};
use rocpack_core::event::Observer;
use rocpack_core::{Allow, Detail, Diagnostic, Place, Prefix, codes};

use super::artifact::{Catalog, GENERIC};
use super::stream::Staging;
use super::version::RocmVersion;
use crate::store::ArtifactStore;
pub(crate) use list::ArtifactUse;
use list::PackageRecord;
use overrides::Overrides;
use targets::Gpus;
use variants::{Variant, VariantPlanner};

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
    pub resources: Resources,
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
        let mut records = list::load(self.package_list)?;
        let names: Vec<_> = records.iter().map(|record| record.package.as_str()).collect();
        let overrides = Overrides::beside(self.package_list, &names)?;
        records.retain(|record| !record.flag("DisablePackaging"));
        let misspelled =
            codes::MISSPELLED_KEY.finding(records.iter().flat_map(PackageRecord::misspelled_keys));
        let mut findings = Refusal::unless_blocking(waive(Vec::from_iter(misspelled), self.allow))?;

        let mut catalog = Catalog::gather(&[self.artifacts])?;
        let targets = targets::choose(self.targets, &catalog)?;
        catalog.0.retain(|(name, _)| {
            name.target == GENERIC || targets.iter().any(|target| target == name.bare_target())
        });
        let scratch = Staging::inside(self.out)?;
        let store = ArtifactStore::open(catalog, scratch.path(), observer)?;
        let gpus = Gpus::new(&targets, self.is_split || store.says_whether_split()? == Some(true))?;

        let variant_planner = VariantPlanner { store: &store, gpus: &gpus, job: self };
        let variants: Vec<_> = records.iter().flat_map(|record| variant_planner.variants(record)).collect();
        self.check_selection(&records, &variants)?;
        let policy = policy::policy(self, &records, &variants, &overrides)?;
        let plan = plan(&input::input(self, &variants, &overrides, policy, scratch.path())?, observer)?;

        let skipped = self.records_without_artifacts(&records, &variants);
        findings.extend(plan.findings.clone());
        findings.extend(waive(self.findings_of_list(&store, &variants, &skipped), self.allow));
        let options =
            output::Options { out: self.out, signer: None, tested: &[], resources: self.resources.clone() };
        let packages = output::write(&plan, &options, observer)?;
        summary::write(self, &targets, &packages, &skipped)?;
        Ok(Packaged { packages, targets, findings })
    }

    fn records_without_artifacts<'r>(
        &self,
        records: &'r [PackageRecord],
        variants: &[Variant],
    ) -> Vec<&'r str> {
        let names =
            records.iter().filter(|record| self.chooses(record)).map(|record| record.package.as_str());
        names.filter(|name| variants.iter().all(|variant| *variant.record.package != **name)).collect()
    }

    fn findings_of_list(
        &self,
        store: &ArtifactStore,
        variants: &[Variant],
        skipped: &[&str],
    ) -> Vec<Diagnostic> {
        let chosen = variants.iter().map(|variant| variant.record).filter(|record| self.chooses(record));
        let taken = variants.iter().flat_map(|variant| &variant.stages).map(|stage| &*stage.folder);
        let findings = [
            alternatives::unscripted(chosen),
            self.only.is_empty().then(|| store.left_over(&taken.collect())).flatten(),
            Diagnostic::new(codes::RECORD_SKIPPED, "these records have no artifacts, and so no packages")
                .details(skipped.iter().map(|name| Detail::from(name).name(name)))
                .if_any(),
        ];
        findings.into_iter().flatten().collect()
    }

    /// By default, packages are about as small as those of dpkg-deb and rpmbuild.
    fn compression(&self) -> Compression {
        self.compression.unwrap_or_else(|| match self.format {
            Format::Deb => Compression::SMALL,
            _ => Compression::new(Codec::Zstd, 9).expect("zstd has this level"),
        })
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

    fn check_selection(&self, records: &[PackageRecord], variants: &[Variant]) -> Result<()> {
        let refuse = |cause, help: String| {
            let refusal =
                Diagnostic::new(codes::NO_PACKAGE, cause).at(Place::file(self.package_list.display()));
            Err(Refusal::usage(refusal.help(help)))
        };
        let names = || records.iter().map(|record| record.package.as_str());
        if let Some(unknown) = self.only.iter().find(|wanted| names().all(|name| name != *wanted)) {
            let help = did_you_mean(unknown, names());
            let help = help.unwrap_or_else(|| "--pkg-names takes the values of `Package`".to_owned());
            return refuse(format!("no enabled record is named `{unknown}`"), help);
        }
        let help = || format!("check --target, and what {} holds", self.artifacts.display());
        match self
            .only
            .iter()
            .find(|wanted| variants.iter().all(|variant| *variant.record.package != **wanted))
        {
            Some(unbuilt) => refuse(format!("the artifacts of `{unbuilt}` are missing"), help()),
            None if variants.iter().all(|variant| variant.stages.is_empty()) => {
                refuse("no record has artifacts".into(), help())
            }
            None => Ok(()),
        }
    }

    fn chooses(&self, record: &PackageRecord) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| *name == *record.package)
    }
}

fn plan(input: &Input, observer: &dyn Observer) -> Result<Plan> {
    let reword = |findings: Vec<_>| findings.into_iter().map(overrides::with_own_help).collect();
    match planner::plan(input, observer).map_err(anyhow::Error::downcast) {
        Ok(plan) => Ok(Plan { findings: reword(plan.findings), ..plan }),
        Err(Ok(Refusal::Blocked(findings))) => Err(Refusal::Blocked(reword(findings)).into()),
        Err(Ok(usage)) => Err(usage.into()),
        Err(Err(error)) => Err(error),
    }
}

fn usage(cause: String, help: impl Into<String>) -> anyhow::Error {
    Refusal::usage(Diagnostic::new(codes::USAGE, cause).help(help))
}
