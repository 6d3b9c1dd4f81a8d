//! Compresses runs apart, and joins them into what any decoder takes for one ordinary stream:
//! one gzip member, one zstd frame or one xz block. dpkg reads no further than the first of the last two.

mod gzip;
mod xz;
mod zstd;

use std::io;

use xxhash_rust::xxh64::Xxh64;

use crate::model::{Codec, Compression};

pub struct Run {
    pub bytes: Vec<u8>,
    pub tally: Tally,
}

/// What a stream's trailer must know of its runs.
#[derive(Clone, Default)]
pub struct Tally {
    pub raw_size: u64,
    pub size: u64,
    /// Left at zero by zstd, which has no use for it.
    crc: crc32fast::Hasher,
}

impl Tally {
    pub fn add(&mut self, next: &Self) {
        self.raw_size += next.raw_size;
        self.size += next.size;
        self.crc.combine(&next.crc);
    }
}

/// zstd's checksum. Unlike a CRC it cannot be put together from parts, so it must see the bytes in order.
#[derive(Clone)]
pub struct Checksum(Option<Xxh64>);

impl Checksum {
    pub fn new(codec: Codec) -> Self {
        Self((codec == Codec::Zstd).then(|| Xxh64::new(0)))
    }

    pub fn update(&mut self, raw: &[u8]) {
        if let Some(hasher) = &mut self.0 {
            hasher.update(raw);
        }
    }
}

/// The most that one run should hold. Past it a run compresses no better, and only keeps other cores waiting.
pub fn run_size(codec: Codec) -> usize {
    match codec {
        Codec::Gzip => gzip::RUN_SIZE,
        Codec::Zstd => zstd::RUN_SIZE,
        Codec::Xz => xz::RUN_SIZE,
    }
}

/// From this size on, a body that is compressed without its neighbours comes out hardly larger.
pub fn smallest_shared_body(codec: Codec) -> usize {
    match codec {
        // Deflate looks back only 32 KiB.
        Codec::Gzip => 32 << 10,
        Codec::Zstd | Codec::Xz => 4 << 20,
    }
}

pub fn encode(compression: Compression, raw: &[u8]) -> io::Result<Run> {
    let mut crc = crc32fast::Hasher::new();
    if compression.codec() != Codec::Zstd {
        crc.update(raw);
    }
    let bytes = match compression.codec() {
        Codec::Gzip => gzip::encode(compression.level(), raw)?,
        Codec::Zstd => zstd::encode(compression.level(), raw)?,
        Codec::Xz => xz::encode(compression.level(), raw)?,
    };
    Ok(Run { tally: Tally { raw_size: raw.len() as u64, size: bytes.len() as u64, crc }, bytes })
}

pub fn header(codec: Codec) -> Vec<u8> {
    match codec {
        Codec::Gzip => gzip::HEADER.to_vec(),
        Codec::Zstd => zstd::HEADER.to_vec(),
        Codec::Xz => xz::header(),
    }
}

pub fn trailer(codec: Codec, runs: &Tally, checksum: &Checksum) -> Vec<u8> {
    let crc = runs.crc.clone().finalize();
    match codec {
        Codec::Gzip => gzip::trailer(crc, runs.raw_size),
        Codec::Zstd => zstd::trailer(checksum.0.as_ref().map_or(0, Xxh64::digest)),
        Codec::Xz => xz::trailer(crc, runs.raw_size, runs.size),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, Write};
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    /// Short periods tempt zstd to use the repeat offsets that a frame starts with: 1, 4 and 8.
    fn stretch() -> impl Strategy<Value = Vec<u8>> {
        let periodic = |periods, repeats| {
            (prop::collection::vec(any::<u8>(), periods), repeats).prop_map(|(period, n)| period.repeat(n))
        };
        prop_oneof![periodic(1..=9, 1..200usize), periodic(0..=600, 1..4), periodic(1..=40, 1..9000)]
    }

    fn run() -> impl Strategy<Value = Vec<u8>> {
        prop::collection::vec(stretch(), 0..4).prop_map(|stretches| stretches.concat())
    }

    fn compression() -> impl Strategy<Value = Compression> {
        let all =
            ["zstd:1", "zstd:2", "zstd:3", "zstd:7", "zstd:16", "gzip:1", "gzip:6", "gzip:9", "xz:0", "xz:2"];
        prop::sample::select(all.to_vec()).prop_map(|text| text.parse().unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 200, failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn the_stock_decoders_read_joined_runs(
            compression in compression(),
            raws in prop::collection::vec(run(), 0..5),
        ) {
            let codec = compression.codec();
            let (mut tally, mut checksum) = (Tally::default(), Checksum::new(codec));
            let mut file = tempfile::tempfile()?;
            file.write_all(&header(codec))?;
            for raw in &raws {
                let run = encode(compression, raw)?;
                file.write_all(&run.bytes)?;
                tally.add(&run.tally);
                checksum.update(raw);
            }
            file.write_all(&trailer(codec, &tally, &checksum))?;
            file.rewind()?;

            let decoded = Command::new(codec.name()).arg("-dc").stdin(file).output()?;
            prop_assert!(decoded.status.success(), "{}", String::from_utf8_lossy(&decoded.stderr));
            prop_assert!(decoded.stdout == raws.concat());
        }
    }
}
