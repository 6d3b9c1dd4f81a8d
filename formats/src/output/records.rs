//! The records of an output folder: its index, checksums, bill of materials and provenance. They list the packages
//! of earlier runs too.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use rocpack_core::event::Observer;

use super::inventory::Inventories;
use super::out_dir::OutDir;
use super::{provenance, sbom, stale};
use crate::index;
use crate::index::{Outcome, Record};
use crate::signer::Signer;

pub const CHECKSUMS: &str = "SHA256SUMS";
/// The records that say what the packages hold, and where that came from.
pub const ATTESTATIONS: [&str; 2] = [sbom::FILE_NAME, provenance::FILE_NAME];
pub const VERIFICATION: &str = "verification.json";
pub const REPORT: &str = "report.html";
/// How a page of `rocpack report` begins, in every version.
pub const REPORT_START: &str = "<!DOCTYPE html><!-- rocpack report -->";

pub fn file_names() -> impl Iterator<Item = String> {
    let signed = ATTESTATIONS.into_iter().chain([CHECKSUMS]);
    signed.flat_map(|name| [name.to_owned(), signature_of(name)]).chain([index::FILE_NAME.to_owned()])
}

pub fn signature_of(name: &str) -> String {
    format!("{name}.asc")
}

pub fn checksum_line(sha256: &str, name: &str) -> String {
    format!("{sha256}  {name}\n")
}

pub fn is_report(path: &Path) -> bool {
    let mut start = [0; REPORT_START.len()];
    let mut read = || std::fs::File::open(path)?.read_exact(&mut start);
    path.is_file() && read().is_ok() && start == REPORT_START.as_bytes()
}

/// The packages of one run, which are staged or unchanged.
pub struct Addition<'a> {
    pub records: &'a mut [Record],
    /// For the folder's earlier packages too.
    pub inventories: Inventories,
    /// The earlier packages that these replace, though they have other names.
    pub obsolete: Vec<String>,
}

impl Addition<'_> {
    /// Brings the records up to date, and publishes everything.
    pub fn commit(self, mut out: OutDir, signer: Option<&Signer>, observer: &dyn Observer) -> Result<()> {
        let Self { records: fresh, inventories, mut obsolete } = self;
        let earlier = std::mem::take(&mut out.index.artifacts);
        let mut records: BTreeMap<_, _> =
            earlier.iter().map(|it| (it.file_name.clone(), it.clone())).collect();
        obsolete
            .iter()
            .for_each(|name| observer.step("Removing", &format!("{name}, which this release no longer has")));
        for name in stale::find(&records, fresh, &out.ledger)
            .into_iter()
            .filter(|it| !obsolete.contains(it))
            .collect::<Vec<_>>()
        {
            observer.step("Removing", &format!("{name}, which has the earlier files under the same version"));
            obsolete.push(name);
        }
        records.retain(|name, _| !obsolete.contains(name) && out.path().join(name).exists());
        for record in fresh {
            // A verdict belongs to the bytes, so packing them again neither loses a pass nor hides a failure.
            let same = records.get(&record.file_name).filter(|earlier| earlier.sha256 == record.sha256);
            if let Some(same) = same.filter(|_| record.verification == Outcome::NotRun) {
                record.verification = same.verification;
            }
            records.insert(record.file_name.clone(), record.clone());
        }

        let is_intact =
            |old: &Record| records.get(&old.file_name).is_some_and(|new| new.sha256 == old.sha256);
        if !earlier.iter().all(is_intact) {
            let report = is_report(&out.path().join(REPORT)).then_some(REPORT);
            obsolete.extend(report.into_iter().chain([VERIFICATION]).map(str::to_owned));
        }
        out.index.note_builds(&obsolete, []);
        out.index.artifacts = records.into_values().collect();
        let checksums: String =
            out.index.artifacts.iter().map(|it| checksum_line(&it.sha256, &it.file_name)).collect();
        for (name, bytes) in [
            (CHECKSUMS, checksums.into_bytes()),
            (sbom::FILE_NAME, sbom::write(&out.index, &inventories)?),
            (provenance::FILE_NAME, provenance::write(&out.index)?),
        ] {
            match signer {
                Some(signer) => {
                    fs_err::write(out.staging().join(signature_of(name)), signer.sign_armored(&bytes)?)?
                }
                None if std::fs::read(out.path().join(name)).is_ok_and(|earlier| earlier == bytes) => {}
                None => obsolete.push(signature_of(name)),
            }
            fs_err::write(out.staging().join(name), bytes)?;
        }
        out.commit(&obsolete)
    }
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
