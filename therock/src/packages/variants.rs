//! The packages that one record of `package.json` stands for, and their names.

use formats::model::Format;

use super::list::Record;
use super::store::{Slice, Store};
use super::targets::Gpus;
use crate::artifact::GENERIC;
use crate::version::RocmVersion;

/// kpack splits their artifacts, although their records do not say so.
const ALWAYS_SPLIT: [&str; 2] = ["amdrocm-rccl", "amdrocm-rccl-test"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cut {
    /// All of a record that is not split.
    Whole,
    Host,
    Device(String),
    /// Pulls in a split record's host and devices.
    Umbrella,
    /// Has no version in its name, and pulls in the whole or the umbrella.
    Unversioned,
}

pub struct Variant<'a> {
    pub record: &'a Record,
    pub cut: Cut,
    pub name: String,
    pub slices: Vec<&'a Slice>,
}

pub struct Cutter<'a> {
    pub store: &'a Store,
    pub gpus: &'a Gpus,
    pub format: Format,
    pub version: &'a RocmVersion,
    /// Such as `-asan`.
    pub variant_suffix: &'a str,
}

impl<'a> Cutter<'a> {
    /// None at all, if the record's artifacts were not built.
    pub fn variants(&self, record: &'a Record) -> Vec<Variant<'a>> {
        let variant =
            |cut| Variant { record, name: self.name(record, &cut), slices: self.slices(record, &cut), cut };
        let is_built = |variant: &Variant| record.is_meta() || !variant.slices.is_empty();
        let devices = self.device_targets(record).iter().map(|target| variant(Cut::Device(target.clone())));
        let mut variants: Vec<_> = devices.filter(is_built).collect();
        if variants.is_empty() {
            variants.extend(Some(variant(Cut::Whole)).filter(is_built));
        } else {
            variants.splice(..0, (!record.is_meta()).then(|| variant(Cut::Host)));
            variants.push(variant(Cut::Umbrella));
        }
        variants.extend((!variants.is_empty()).then(|| variant(Cut::Unversioned)));
        variants
    }

    fn device_targets(&self, record: &Record) -> &'a [String] {
        let is_headers = record.package.ends_with("-devel") && !record.is_meta();
        let is_per_gpu = record.flag("Gfxarch") || ALWAYS_SPLIT.contains(&record.package.as_str());
        match self.gpus {
            Gpus::Split(targets) if is_per_gpu && !is_headers => targets,
            _ => &[],
        }
    }

    fn slices(&self, record: &Record, cut: &Cut) -> Vec<&'a Slice> {
        let target_of = |is_per_gpu: Option<bool>| match (cut, self.gpus) {
            (Cut::Whole, Gpus::Family(Some(family))) if is_per_gpu.unwrap_or(record.flag("Gfxarch")) => {
                Some(family.as_str())
            }
            (Cut::Whole | Cut::Host, _) => Some(GENERIC),
            (Cut::Device(target), _) if is_per_gpu != Some(false) => Some(target.as_str()),
            _ => None,
        };
        let drawn = record
            .artifactory
            .iter()
            .filter_map(|draw| Some(self.store.select(draw, target_of(draw.is_per_gpu())?)));
        drawn.flatten().collect()
    }

    fn name(&self, record: &Record, cut: &Cut) -> String {
        let host = if *cut == Cut::Host { "-host" } else { "" };
        let series = if *cut == Cut::Unversioned { String::new() } else { self.version.series() };
        let gpu = match (cut, self.gpus) {
            (Cut::Device(target), _) => Some(target),
            (_, Gpus::Family(family)) if record.flag("Gfxarch") => family.as_ref(),
            _ => None,
        };
        let gpu = gpu.and_then(|gpu| gpu.split('-').next()).map(|gpu| format!("-{}", gpu.to_lowercase()));
        let stem = spelled(&record.package, self.format);
        format!("{stem}{host}{}{series}{}", self.variant_suffix, gpu.unwrap_or_default())
    }
}

/// Debian's `-dev` for `-devel`.
pub fn spelled(name: &str, format: Format) -> String {
    match name.strip_suffix("-devel") {
        Some(stem) if format == Format::Deb => format!("{stem}-dev"),
        _ => name.to_owned(),
    }
}
