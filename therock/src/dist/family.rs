//! The GPUs that a tarball is for, and so the artifacts that it takes.

use components::gpu::{GpuTarget, TargetError};
use components::tables;
use rocpack_core::{Diagnostic, codes};

use crate::artifact::{ArtifactName, Catalog, GENERIC};

/// Only tests link it, and its licence keeps it out of the plain tarball.
const TEST_ONLY_ARTIFACT: &str = "fftw3";

#[derive(Clone, Debug)]
pub struct Family {
    /// As the tarball's name has it.
    pub name: String,
    pub targets: Vec<GpuTarget>,
    /// What the artifacts of the whole family are named after.
    groups: Vec<String>,
}

impl Family {
    /// A family such as `gfx94X-dcgpu`, or one target.
    pub fn named(name: &str) -> Result<Self, TargetError> {
        let targets = tables::GPUS.parse_list(name)?;
        let name = name.to_ascii_lowercase().replace("x-", "X-");
        Ok(Self { groups: vec![name.clone()], name, targets })
    }

    pub fn multiarch(families: &[Self]) -> Self {
        let mut targets: Vec<_> = families.iter().flat_map(|family| family.targets.clone()).collect();
        targets.sort();
        targets.dedup();
        let groups = families.iter().map(|family| family.name.clone()).collect();
        Self { name: "multiarch".to_owned(), targets, groups }
    }

    pub(super) fn takes(&self, artifact: &ArtifactName, with_tests: bool) -> bool {
        let is_for_tests = artifact.component == "test" || artifact.name == TEST_ONLY_ARTIFACT;
        (with_tests || !is_for_tests) && (artifact.target == GENERIC || self.is_target_of(artifact))
    }

    fn is_target_of(&self, artifact: &ArtifactName) -> bool {
        self.groups.iter().any(|group| group.eq_ignore_ascii_case(&artifact.target))
            || self.targets.iter().any(|target| target.processor.to_string() == artifact.bare_target())
    }

    /// A build for other GPUs would give a tarball that silently lacks every GPU library.
    pub(super) fn absence_from(&self, catalog: &Catalog) -> Option<Diagnostic> {
        let specific: Vec<_> =
            catalog.0.iter().map(|(name, _)| name).filter(|name| name.target != GENERIC).collect();
        let is_absent = |group: &&String| {
            Self::named(group).is_ok_and(|family| !specific.iter().any(|name| family.is_target_of(name)))
        };
        let absent: Vec<_> = self.groups.iter().filter(is_absent).map(String::as_str).collect();
        (!specific.is_empty() && !absent.is_empty()).then(|| {
            Diagnostic::new(codes::FAMILY_MISSING, format!("no artifact is for {}", absent.join(", ")))
                .details(specific)
        })
    }
}
