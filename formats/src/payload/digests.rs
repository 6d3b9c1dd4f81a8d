//! The digests of files, and of whatever is written.

use std::io;
use std::io::{BufReader, Read, Write};
use std::path::Path;

use fast_md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256};

/// The block size of all three digests.
const BLOCK: usize = 64;

/// A file's digests: MD5 for a DEB, SHA-1 for SPDX, and SHA-256 for SPDX and an RPM. One that was not wanted is zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digests {
    pub md5: [u8; 16],
    pub sha1: [u8; 20],
    pub sha256: [u8; 32],
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Wanted {
    md5: bool,
    sha1: bool,
    sha256: bool,
}

impl Wanted {
    pub const ALL: Self = Self { md5: true, sha1: true, sha256: true };
    pub const ALL_BUT_MD5: Self = Self { md5: false, ..Self::ALL };
    pub const MD5: Self = Self { md5: true, sha1: false, sha256: false };
    pub const SHA256: Self = Self { md5: false, sha1: false, sha256: true };
}

impl Digests {
    pub fn of(bytes: &[u8]) -> Self {
        let mut digester = Digester::new(Wanted::ALL);
        digester.update(bytes);
        digester.finish()
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        [&self.md5[..], &self.sha1, &self.sha256].concat()
    }

    pub(super) fn from_bytes(bytes: &[u8; size_of::<Self>()]) -> Self {
        let (mut this, mut bytes) = (Self::default(), &bytes[..]);
        for digest in [&mut this.md5[..], &mut this.sha1, &mut this.sha256] {
            bytes.read_exact(digest).expect("the array is as long as the three");
        }
        this
    }
}

pub struct Digester {
    md5: Option<Md5>,
    sha1: Option<Sha1>,
    sha256: Option<Sha256>,
}

impl Digester {
    pub fn new(Wanted { md5, sha1, sha256 }: Wanted) -> Self {
        Self { md5: md5.then(Md5::new), sha1: sha1.then(Sha1::new), sha256: sha256.then(Sha256::new) }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        // Each step of a digest waits for the last. Fed block by block, the processor does the others in those waits.
        let step = if self.sha1.is_some() { BLOCK } else { bytes.len().max(1) };
        for block in bytes.chunks(step) {
            self.sha1.iter_mut().for_each(|sha1| sha1.update(block));
            self.sha256.iter_mut().for_each(|sha256| sha256.update(block));
            self.md5.iter_mut().for_each(|md5| md5.update(block));
        }
    }

    pub fn finish(self) -> Digests {
        Digests {
            md5: self.md5.map(Md5::finalize).unwrap_or_default(),
            sha1: self.sha1.map(|sha1| sha1.finalize().into()).unwrap_or_default(),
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
            let mut digester = Digester::new(Wanted::ALL);
            slices.iter().for_each(|slice| digester.update(slice));
            let Digests { md5, sha1, sha256 } = digester.finish();
            let mut file = tempfile::NamedTempFile::new()?;
            file.write_all(&slices.concat())?;
            for (tool, digest) in [("md5sum", &md5[..]), ("sha1sum", &sha1), ("sha256sum", &sha256)] {
                prop_assert!(Command::new(tool).arg(file.path()).output()?.stdout.starts_with(hex::encode(digest).as_bytes()));
            }
        }
    }
}
