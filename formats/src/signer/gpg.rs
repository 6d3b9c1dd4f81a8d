//! Runs the user's own gpg.
//!
//! The secret key never leaves gpg-agent. Where no agent holds the passphrase, it comes from a file, and
//! reaches gpg through a pipe: never through an argument or the environment, which other programs can read.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use rocpack_core::error::{Advise, failed};
use rocpack_core::process;
use tempfile::NamedTempFile;

pub const PASSPHRASE_FILE: &str = "ROCPACK_PASSPHRASE_FILE";
/// Far below what a pipe holds, so that writing a passphrase never waits for gpg.
const PASSPHRASE_BYTES: usize = 1024;

pub struct Gpg {
    program: PathBuf,
    pub key: String,
    /// The name of the digest that is signed.
    pub digest: &'static str,
    passphrase: Option<String>,
    /// gpg-agent runs out of locked memory when it is asked for many RSA signatures at once.
    turn: Mutex<()>,
}

impl Gpg {
    pub fn new(key: &str) -> Result<Self> {
        let program = process::require("gpg", "sign", "gpg")?;
        // Every kind of key takes this digest.
        let digest = "SHA512";
        Ok(Self { program, key: key.to_owned(), digest, passphrase: passphrase()?, turn: Mutex::new(()) })
    }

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

    /// Makes a trial signature, and returns the fingerprint of the key or subkey that gpg chose.
    pub fn probe(&self) -> Result<String> {
        self.ensure_one_key()?;
        let output = self.sign(&["--detach-sign", "--armor", "--status-fd", "1"], b"rocpack key test")?;
        let output = String::from_utf8_lossy(&output);
        let status = output.lines().find_map(|line| line.strip_prefix("[GNUPG:] SIG_CREATED "));
        Ok(status.and_then(|status| status.split(' ').nth(5)).context("it reported no signature")?.to_owned())
    }

    /// The whole public key as text, without other people's certifications.
    pub fn export(&self, fingerprint: &str) -> Result<String> {
        let export = ["--armor", "--export-options", "export-minimal", "--export", fingerprint];
        Ok(String::from_utf8(process::output(self.command().args(export))?)?)
    }

    /// A public key and its signatures, in gpg's format for programs.
    pub fn show(&self, public_key: &[u8]) -> Result<String> {
        let (file, options) = (file_of(public_key)?, ["--with-colons", "--with-sig-list", "--show-keys"]);
        let listing =
            process::output(Command::new(&self.program).arg("--batch").args(options).arg(file.path()))?;
        Ok(String::from_utf8_lossy(&listing).into_owned())
    }

    /// The fingerprint of the key that made a good `signature` of `bytes`.
    pub fn verify(&self, bytes: &[u8], signature: &[u8]) -> Result<String> {
        let files = [file_of(signature)?, file_of(bytes)?];
        let options = ["--no-auto-key-retrieve", "--status-fd", "1", "--verify"];
        let output =
            process::output(self.command().args(options).args(files.iter().map(NamedTempFile::path)))?;
        let output = String::from_utf8_lossy(&output);
        let status = output.lines().find_map(|line| line.strip_prefix("[GNUPG:] VALIDSIG "));
        Ok(status
            .and_then(|status| status.split(' ').next())
            .context("the signature is not valid")?
            .to_owned())
    }

    pub fn sign(&self, options: &[&str], bytes: &[u8]) -> Result<Vec<u8>> {
        let input = file_of(bytes)?;
        let mut command = self.command();
        command
            .args(["--local-user", &self.key, "--digest-algo", self.digest, "--output", "-"])
            .args(options);
        if let Some(passphrase) = &self.passphrase {
            let (reader, mut writer) = std::io::pipe()?;
            writeln!(writer, "{passphrase}")?;
            command.args(["--pinentry-mode", "loopback", "--passphrase-fd", "0"]).stdin(reader);
        }
        let _turn = self.turn.lock();
        process::output(command.arg("--").arg(input.path()))
    }
}

fn file_of(bytes: &[u8]) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    file.write_all(bytes)?;
    Ok(file)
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
        return Err(failed(
            format!("{PASSPHRASE_FILE} names a file whose first line is too long for a passphrase"),
            help,
        )
        .into());
    }
    Ok(Some(line.to_owned()))
}
