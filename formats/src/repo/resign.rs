//! Signs a copy of a finished RPM. dnf checks each package's own signature, and not only the repository's.

use std::io;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};
use rocpack_core::error::{Advise, failed};
use rpm::{Header, HeaderEntry, IndexData, IndexSignatureTag as Tag, PackageMetadata};

use crate::signer::Signer;

/// The old region, which is made anew, and every kind of OpenPGP signature.
const REPLACED: [Tag; 6] = [
    Tag::HEADER_SIGNATURES,
    Tag::RPMSIGTAG_RSA,
    Tag::RPMSIGTAG_DSA,
    Tag::RPMSIGTAG_PGP,
    Tag::RPMSIGTAG_GPG,
    Tag::RPMSIGTAG_OPENPGP,
];

/// `package` has been through [`crate::read::Package::open`], here and below.
pub fn is_signed(package: &Path, signer: &Signer) -> Result<bool> {
    let headers = PackageMetadata::open(package)?;
    let signatures = headers
        .raw_signatures()
        .with_context(|| format!("cannot read the signatures of {}", package.display()))
        .advise("download or build it again")?;
    Ok(signatures.iter().any(|signature| signer.is_issuer_of(signature)))
}

pub fn copy_signed(package: &Path, copy: &Path, signer: &Signer) -> Result<()> {
    let mut headers = PackageMetadata::open(package)?;
    // A header's signature vouches for the payload only through this digest.
    if !headers.header.entry_is_present(rpm::IndexTag::RPMTAG_PAYLOADSHA256) {
        let cause = format!("{} has no payload digest, as from an rpm before 4.14", package.display());
        return Err(failed(cause, "sign it with rpmsign first").into());
    }
    let mut payload = fs_err::File::open(package)?.into_file();
    payload.seek(SeekFrom::Start(headers.get_package_segment_offsets().payload))?;

    let mut entries = headers.signature.get_all_entries()?;
    entries.retain(|(tag, _)| !REPLACED.iter().any(|replaced| *replaced as u32 == *tag));
    let signature = signer.sign(&headers.header_bytes()?)?;
    entries.push((signer.algorithm().rpm_tag() as u32, IndexData::Bin(signature)));
    let entries = entries.into_iter().map(|(tag, data)| HeaderEntry::new(tag, data));
    headers.signature = Header::from_entries(entries, Tag::HEADER_SIGNATURES);

    let mut copy = fs_err::File::create_new(copy)?;
    headers.write(&mut copy)?;
    io::copy(&mut payload, copy.file_mut())?;
    Ok(())
}
