//! Versioned dependencies, by which a repository knows that taking one package out would break another.

use serde::{Deserialize, Serialize};

use super::package::Published;
use crate::model::{Bound, Metadata, Target};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Need {
    pub name: String,
    #[serde(flatten)]
    bound: Bound,
}

impl Need {
    /// One without a version, or with alternatives, may well be met by the distribution.
    pub(super) fn all_of(metadata: &Metadata) -> Vec<Self> {
        let need = |targets: &[Target]| match targets {
            [Target { name, bound: Some(bound) }] => Some(Self { name: name.clone(), bound: bound.clone() }),
            _ => None,
        };
        metadata.needs().filter_map(|relation| need(&relation.0)).collect()
    }

    /// Whatever suite `candidate` is in.
    pub(super) fn is_met_by(&self, candidate: &Published, dependent: &Published) -> bool {
        let architectures = [&candidate.architecture, &dependent.architecture];
        let is_for_any = architectures.iter().any(|name| matches!(name.as_str(), "all" | "noarch"));
        candidate.name == self.name
            && candidate.section.top_folder == dependent.section.top_folder
            && (is_for_any || candidate.architecture == dependent.architecture)
            && self.bound.admits(&candidate.version, candidate.format)
    }
}
