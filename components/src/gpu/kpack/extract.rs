//! Compresses the code objects of a bundle, each into a zstd frame of its own. None is held uncompressed.

use std::io::{self, BufReader, Read};

use zstd::zstd_safe::{CCtx, CParameter};

use crate::gpu::Unreadable;
use crate::gpu::bundle::{Bundle, BundleEntry};
use crate::gpu::window::Window;

/// TheRock's level.
const LEVEL: i32 = 3;
const BUFFER_BYTES: usize = 256 << 10;

/// One frame for each of `entries`, which are sorted by offset. `section` is what the bundle was read from.
pub(super) fn frames(
    context: &mut CCtx<'static>,
    section: &Window,
    bundle: &Bundle,
    entries: &[&BundleEntry],
) -> Result<Vec<Vec<u8>>, Unreadable> {
    let window = section.after(bundle.offset)?;
    let Some(compression) = bundle.compression else {
        return entries
            .iter()
            .map(|entry| compress(context, window.after(entry.offset)?, entry.size))
            .collect();
    };
    let mut plain = Hashing { source: compression.inflate(&window)?, md5: fast_md5::Md5::new(), position: 0 };
    let mut frames = Vec::new();
    for entry in entries {
        plain.skip_to(entry.offset)?;
        frames.push(compress(context, &mut plain, entry.size)?);
    }
    // The compressed stream has no checksum of its own.
    plain.skip_to(compression.inflated_size)?;
    if !plain.md5.finalize().starts_with(&compression.hash.to_le_bytes()) {
        return Err(Unreadable::Damaged("a compressed bundle does not match its hash"));
    }
    Ok(frames)
}

fn compress(context: &mut CCtx<'static>, code: impl Read, size: u64) -> Result<Vec<u8>, Unreadable> {
    let mut encoder = zstd::Encoder::with_context(Vec::new(), context);
    encoder.set_parameter(CParameter::CompressionLevel(LEVEL))?;
    encoder.set_pledged_src_size(Some(size))?;
    encoder.include_checksum(true)?;
    if io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, code.take(size)), &mut encoder)? < size {
        return Err(Unreadable::Truncated);
    }
    Ok(encoder.finish()?)
}

struct Hashing<R> {
    source: R,
    md5: fast_md5::Md5,
    position: u64,
}

impl<R: Read> Hashing<R> {
    fn skip_to(&mut self, offset: u64) -> Result<(), Unreadable> {
        let gap = offset
            .checked_sub(self.position)
            .ok_or(Unreadable::Damaged("two entries of a bundle overlap"))?;
        if io::copy(&mut self.take(gap), &mut io::sink())? < gap {
            Err(Unreadable::Truncated)
        } else {
            Ok(())
        }
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.md5.update(&buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}
