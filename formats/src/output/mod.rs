//! Writes a plan into the output folder: all of it or none, and only what is not there already.

mod assemble;
mod ledger;
mod out_dir;
mod records;
mod reuse;
mod sbom;

use std::path::Path;

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use serde::Serialize;

pub use records::{merge, record_verification};

use crate::build_record::BuildRecord;
use crate::index::{Outcome, Record};
use crate::model::Plan;
use crate::payload::Resources;
use crate::signer::Signer;
use crate::write;
use ledger::Receipt;
use out_dir::OutDir;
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
    let mut out = OutDir::open(options.out, observer)?;
    let names = plan.artifacts.iter().map(|artifact| artifact.file_name.as_str());
    records::ensure_room(&mut out, names)?;

    let recipes = Recipes::new(plan, options.signer)?;
    let kept = reuse::find(plan, &recipes, &out)?;
    let missing: Vec<_> = (0..plan.artifacts.len()).filter(|artifact| !kept.contains_key(artifact)).collect();
    let job = assemble::Job { plan, recipes: &recipes, folder: out.staging(), options };
    let made = job.run(&missing, observer)?;

    let mut written = Vec::new();
    for (index, artifact) in plan.artifacts.iter().enumerate() {
        let receipt: &Receipt = kept.get(&index).unwrap_or_else(|| &made[&index]);
        let tests =
            if options.tested.contains(&artifact.project) { Outcome::Passed } else { Outcome::NotRun };
        let record = Record::new(artifact, receipt.size, receipt.sha256.clone(), tests);
        written.push(Written { record, unchanged: kept.contains_key(&index) });
        out.ledger.note(&artifact.file_name, receipt.clone());
    }
    let records = written.iter().map(|written| written.record.clone()).collect();
    let files: Vec<_> = plan.artifacts.iter().map(|artifact| artifact.file_name.clone()).collect();
    out.index
        .note_builds(&files, plan.build.clone().map(|build| BuildRecord { files: files.clone(), ..build }));
    let obsolete = out.ledger.note_splits(&plan.artifacts);
    obsolete
        .iter()
        .for_each(|name| observer.step("Removing", &format!("{name}, which this release no longer has")));
    records::publish(out, records, obsolete, plan.findings.clone(), options.signer)?;
    Ok(written)
}
