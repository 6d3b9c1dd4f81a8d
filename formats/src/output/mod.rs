//! Writes a plan into the output folder: all of it or none, and only what is not there already.

mod assemble;
mod inventory;
mod ledger;
mod merge;
mod out_dir;
mod provenance;
mod records;
mod reuse;
mod sbom;
mod stale;

use std::path::Path;

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use serde::Serialize;

pub use merge::merge;
pub(crate) use records::{ATTESTATIONS, CHECKSUMS, checksum_line, signature_of};
pub use records::{REPORT, REPORT_START, VERIFICATION, is_report, record_verification};

use crate::build_record::BuildRecord;
use crate::index::{Outcome, Record};
use crate::model::{Format, Plan};
use crate::payload::Resources;
use crate::signer::Signer;
use crate::write;
use ledger::Receipt;
use out_dir::OutDir;
use records::Addition;
use reuse::Recipes;

pub struct Options<'a> {
    pub out: &'a Path,
    pub signer: Option<&'a Signer>,
    /// The projects whose own tests have passed, for the index.
    pub tested: &'a [String],
    pub resources: Resources,
}

#[derive(Serialize)]
pub struct Written {
    #[serde(flatten)]
    pub record: Record,
    /// An earlier run had left exactly this file.
    pub unchanged: bool,
}

/// Gives one result for each artifact, in the plan's order.
pub fn write(plan: &Plan, options: &Options, observer: &dyn Observer) -> Result<Vec<Written>> {
    Refusal::unless_blocking(write::refusals(plan))?;
    if let Some(signer) = options.signer {
        let rpms = plan.artifacts.iter().filter(|artifact| artifact.format == Format::Rpm);
        signer.ensure_suits_rpm(rpms.map(|artifact| artifact.distro.as_ref()?.parse().ok()))?;
    }
    let mut out = OutDir::open(options.out, observer)?;
    let files: Vec<_> = plan.artifacts.iter().map(|artifact| artifact.file_name.clone()).collect();
    out.ensure_room(&files)?;

    let recipes = Recipes::new(plan, options.signer)?;
    let kept = reuse::find(plan, &recipes, &out)?;
    let missing: Vec<_> = (0..plan.artifacts.len()).filter(|artifact| !kept.contains_key(artifact)).collect();
    let job = assemble::Job { plan, recipes: &recipes, folder: out.staging(), options };
    let made = job.run(&missing, observer)?;

    let mut records = Vec::new();
    for (index, artifact) in plan.artifacts.iter().enumerate() {
        let receipt: &Receipt = kept.get(&index).unwrap_or_else(|| &made.receipts[&index]);
        let tests =
            if options.tested.contains(&artifact.project) { Outcome::Passed } else { Outcome::NotRun };
        records.push(Record::new(artifact, receipt.size, receipt.sha256.clone(), tests));
        out.ledger.note(&artifact.file_name, receipt.clone());
    }
    let mut inventories = sbom::inventories_in(out.path());
    inventory::complete(plan, made.digests, &mut records, &out.index, &mut inventories)?;
    let build = plan.build.clone().map(|build| BuildRecord { files: files.clone(), ..build });
    out.index.note_builds(&files, build);
    out.index.findings = plan.findings.clone();
    let obsolete = out.ledger.note_splits(&plan.artifacts);
    Addition { records: &mut records, inventories, obsolete }.commit(out, options.signer, observer)?;

    let written = |(index, record)| Written { record, unchanged: kept.contains_key(&index) };
    Ok(records.into_iter().enumerate().map(written).collect())
}
