//! OpenPGP signatures, by a key that apt and rpm accept.

mod gpg;
mod key;
mod rpm;

use std::path::Path;

use ::rpm::IndexSignatureTag as Tag;
use anyhow::{Context, Result};
use itertools::Itertools;
use rocpack_core::{Diagnostic, codes};

use crate::distro::Distro;
use gpg::{Gpg, PASSPHRASE_FILE};
pub use key::KeyAlgorithm;
use key::KeyPart;

pub struct Signer {
    gpg: Gpg,
    public_key: String,
    primary: KeyPart,
    /// The primary key, or one of its subkeys.
    signing: KeyPart,
}

impl Signer {
    /// `name` is a fingerprint, a key id or a part of a user id. It signs once, so that it cannot fail late.
    pub fn new(name: &str) -> Result<Self> {
        let mut gpg = Gpg::new(name)?;
        let fingerprint = gpg.probe().map_err(|error| {
            Diagnostic::new(codes::UNUSABLE_KEY, format!("gpg cannot sign with the key `{name}`"))
                .details(format!("{error:#}").lines())
                .help(format!(
                    "take a fingerprint from `gpg --list-secret-keys`; if the key has a passphrase, \
                     unlock it in gpg-agent or set {PASSPHRASE_FILE} to a file that holds it"
                ))
        })?;
        let public_key = gpg.export(&fingerprint)?;
        let parts = KeyPart::all_in(&gpg.show(public_key.as_bytes())?);
        let signing = parts.iter().find(|part| part.fingerprint == fingerprint);
        let (primary, signing) =
            parts.first().cloned().zip(signing.cloned()).context("gpg exported no key")?;

        let weaknesses = [&primary, &signing].into_iter().filter_map(KeyPart::weakness).unique();
        let cause = format!("current versions of apt and rpm refuse the key `{name}`");
        Diagnostic::new(codes::UNSUITABLE_KEY, cause).details(weaknesses).if_any().map_or(Ok(()), Err)?;
        (gpg.key, gpg.digest) = (format!("{fingerprint}!"), signing.algorithm.digest());
        Ok(Self { gpg, public_key, primary, signing })
    }

    pub fn suits_every_rpm(&self) -> bool {
        self.primary.algorithm.is_rsa() && self.signing.algorithm.is_rsa()
    }

    /// Refuses a key that the rpm of one of `distros` cannot read. `None` stands for any current rpm.
    pub fn ensure_suits_rpm(
        &self,
        distros: impl IntoIterator<Item = Option<Distro>>,
    ) -> Result<(), Diagnostic> {
        let objection = |distro: Option<Distro>| {
            let is_read = |algorithm: KeyAlgorithm| match distro {
                _ if algorithm.is_rsa() => true,
                Some(distro) => distro.elliptic_keys,
                None => algorithm == KeyAlgorithm::Ed25519,
            };
            let part = [&self.signing, &self.primary].into_iter().find(|part| !is_read(part.algorithm))?;
            let rpm =
                distro.map_or("rpm before version 4.20".into(), |distro| format!("the rpm of {distro}"));
            Some(format!("{rpm} does not read {} keys", part.algorithm))
        };
        let cause = format!("RPMs that the key {} signs could not be installed", self.primary.fingerprint);
        let objections = distros.into_iter().filter_map(objection).unique();
        Diagnostic::new(codes::UNSUITABLE_KEY, cause).details(objections).if_any().map_or(Ok(()), Err)
    }

    /// That of the key or subkey that signs, in upper-case hexadecimal.
    pub fn fingerprint(&self) -> &str {
        &self.signing.fingerprint
    }

    /// That of the key which clients import and trust.
    pub fn primary_fingerprint(&self) -> &str {
        &self.primary.fingerprint
    }

    pub fn algorithm(&self) -> KeyAlgorithm {
        self.signing.algorithm
    }

    /// A detached binary signature.
    pub fn sign(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        self.gpg.sign(&["--detach-sign"], bytes)
    }

    /// A detached signature as text, for an `.asc` file.
    pub fn sign_armored(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        self.gpg.sign(&["--detach-sign", "--armor"], bytes)
    }

    /// The text with its signature around it.
    pub fn clear_sign(&self, text: &[u8]) -> Result<Vec<u8>> {
        self.gpg.sign(&["--clearsign"], text)
    }

    /// The whole public key as text, without other people's certifications.
    pub fn public_key(&self) -> &str {
        &self.public_key
    }
}

impl KeyAlgorithm {
    /// Where an RPM keeps its header's signature. rpm files all but RSA under DSA.
    pub fn rpm_tag(self) -> Tag {
        if self.is_rsa() { Tag::RPMSIGTAG_RSA } else { Tag::RPMSIGTAG_DSA }
    }
}

/// That of the primary key in a file.
pub(crate) fn fingerprint_of(public_key: &Path) -> Result<String> {
    let parts = KeyPart::all_in(&Gpg::new("")?.show(&fs_err::read(public_key)?)?);
    let primary =
        parts.into_iter().next().with_context(|| format!("{} holds no key", public_key.display()))?;
    Ok(primary.fingerprint)
}
