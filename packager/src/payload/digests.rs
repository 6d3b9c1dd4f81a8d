//! The digests of files, and of whatever is written.

use std::io::{self, BufReader, Write};
use std::path::Path;

use md5::Md5;
use sha2::{Digest, Sha256};

use super::relay::{Leg, Relay};

/// A file's digests: MD5 for a DEB, SHA-256 for an RPM. One that was not wanted is zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digests {
    pub md5: [u8; 16],
    pub sha256: [u8; 32],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted {
    pub md5: bool,
    pub sha256: bool,
}

impl Digests {
    pub fn of(bytes: &[u8]) -> Self {
        Wanted { md5: true, sha256: true }.digest(bytes)
    }
}

impl Wanted {
    pub fn digest(self, bytes: &[u8]) -> Digests {
        Digests {
            md5: if self.md5 { Md5::digest(bytes).into() } else { [0; 16] },
            sha256: if self.sha256 { Sha256::digest(bytes).into() } else { [0; 32] },
        }
    }
}

/// The digests of a file that is read in slices. Each has its own relay, so that they run side by side.
pub struct SlicedDigests(Option<Relay<Md5>>, Option<Relay<Sha256>>);

pub struct SliceTurn(Option<Leg<Md5>>, Option<Leg<Sha256>>);

impl SlicedDigests {
    pub fn new(wanted: Wanted) -> Self {
        Self(wanted.md5.then(|| Relay::new(Md5::new())), wanted.sha256.then(|| Relay::new(Sha256::new())))
    }

    pub fn add_slice(&mut self) -> SliceTurn {
        SliceTurn(self.0.as_mut().map(Relay::add_leg), self.1.as_mut().map(Relay::add_leg))
    }

    pub fn finish(self) -> Digests {
        Digests {
            md5: self.0.map(|relay| relay.finish().finalize().into()).unwrap_or_default(),
            sha256: self.1.map(|relay| relay.finish().finalize().into()).unwrap_or_default(),
        }
    }
}

impl SliceTurn {
    pub fn take(self, slice: &[u8]) {
        if let Some(leg) = self.1 {
            leg.run(|sha256| sha256.update(slice));
        }
        if let Some(leg) = self.0 {
            leg.run(|md5| md5.update(slice));
        }
    }
}

/// A writer that keeps the SHA-256 of what passes through it.
pub struct Hashing<W> {
    inner: W,
    hasher: Sha256,
}

impl<W> Hashing<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, hasher: Sha256::new() }
    }

    /// The writer, and the digest in hexadecimal.
    pub fn finish(self) -> (W, String) {
        (self.inner, hex::encode(self.hasher.finalize()))
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub fn sha256_of(path: &Path) -> io::Result<String> {
    let mut sink = Hashing::new(io::sink());
    io::copy(&mut BufReader::with_capacity(256 << 10, fs_err::File::open(path)?), &mut sink)?;
    Ok(sink.finish().1)
}
