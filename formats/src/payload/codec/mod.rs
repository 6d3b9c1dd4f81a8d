//! Compresses runs apart, and joins them into what any decoder takes for one ordinary stream:
//! one gzip member, one zstd frame or one xz stream. dpkg reads no further than the first of the last two.

pub mod gzip;
mod x86;
mod xz;
mod zstd;

use std::io;
use std::io::Write;

use xxhash_rust::xxh64::Xxh64;

use crate::model::{Codec, Compression};

pub const LONGEST_RUN: usize = 1 << zstd::WINDOW_LOG;

/// What a stream must know of a run, beside its bytes.
#[derive(Clone, Copy)]
pub struct RunInfo {
    pub raw_size: u64,
    size: u64,
    /// Left at zero for zstd, which has no use for it.
    crc: u32,
}

impl RunInfo {
    /// For the parts `raw`, which have compressed to `size` bytes.
    pub fn new<'a>(codec: Codec, raw: impl IntoIterator<Item = &'a [u8]>, size: u64) -> Self {
        let (mut raw_size, mut crc) = (0, crc32fast::Hasher::new());
        for bytes in raw {
            raw_size += bytes.len() as u64;
            if codec != Codec::Zstd {
                crc.update(bytes);
            }
        }
        Self { raw_size, size, crc: crc.finalize() }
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

pub fn encode(compression: Compression, raw: &[u8], out: &mut dyn Write) -> io::Result<()> {
    match compression.codec() {
        Codec::Gzip => gzip::encode(compression.level(), raw, out),
        Codec::Zstd => zstd::encode(compression.level(), raw, out),
        Codec::Xz => xz::encode(compression, raw, out),
    }
}

pub fn encode_to_vec(compression: Compression, raw: &[u8]) -> io::Result<(Vec<u8>, RunInfo)> {
    let mut bytes = Vec::new();
    encode(compression, raw, &mut bytes)?;
    let info = RunInfo::new(compression.codec(), [raw], bytes.len() as u64);
    Ok((bytes, info))
}

/// The most memory that [`encode`] takes for a run of this size, in bytes.
pub fn memory(compression: Compression, raw_size: u64) -> u64 {
    const BUFFERS: u64 = 4 << 20;
    BUFFERS
        + match compression.codec() {
            Codec::Gzip => 0,
            Codec::Zstd => zstd::memory(compression.level(), raw_size),
            Codec::Xz => xz::memory(compression, raw_size),
        }
}

/// Begins a stream in which no run holds more than `longest_run` bytes.
pub fn header(codec: Codec, longest_run: u64) -> Vec<u8> {
    match codec {
        Codec::Gzip => gzip::HEADER.to_vec(),
        Codec::Zstd => zstd::header(longest_run).to_vec(),
        Codec::Xz => xz::header(),
    }
}

/// The bytes that a stream has between its runs, and after the last.
pub struct Framing {
    codec: Codec,
    runs: Vec<RunInfo>,
}

impl Framing {
    pub fn new(codec: Codec) -> Self {
        Self { codec, runs: vec![] }
    }

    pub fn after_run(&mut self, run: &RunInfo) -> Vec<u8> {
        self.runs.push(*run);
        if self.codec == Codec::Xz { xz::block_end(run) } else { vec![] }
    }

    pub fn trailer(&self, checksum: &Checksum) -> Vec<u8> {
        match self.codec {
            Codec::Gzip => gzip::trailer(&self.runs),
            Codec::Zstd => zstd::trailer(checksum.0.as_ref().map_or(0, Xxh64::digest)),
            Codec::Xz => xz::trailer(&self.runs),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Seek;
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    /// Short periods tempt zstd to use the repeat offsets that a frame starts with: 1, 4 and 8.
    fn stretch() -> impl Strategy<Value = Vec<u8>> {
        let periodic = |periods, repeats| {
            (prop::collection::vec(any::<u8>(), periods), repeats).prop_map(|(period, n)| period.repeat(n))
        };
        let calls = (1..3000usize).prop_map(x86::tests::calls_of_one_function);
        prop_oneof![calls, periodic(1..=9, 1..200usize), periodic(0..=600, 1..4), periodic(1..=40, 1..9000)]
    }

    fn run() -> impl Strategy<Value = Vec<u8>> {
        prop::collection::vec(stretch(), 0..4).prop_map(|stretches| stretches.concat())
    }

    fn compression() -> impl Strategy<Value = Compression> {
        let all = [
            "zstd:1", "zstd:2", "zstd:3", "zstd:7", "zstd:16", "gzip:1", "gzip:6", "gzip:9", "xz:0", "xz:2",
            "small",
        ];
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
            let (mut framing, mut checksum) = (Framing::new(codec), Checksum::new(codec));
            let mut file = tempfile::tempfile()?;
            file.write_all(&header(codec, raws.iter().map(Vec::len).max().unwrap_or(0) as u64))?;
            for raw in &raws {
                let (bytes, info) = encode_to_vec(compression, raw)?;
                file.write_all(&[bytes, framing.after_run(&info)].concat())?;
                checksum.update(raw);
            }
            file.write_all(&framing.trailer(&checksum))?;
            file.rewind()?;

            let decoded = Command::new(codec.name()).arg("-dc").stdin(file).output()?;
            prop_assert!(decoded.status.success(), "{}", String::from_utf8_lossy(&decoded.stderr));
            prop_assert!(decoded.stdout == raws.concat());
        }
    }
}
