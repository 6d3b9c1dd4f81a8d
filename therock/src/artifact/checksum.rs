//! `<archive>.sha256sum`. TheRock writes the bare digest, and reads that or the form of `sha256sum`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::payload::sha256_of;
use rocpack_core::{Diagnostic, Place, codes, text_file};

pub fn path_for(archive: &Path) -> PathBuf {
    archive.with_added_extension("sha256sum")
}

/// Runs `read`, and meanwhile holds `archive` against its hash file, if it has one.
pub fn while_checking(archive: &Path, read: impl FnOnce() -> Result<()>) -> Result<()> {
    let hash_file = path_for(archive);
    if !hash_file.exists() {
        return read();
    }
    let text = text_file::read(&hash_file)?;
    let expected = text.split_whitespace().next().unwrap_or_default();
    let (outcome, found) = std::thread::scope(|scope| {
        let hashing = scope.spawn(|| sha256_of(archive));
        (read(), hashing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let found = found?;
    // A damaged file explains whatever else went wrong, so it is reported first.
    if !found.eq_ignore_ascii_case(expected) {
        let cause = format!("its SHA-256 is {found}, but {} says {expected:?}", hash_file.display());
        let mismatch = Diagnostic::new(codes::WRONG_HASH, cause).at(Place::file(archive.display()));
        return Err(mismatch.help("fetch both files again").into());
    }
    outcome
}
