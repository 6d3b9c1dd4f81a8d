//! The packages that one record of `package.json` stands for, and their names.

use formats::model::Format;

use super::Packaging;
use super::list::PackageRecord;
use super::targets::Gpus;
use crate::artifact::GENERIC;
use crate::store::{ArtifactStore, StageFolder};

/// kpack splits their artifacts, although their records do not say so.
const ALWAYS_SPLIT: [&str; 2] = ["amdrocm-rccl", "amdrocm-rccl-test"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// All of a record that is not split by GPU.
    Whole,
    Host,
    Device(String),
    /// Pulls in a split record's host and devices.
    Umbrella,
    /// Has no version in its name, and pulls in the whole or the umbrella.
    Unversioned,
}

pub struct Variant<'a> {
    pub record: &'a PackageRecord,
    pub role: Role,
    pub name: String,
    pub stages: Vec<&'a StageFolder>,
}

pub struct VariantPlanner<'a> {
    pub store: &'a ArtifactStore,
    pub gpus: &'a Gpus,
    pub job: &'a Packaging<'a>,
}

impl<'a> VariantPlanner<'a> {
    /// None at all, if the record's artifacts were not built.
    pub fn variants(&self, record: &'a PackageRecord) -> Vec<Variant<'a>> {
        let variant = |role| Variant {
            record,
            name: self.name(record, &role),
            stages: self.stages(record, &role),
            role,
        };
        let is_built = |variant: &Variant| record.is_meta() || !variant.stages.is_empty();
        let targets = self.device_targets(record);
        let devices = || targets.iter().map(|target| variant(Role::Device(target.clone())));
        let mut variants: Vec<_> = devices().filter(is_built).collect();
        if variants.is_empty() {
            if !is_built(&variant(Role::Whole)) {
                return vec![];
            }
            if !targets.iter().any(|target| self.has_artifact_for(record, target)) {
                return vec![variant(Role::Whole), variant(Role::Unversioned)];
            }
            // The GPU code of the artifact is another record's. TheRock splits this record all the same, and its
            // packages must keep their names to upgrade those. It leaves out empty DEBs, but not empty RPMs.
            variants.extend(devices().filter(|_| self.job.format == Format::Rpm));
        }
        variants.splice(..0, (!record.is_meta()).then(|| variant(Role::Host)));
        variants.extend([variant(Role::Umbrella), variant(Role::Unversioned)]);
        variants
    }

    fn has_artifact_for(&self, record: &PackageRecord, target: &str) -> bool {
        let mut per_gpu = record.artifactory.iter().filter(|used| used.is_per_gpu() != Some(false));
        per_gpu.any(|used| self.store.of_artifact(used, target).next().is_some())
    }

    fn device_targets(&self, record: &PackageRecord) -> &'a [String] {
        let is_headers = record.package.ends_with("-devel") && !record.is_meta();
        let is_per_gpu = record.flag("Gfxarch") || ALWAYS_SPLIT.contains(&record.package.as_str());
        match self.gpus {
            Gpus::Split(targets) if is_per_gpu && !is_headers => targets,
            _ => &[],
        }
    }

    fn stages(&self, record: &PackageRecord, role: &Role) -> Vec<&'a StageFolder> {
        let target_of = |is_per_gpu: Option<bool>| match (role, self.gpus) {
            (Role::Whole, Gpus::Family(Some(family))) if is_per_gpu.unwrap_or(record.flag("Gfxarch")) => {
                Some(family.as_str())
            }
            (Role::Whole | Role::Host, _) => Some(GENERIC),
            (Role::Device(target), _) if is_per_gpu != Some(false) => Some(target.as_str()),
            _ => None,
        };
        let selected = record
            .artifactory
            .iter()
            .filter_map(|used| Some(self.store.select(used, target_of(used.is_per_gpu())?)));
        selected.flatten().collect()
    }

    fn name(&self, record: &PackageRecord, role: &Role) -> String {
        let host = if *role == Role::Host { "-host" } else { "" };
        let series = if *role == Role::Unversioned { String::new() } else { self.job.version.series() };
        let gpu = match (role, self.gpus) {
            (Role::Device(target), _) => Some(target),
            (_, Gpus::Family(family)) if record.flag("Gfxarch") => family.as_ref(),
            _ => None,
        };
        let gpu = gpu.and_then(|gpu| gpu.split('-').next()).map(|gpu| format!("-{}", gpu.to_lowercase()));
        let stem = in_format(&record.package, self.job.format);
        format!("{stem}{host}{}{series}{}", self.job.variant_suffix(), gpu.unwrap_or_default())
    }
}

/// Debian's `-dev` for `-devel`.
pub fn in_format(name: &str, format: Format) -> String {
    match name.strip_suffix("-devel") {
        Some(stem) if format == Format::Deb => format!("{stem}-dev"),
        _ => name.to_owned(),
    }
}
