//! The processors and families that are known.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Feature, Processor};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GpuTable {
    pub(super) processors: BTreeMap<Processor, Traits>,
    pub(super) families: BTreeMap<String, Vec<Processor>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Traits {
    /// The low byte of a code object's `e_flags`.
    pub machine: u8,
    #[serde(default)]
    pub features: Vec<Feature>,
    /// The generic processor whose code this one also runs.
    pub generic: Option<Processor>,
}

impl GpuTable {
    /// The members of a family, named in any letter case. `gfx94X` is short for `gfx94X-all`.
    pub fn family(&self, name: &str) -> Option<&[Processor]> {
        self.family_names().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, members)| members)
    }

    pub(super) fn family_names(&self) -> impl Iterator<Item = (&str, &[Processor])> {
        self.families.iter().flat_map(|(name, members)| {
            let short = name.strip_suffix("-all").filter(|short| short.ends_with('X'));
            [Some(name.as_str()), short].into_iter().flatten().map(|name| (name, members.as_slice()))
        })
    }

    /// Whether a processor is in the table or could have come out since.
    ///
    /// New ones extend a series (gfx1202), a generation (gfx1180) or the list of generations (gfx1400). A name
    /// in a gap before a known one, such as gfx924, is a typo.
    pub(super) fn is_plausible(&self, processor: Processor) -> bool {
        let Processor::Specific { major, minor, stepping, .. } = processor else { return true };
        let processor = Processor::Specific { major, minor, stepping, is_strict: false };
        let first = |minor| Processor::Specific { major, minor, stepping: 0, is_strict: false };
        let any_between = |from, to| self.processors.range(from..to).next().is_some();
        let series_is_known = any_between(first(minor), first(minor + 1));
        let end = if series_is_known { first(minor + 1) } else { first(u8::MAX) };
        self.processors.contains_key(&processor) || !any_between(processor, end)
    }
}
