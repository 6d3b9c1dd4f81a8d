//! Gathers the output folders of several runs, such as the cells of a CI matrix, into one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::error::failed;
use rocpack_core::event::Observer;

use super::out_dir::OutDir;
use super::records::Addition;
use super::sbom;
use crate::index;
use crate::index::{Index, Record};
use crate::model::Format;
use crate::payload::sha256_of;
use crate::signer::Signer;

pub fn merge(
    folders: &[PathBuf],
    into: &Path,
    signer: Option<&Signer>,
    observer: &dyn Observer,
) -> Result<Vec<Record>> {
    let mut gathered: BTreeMap<String, (&Path, Record)> = BTreeMap::new();
    let (mut findings, mut builds) = (Vec::new(), Vec::new());
    for folder in folders {
        let index = Index::read(folder)?.ok_or_else(|| {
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
    if let Some(signer) = signer {
        let rpms = gathered.values().filter(|(_, record)| record.format == Format::Rpm);
        signer.ensure_suits_rpm(rpms.map(|(_, record)| record.distro.as_ref()?.parse().ok()))?;
    }

    let mut out = OutDir::open(into, observer)?;
    let names: Vec<_> = gathered.keys().cloned().collect();
    out.ensure_room(&names)?;
    let mut inventories = sbom::inventories_in(into);
    inventories.extend(folders.iter().flat_map(|folder| sbom::inventories_in(folder)));
    let mut records = Vec::new();
    for (folder, mut record) in gathered.into_values() {
        let inventory = inventories.get(&record.sha256).cloned();
        copy(&folder.join(&record.file_name), &mut record, out.staging(), signer)?;
        inventories.extend(inventory.map(|inventory| (record.sha256.clone(), inventory)));
        records.push(record);
    }
    out.index.note_builds(&names, builds);
    out.index.findings = findings;
    Addition { records: &mut records, inventories, obsolete: vec![] }.commit(out, signer, observer)?;
    Ok(records)
}

/// An RPM is signed on the way, unless it has that signature already.
fn copy(source: &Path, record: &mut Record, folder: &Path, signer: Option<&Signer>) -> Result<()> {
    let copy = folder.join(&record.file_name);
    fs_err::copy(source, &copy)?;
    record.ensure_describes(&sha256_of(&copy)?, source)?;
    if let Some(signer) = signer.filter(|_| record.format == Format::Rpm)
        && !signer.has_signed_rpm(&copy)?
    {
        let signed = copy.with_added_extension("signed");
        (record.sha256, record.size) = signer.sign_rpm(&copy, &record.file_name, &signed)?;
        fs_err::rename(signed, copy)?;
    }
    Ok(())
}
