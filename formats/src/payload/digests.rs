//! The digests of files, and of whatever is written.

use std::io;
use std::io::{BufReader, Write};
use std::path::Path;

use fast_md5::Md5;
use sha2::{Digest, Sha256};

/// The block size of both digests.
const BLOCK: usize = 64;

/// A file's digests: MD5 for a DEB, SHA-256 for an RPM. One that was not wanted is zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digests {
    pub md5: [u8; 16],
    pub sha256: [u8; 32],
}

#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Wanted {
    pub md5: bool,
    pub sha256: bool,
}

impl Digests {
    pub fn of(bytes: &[u8]) -> Self {
        Wanted { md5: true, sha256: true }.digest(bytes)
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        [&self.md5[..], &self.sha256].concat()
    }

    pub(super) fn from_bytes(bytes: &[u8; size_of::<Self>()]) -> Self {
        let mut this = Self::default();
        let (md5, sha256) = bytes.split_at(this.md5.len());
        this.md5.copy_from_slice(md5);
        this.sha256.copy_from_slice(sha256);
        this
    }
}

impl Wanted {
    pub(super) fn is_none(self) -> bool {
        !self.md5 && !self.sha256
    }

    pub fn digest(self, bytes: &[u8]) -> Digests {
        let mut digester = Digester::new(self);
        digester.update(bytes);
        digester.finish()
    }
}

pub struct Digester {
    md5: Option<Md5>,
    sha256: Option<Sha256>,
}

impl Digester {
    pub fn new(wanted: Wanted) -> Self {
        Self { md5: wanted.md5.then(Md5::new), sha256: wanted.sha256.then(Sha256::new) }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        match (&mut self.md5, &mut self.sha256) {
            // Each step of MD5 waits for the last. Fed block by block, the processor does SHA-256 in those waits.
            (Some(md5), Some(sha256)) => bytes.chunks(BLOCK).for_each(|block| {
                sha256.update(block);
                md5.update(block);
            }),
            (Some(md5), None) => md5.update(bytes),
            (None, Some(sha256)) => sha256.update(bytes),
            (None, None) => {}
        }
    }

    pub fn finish(self) -> Digests {
        Digests {
            md5: self.md5.map(Md5::finalize).unwrap_or_default(),
            sha256: self.sha256.map(|sha256| sha256.finalize().into()).unwrap_or_default(),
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

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100, failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn coreutils_agree_however_a_file_is_sliced(
            slices in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..300), 0..4),
        ) {
            let mut digester = Digester::new(Wanted { md5: true, sha256: true });
            slices.iter().for_each(|slice| digester.update(slice));
            let Digests { md5, sha256 } = digester.finish();
            let mut file = tempfile::NamedTempFile::new()?;
            file.write_all(&slices.concat())?;
            for (tool, digest) in [("md5sum", hex::encode(md5)), ("sha256sum", hex::encode(sha256))] {
                prop_assert!(Command::new(tool).arg(file.path()).output()?.stdout.starts_with(digest.as_bytes()));
            }
        }
    }
}
