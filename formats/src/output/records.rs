//! The records of an output folder: its index, checksums and SBOM. They list the packages of earlier runs too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::Diagnostic;
use rocpack_core::error::failed;
use rocpack_core::event::Observer;

use super::out_dir::OutDir;
use crate::index;
use crate::index::{Index, Outcome, Record};
use crate::payload::sha256_of;
use crate::signer::Signer;

const CHECKSUMS: &str = "SHA256SUMS";
const SIGNATURE: &str = "SHA256SUMS.asc";
const SBOM: &str = "sbom.spdx.json";
const FILE_NAMES: [&str; 3] = [CHECKSUMS, SIGNATURE, SBOM];

/// Fails if a record, or one of `packages`, would replace a file that rocpack did not write.
pub fn ensure_room<'a>(out: &mut OutDir, packages: impl Iterator<Item = &'a str>) -> Result<(), Diagnostic> {
    // `cp out/* elsewhere` takes the records along, but not the hidden ledger.
    if out.path().join(index::FILE_NAME).exists() && !out.ledger.lists(index::FILE_NAME) {
        FILE_NAMES.into_iter().for_each(|name| out.ledger.claim(name));
    }
    out.ensure_ours(packages.chain(FILE_NAMES))
}

/// Adds the staged or unchanged packages `fresh` to the records, takes out the `obsolete`, and publishes everything.
pub fn publish(
    mut out: OutDir,
    fresh: Vec<Record>,
    mut obsolete: Vec<String>,
    findings: Vec<Diagnostic>,
    signer: Option<&Signer>,
) -> Result<()> {
    let earlier =
        std::mem::take(&mut out.index.artifacts).into_iter().map(|record| (record.file_name.clone(), record));
    let mut records: BTreeMap<_, _> = earlier.collect();
    records.retain(|name, _| !obsolete.contains(name) && out.path().join(name).exists());
    records.extend(fresh.into_iter().map(|record| (record.file_name.clone(), record)));
    out.index.artifacts = records.into_values().collect();
    out.index.findings = findings;

    let line = |record: &Record| format!("{}  {}\n", record.sha256, record.file_name);
    let checksums: String = out.index.artifacts.iter().map(line).collect();
    fs_err::write(out.staging().join(CHECKSUMS), &checksums)?;
    fs_err::write(out.staging().join(SBOM), super::sbom::sbom(&out.index)?)?;
    match signer {
        Some(signer) => {
            fs_err::write(out.staging().join(SIGNATURE), signer.sign_armored(checksums.as_bytes())?)?
        }
        None if std::fs::read(out.path().join(CHECKSUMS))
            .is_ok_and(|earlier| earlier == checksums.as_bytes()) => {}
        None => obsolete.push(SIGNATURE.to_owned()),
    }
    out.commit(&obsolete)
}

/// Notes in the index how the verification of the packages `names` went.
pub fn record_verification(
    folder: &Path,
    names: &[&str],
    outcome: Outcome,
    observer: &dyn Observer,
) -> Result<()> {
    let mut out = OutDir::open(folder, observer)?;
    for record in out.index.artifacts.iter_mut().filter(|record| names.contains(&record.file_name.as_str())) {
        record.verification = outcome;
    }
    out.commit(&[])
}

/// Gathers the output folders of several runs, such as the cells of a CI matrix, into one.
pub fn merge(
    folders: &[PathBuf],
    into: &Path,
    signer: Option<&Signer>,
    observer: &dyn Observer,
) -> Result<Vec<Record>> {
    let mut gathered: BTreeMap<String, (&Path, Record)> = BTreeMap::new();
    let (mut findings, mut builds) = (Vec::new(), Vec::new());
    for folder in folders {
        let index = Index::read(folder)?;
        let index = index.ok_or_else(|| {
            let cause = format!("{} has no {}", folder.display(), index::FILE_NAME);
            failed(cause, "name the --out folder of `rocpack pack` or `rocpack release`")
        })?;
        for record in index.artifacts {
            let (first, known) = gathered.entry(record.file_name.clone()).or_insert((folder, record.clone()));
            if known.sha256 != record.sha256 {
                let [first, second] = [*first, folder].map(Path::display);
                let cause = format!("{first} and {second} hold different files named {}", record.file_name);
                return Err(failed(cause, "give each run its own release or distribution").into());
            }
        }
        let new: Vec<_> = index.findings.into_iter().filter(|finding| !findings.contains(finding)).collect();
        findings.extend(new);
        builds.extend(index.builds);
    }

    let mut out = OutDir::open(into, observer)?;
    ensure_room(&mut out, gathered.keys().map(String::as_str))?;
    for (name, (folder, record)) in &gathered {
        let (source, copy) = (folder.join(name), out.staging().join(name));
        fs_err::copy(&source, &copy)?;
        record.ensure_describes(&sha256_of(&copy)?, &source)?;
    }
    out.index.note_builds(&gathered.keys().cloned().collect::<Vec<_>>(), builds);
    let records: Vec<_> = gathered.into_values().map(|(_, record)| record).collect();
    publish(out, records.clone(), vec![], findings, signer)?;
    Ok(records)
}
