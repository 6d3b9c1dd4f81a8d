//! Signs a copy of a finished RPM. dnf checks each package's own signature, and not only the repository's.

use std::io;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};
use rocpack_core::error::{Advise, failed};
use rpm::{Header, HeaderEntry, IndexData, IndexSignatureTag as Tag, PackageMetadata};

use super::Signer;
use crate::payload::Hashing;

/// The old region, which is made anew, and every kind of OpenPGP signature.
const REPLACED: [Tag; 6] = [
    Tag::HEADER_SIGNATURES,
    Tag::RPMSIGTAG_RSA,
    Tag::RPMSIGTAG_DSA,
    Tag::RPMSIGTAG_PGP,
    Tag::RPMSIGTAG_GPG,
    Tag::RPMSIGTAG_OPENPGP,
];

impl Signer {
    /// The `rpm` crate trusts a header's sizes, so `package` is one that rocpack has written or opened, here and below.
    pub(crate) fn has_signed_rpm(&self, package: &Path) -> Result<bool> {
        let headers = PackageMetadata::open(package)?;
        let signatures = headers
            .raw_signatures()
            .with_context(|| format!("cannot read the signatures of {}", package.display()))
            .advise("download or build it again")?;
        let header = headers.header_bytes()?;
        Ok(signatures
            .iter()
            .any(|signature| self.gpg.verify(&header, signature).is_ok_and(|key| key == self.fingerprint())))
    }

    /// Returns the SHA-256 and the size of `copy`. `name` is for messages.
    pub(crate) fn sign_rpm(&self, package: &Path, name: &str, copy: &Path) -> Result<(String, u64)> {
        let mut headers = PackageMetadata::open(package)?;
        // A header's signature vouches for the payload only through this digest.
        if !headers.header.entry_is_present(rpm::IndexTag::RPMTAG_PAYLOADSHA256) {
            let cause = format!("{name} has no payload digest, because an rpm older than 4.14 built it");
            return Err(failed(cause, "sign it with rpmsign first").into());
        }
        let mut payload = fs_err::File::open(package)?.into_file();
        payload.seek(SeekFrom::Start(headers.get_package_segment_offsets().payload))?;

        let mut entries = headers.signature.get_all_entries()?;
        entries.retain(|(tag, _)| !REPLACED.iter().any(|replaced| *replaced as u32 == *tag));
        let signature = self.sign(&headers.header_bytes()?)?;
        entries.push((self.algorithm().rpm_tag() as u32, IndexData::Bin(signature)));
        let entries = entries.into_iter().map(|(tag, data)| HeaderEntry::new(tag, data));
        headers.signature = Header::from_entries(entries, Tag::HEADER_SIGNATURES);

        let mut writer = Hashing::new(fs_err::File::create_new(copy)?);
        headers.write(&mut writer)?;
        io::copy(&mut io::BufReader::with_capacity(1 << 20, payload), &mut writer)?;
        let (file, sha256) = writer.finish();
        Ok((sha256, file.metadata()?.len()))
    }
}
