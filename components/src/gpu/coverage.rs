//! Which code runs on which GPU, by the rules of the HIP runtime.

use super::{Feature, GpuTable, GpuTarget};

impl GpuTable {
    /// Whether some of `held` runs on `wanted`, in every mode that `wanted` leaves open.
    pub fn covers<'a>(
        &self,
        held: impl IntoIterator<Item = &'a GpuTarget> + Copy,
        wanted: &GpuTarget,
    ) -> bool {
        modes(wanted).iter().all(|mode| held.into_iter().any(|code| self.runs(code, mode)))
    }

    /// Whether `code` runs on `wanted` in any mode.
    pub(super) fn serves(&self, code: &GpuTarget, wanted: &GpuTarget) -> bool {
        modes(wanted).iter().any(|mode| self.runs(code, mode))
    }

    fn runs(&self, code: &GpuTarget, mode: &GpuTarget) -> bool {
        let generic = self.processors.get(&mode.processor).and_then(|traits| traits.generic);
        (code.processor == mode.processor || Some(code.processor) == generic)
            && code.features.iter().all(|(feature, on)| mode.features.get(feature) == Some(on))
    }
}

/// `target` with each feature that it leaves open set off and on.
fn modes(target: &GpuTarget) -> [GpuTarget; 4] {
    [(false, false), (false, true), (true, false), (true, true)].map(|(sramecc, xnack)| {
        let mut mode = target.clone();
        mode.features.entry(Feature::Sramecc).or_insert(sramecc);
        mode.features.entry(Feature::Xnack).or_insert(xnack);
        mode
    })
}
