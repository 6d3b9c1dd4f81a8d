//! Finds the artifacts that an earlier run has already written.
//!
//! Sizes and times prove nothing here. The inputs and the earlier output are read and hashed, which costs a
//! tenth of compressing them, and only for artifacts whose plan is otherwise the same.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufWriter;

use anyhow::Result;
use rayon::prelude::*;
use rocpack_core::Fingerprint;
use serde::Serialize;

use super::ledger::Receipt;
use super::out_dir::OutDir;
use crate::model::{Artifact, Plan};
use crate::payload;
use crate::payload::sha256_of;
use crate::signer::Signer;

/// For each artifact, a digest of all that decides its bytes, but for the bodies of its contents.
pub struct Recipes(Vec<String>);

impl Recipes {
    pub fn new(plan: &Plan, signer: Option<&Signer>) -> Result<Self> {
        // Another build of rocpack may write other bytes.
        let writer = Fingerprint::of_metadata("/proc/self/exe".as_ref())?;
        let contents: Vec<_> = plan.contents.par_iter().map(digest).collect::<Result<_>>()?;
        let recipe = |artifact: &Artifact| {
            let extras = artifact.extras.iter().filter_map(|entry| entry.body()).map(payload::read_whole);
            let extras = extras.collect::<Result<Vec<_>>>()?;
            let contents: Vec<_> = artifact.contents.iter().map(|&index| &contents[index]).collect();
            // Positions in the plan shift whenever another package comes or goes.
            let artifact = Artifact { contents: vec![], ..artifact.clone() };
            digest(&(&writer, signer.map(Signer::fingerprint), artifact, contents, extras))
        };
        plan.artifacts.iter().map(recipe).collect::<Result<_>>().map(Self)
    }

    pub fn of(&self, artifact: usize) -> String {
        self.0[artifact].clone()
    }
}

fn digest(value: &impl Serialize) -> Result<String> {
    let mut hasher = BufWriter::with_capacity(64 << 10, blake3::Hasher::new());
    serde_json::to_writer(&mut hasher, value)?;
    Ok(hasher.into_inner()?.finalize().to_string())
}

/// A receipt's `bodies`, from the fingerprint of each of the artifact's contents.
pub fn bodies_of(artifact: &Artifact, fingerprint: impl Fn(usize) -> Fingerprint) -> String {
    Fingerprint::of(&Vec::from_iter(artifact.contents.iter().copied().map(fingerprint))).to_string()
}

/// The receipts of the artifacts that need no writing, by index.
pub fn find(plan: &Plan, recipes: &Recipes, out: &OutDir) -> Result<BTreeMap<usize, Receipt>> {
    let same_recipe = |(index, artifact): (usize, &Artifact)| {
        let receipt = out.ledger.receipt(&artifact.file_name)?;
        (receipt.recipe == recipes.of(index)).then(|| (index, receipt.clone()))
    };
    let mut kept: BTreeMap<_, _> = plan.artifacts.iter().enumerate().filter_map(same_recipe).collect();

    let parts: BTreeSet<_> = kept.keys().flat_map(|&index| &plan.artifacts[index].contents).collect();
    let fingerprint = |&part: &usize| Ok((part, payload::fingerprint(&plan.contents[part])?));
    let read: BTreeMap<_, _> = parts.into_par_iter().map(fingerprint).collect::<Result<_>>()?;
    kept.retain(|&index, receipt| receipt.bodies == bodies_of(&plan.artifacts[index], |part| read[&part]));

    let is_intact = |(index, receipt): &(usize, Receipt)| {
        sha256_of(&out.path().join(&plan.artifacts[*index].file_name))
            .is_ok_and(|found| found == receipt.sha256)
    };
    Ok(kept.into_par_iter().filter(is_intact).collect())
}
