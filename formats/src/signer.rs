//! OpenPGP signatures, made by the user's own gpg.
//!
//! The secret key never leaves gpg-agent. Where no agent holds the passphrase, it comes from a file, and
//! reaches gpg through a pipe: never through an argument or the environment, which other programs can read.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use rocpack_core::error::{Advise, failed};
use rocpack_core::{Diagnostic, codes, process};
use rpm::IndexSignatureTag as Tag;

const PASSPHRASE_FILE: &str = "ROCPACK_PASSPHRASE_FILE";
/// Far below what a pipe holds, so that writing a passphrase never waits for gpg.
const PASSPHRASE_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyAlgorithm {
    Rsa,
    /// DSA, ECDSA or EdDSA, all of which rpm files under DSA.
    Dsa,
}

impl KeyAlgorithm {
    /// Where an RPM keeps its header's signature.
    pub fn rpm_tag(self) -> Tag {
        if self == Self::Rsa { Tag::RPMSIGTAG_RSA } else { Tag::RPMSIGTAG_DSA }
    }
}

pub struct Signer {
    gpg: Gpg,
    fingerprint: String,
    algorithm: KeyAlgorithm,
}

impl Signer {
    /// `key` is a fingerprint, a key id or a part of a user id. It signs once, so that it cannot fail late.
    pub fn new(key: &str) -> Result<Self> {
        let program = process::require("gpg", "sign", "gpg")?;
        let gpg = Gpg { program, key: key.to_owned(), passphrase: passphrase()?, turn: Mutex::new(()) };
        let (algorithm, fingerprint) = gpg.ensure_one_key().and_then(|()| gpg.probe()).map_err(|error| {
            Diagnostic::new(codes::UNUSABLE_KEY, format!("gpg cannot sign with the key `{key}`"))
                .details(format!("{error:#}").lines())
                .help(format!(
                    "take a fingerprint from `gpg --list-secret-keys`; if the key has a passphrase, \
                     unlock it in gpg-agent or set {PASSPHRASE_FILE} to a file that holds it"
                ))
        })?;
        Ok(Self { gpg: Gpg { key: format!("{fingerprint}!"), ..gpg }, fingerprint, algorithm })
    }

    /// That of the key or subkey that signs, in upper-case hexadecimal.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    pub fn algorithm(&self) -> KeyAlgorithm {
        self.algorithm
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
    pub fn public_key(&self) -> Result<Vec<u8>> {
        let export = ["--armor", "--export-options", "export-minimal", "--export", &self.fingerprint];
        process::output(self.gpg.command().args(export))
    }

    /// Whether a binary signature names this key as its issuer. That says nothing of its validity.
    pub(super) fn is_issuer_of(&self, signature: &[u8]) -> bool {
        hex::encode_upper(signature).contains(&self.fingerprint)
    }
}

struct Gpg {
    program: PathBuf,
    key: String,
    passphrase: Option<String>,
    /// gpg-agent runs out of locked memory when it is asked for many RSA signatures at once.
    turn: Mutex<()>,
}

impl Gpg {
    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // The user's gpg.conf may ask for either, and rpm takes neither.
        command.args(["--batch", "--no-armor", "--no-textmode"]);
        command
    }

    /// gpg would take the first of several keys that match, and a release must not be signed by chance.
    fn ensure_one_key(&self) -> Result<()> {
        let listing = process::output(self.command().args(["--with-colons", "-K", "--", &self.key]))?;
        let listing = String::from_utf8_lossy(&listing);
        let keys = listing.lines().filter_map(|line| line.strip_prefix("sec:"));
        // The first field is the validity: `e` for expired, `r` for revoked.
        let ids: Vec<_> =
            keys.filter(|key| !key.starts_with(['e', 'r'])).filter_map(|key| key.split(':').nth(3)).collect();
        ensure!(!ids.is_empty(), "it has expired or been revoked");
        ensure!(ids.len() == 1, "it matches several secret keys: {}", ids.join(", "));
        Ok(())
    }

    /// Signs nothing in particular, and returns the algorithm and the fingerprint that gpg used.
    fn probe(&self) -> Result<(KeyAlgorithm, String)> {
        let output = self.sign(&["--detach-sign", "--armor", "--status-fd", "1"], b"rocpack key test")?;
        let output = String::from_utf8_lossy(&output);
        let status = output.lines().find_map(|line| line.strip_prefix("[GNUPG:] SIG_CREATED "));
        match *status.unwrap_or_default().split(' ').collect::<Vec<_>>() {
            [_, "1" | "3", _, _, _, fingerprint, ..] => Ok((KeyAlgorithm::Rsa, fingerprint.to_owned())),
            [_, _, _, _, _, fingerprint, ..] => Ok((KeyAlgorithm::Dsa, fingerprint.to_owned())),
            _ => bail!("it reported no signature"),
        }
    }

    fn sign(&self, options: &[&str], bytes: &[u8]) -> Result<Vec<u8>> {
        let mut input = tempfile::NamedTempFile::new()?;
        input.write_all(bytes)?;
        let mut command = self.command();
        command.args(["--local-user", &self.key, "--digest-algo", "SHA256", "--output", "-"]).args(options);
        if let Some(passphrase) = &self.passphrase {
            let (reader, mut writer) = std::io::pipe()?;
            writeln!(writer, "{passphrase}")?;
            command.args(["--pinentry-mode", "loopback", "--passphrase-fd", "0"]).stdin(reader);
        }
        let _turn = self.turn.lock();
        process::output(command.arg("--").arg(input.path()))
    }
}

/// The first line of the passphrase file, if one is named.
fn passphrase() -> Result<Option<String>> {
    let Some(path) = std::env::var_os(PASSPHRASE_FILE).filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let help = "set it to the path of a file whose first line is the passphrase";
    // The value is left out of the error, in case it is the passphrase itself.
    let text = std::fs::read_to_string(path)
        .with_context(|| format!("{PASSPHRASE_FILE} must name a readable UTF-8 file"))
        .advise(help)?;
    let line = text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    if line.len() > PASSPHRASE_BYTES {
        return Err(failed(format!("{PASSPHRASE_FILE} names a file that is no passphrase"), help).into());
    }
    Ok(Some(line.to_owned()))
}
