//! Where TheRock's packages depart from the planner's conventions.

use anyhow::Result;
use itertools::Itertools;
use planner::{Declared, Policy, Replacement};

use super::list::PackageRecord;
use super::overrides::Overrides;
use super::relations::Siblings;
use super::variants::Variant;
use super::{Packaging, alternatives};

pub fn policy(
    job: &Packaging,
    records: &[PackageRecord],
    variants: &[Variant],
    overrides: &Overrides,
) -> Result<Policy> {
    let version = [Some(job.version.to_string()), job.release()].into_iter().flatten().join("-");
    let siblings = Siblings { records, variants, overrides, format: job.format, version };
    let declared = variants.iter().map(|variant| {
        let declared = Declared {
            relations: siblings.relations_of(variant)?,
            scripts: alternatives::scripts(variant, job)?,
            maintainer: variant.record.maintainer.clone(),
            vendor: variant.record.vendor.clone(),
            allow: overrides.of(&variant.record.package).allow,
            is_skipped: !job.chooses(variant.record),
        };
        Ok((variant.name.clone(), declared))
    });
    // The packaged compiler then links with `DT_RPATH`, as the packages themselves are.
    let to_rpath = (!job.keeps_runpath).then(|| Replacement {
        file_name: "rocm.cfg".into(),
        old: "enable-new-dtags".into(),
        new: "disable-new-dtags".into(),
    });
    Ok(Policy {
        keeps_working_run_paths: true,
        stays_in_prefix: true,
        follows_distro_tools: true,
        replacements: to_rpath.into_iter().collect(),
        declared: declared.collect::<Result<_>>()?,
    })
}
