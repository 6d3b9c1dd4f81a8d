//! Divides a chunk's part of an archive into runs, and compresses those that the store does not have.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::io;

use rocpack_core::Fingerprint;

use super::archive::Dialect;
use super::chunk::{Chunk, Outline, Part};
use super::codec;
use super::codec::RunInfo;
use super::layout::{BLOCK_SIZE, Layout};
use super::request::StreamKind;
use super::store::{Store, Stored};
use crate::model::{Codec, Compression};

/// Deflate looks back only 32 KiB, so a file of this size comes out hardly larger without its neighbours.
const GZIP_LARGE_FILE: u64 = 64 << 10;
/// A run as short as one file's headers is quicker to compress again than to look up.
const SHORTEST_STORED_RUN: usize = 2 << 10;

#[derive(Clone)]
pub struct Run {
    pub data: Stored,
    pub info: RunInfo,
}

impl Run {
    pub fn in_memory(compression: Compression, raw: &[u8]) -> io::Result<Self> {
        let (bytes, info) = codec::encode_to_vec(compression, raw)?;
        Ok(Self { data: Stored::Memory(bytes), info })
    }
}

/// The bytes that go into one run.
#[derive(Clone)]
pub struct Input<'a> {
    compression: Compression,
    parts: Vec<InputPart<'a>>,
    size: usize,
    /// All the parts, if they lie side by side in the chunk's buffer.
    in_place: Option<&'a [u8]>,
    /// The entry, if the run holds nothing but a part of its body.
    large_file: Option<usize>,
    /// Whether each part becomes a run of its own, as the members of a zip archive do.
    keeps_parts_apart: bool,
}

#[derive(Clone)]
struct InputPart<'a> {
    bytes: &'a [u8],
    fingerprint: Option<Fingerprint>,
}

impl Hash for InputPart<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.ok_or(self.bytes).hash(state);
    }
}

/// `is_in_place` says that the chunk was read with this outline.
pub fn divide<'a>(
    &StreamKind { compression, ref dialect }: &StreamKind,
    outline: &'a Outline,
    chunk: &Chunk<'a>,
    is_in_place: bool,
) -> Vec<Input<'a>> {
    let (large_size, longest_run) = match compression.codec() {
        Codec::Gzip => (GZIP_LARGE_FILE, BLOCK_SIZE as usize),
        Codec::Zstd | Codec::Xz => (Layout::of(compression).large_file, codec::LONGEST_RUN),
    };
    let (mut inputs, mut offset) = (Vec::<Input>::new(), 0);
    for part in &outline.parts {
        let (part, large_file) = match *part {
            Part::Header(ref range) => {
                (InputPart { bytes: &outline.headers[range.clone()], fingerprint: None }, None)
            }
            Part::Block(position) => (
                InputPart { bytes: chunk.block(position), fingerprint: Some(chunk.fingerprints[position]) },
                Some(chunk.blocks[position].entry)
                    .filter(|&entry| chunk.entries[entry].body_size() >= large_size),
            ),
        };
        let continues =
            |last: &Input| last.large_file == large_file && last.size + part.bytes.len() <= longest_run;
        if !inputs.last().is_some_and(continues) {
            let keeps_parts_apart = *dialect == Dialect::Zip && large_file.is_none();
            inputs.push(Input {
                compression,
                parts: vec![],
                size: 0,
                in_place: None,
                large_file,
                keeps_parts_apart,
            });
        }
        let input = inputs.last_mut().expect("there is one by now");
        input.size += part.bytes.len();
        offset += part.bytes.len();
        input.in_place = is_in_place.then(|| &chunk.buffer[offset - input.size..offset]);
        input.parts.push(part);
    }
    inputs
}

impl Input<'_> {
    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.parts.iter().map(|part| part.bytes)
    }

    /// Equal for all inputs that one run can serve.
    pub fn key(&self) -> Fingerprint {
        Fingerprint::of(&(self.compression, self.keeps_parts_apart, &self.parts))
    }

    pub fn compress(&self, key: Fingerprint, store: &Store) -> io::Result<Vec<Run>> {
        if self.keeps_parts_apart {
            return self.compress_each_part(key, store);
        }
        if self.size < SHORTEST_STORED_RUN {
            return Ok(vec![Run::in_memory(self.compression, &self.joined())?]);
        }
        let encode = || store.insert(key, |out| codec::encode(self.compression, &self.joined(), out));
        let data = store.get(key).map_or_else(encode, Ok)?;
        Ok(vec![Run { info: RunInfo::new(self.compression.codec(), self.parts(), data.size()), data }])
    }

    /// The runs are small, so they share one item of the store, in which each follows its size.
    fn compress_each_part(&self, key: Fingerprint, store: &Store) -> io::Result<Vec<Run>> {
        let encode = |out: &mut dyn io::Write| {
            self.parts().try_for_each(|part| {
                let mut bytes = Vec::new();
                codec::encode(self.compression, part, &mut bytes)?;
                out.write_all(&bytes.len().to_le_bytes())?;
                out.write_all(&bytes)
            })
        };
        let item = store.get(key).map_or_else(|| store.insert(key, encode), Ok)?;
        let (mut bytes, mut end) = (Vec::new(), 0);
        item.copy_to(&mut bytes)?;
        let next_run = |part| {
            let size =
                usize::from_le_bytes(*bytes[end..].first_chunk().expect("the item matches its checksum"));
            end += size_of::<usize>() + size;
            Run {
                data: item.part(end - size, size),
                info: RunInfo::new(self.compression.codec(), [part], size as u64),
            }
        };
        Ok(self.parts().map(next_run).collect())
    }

    fn joined(&self) -> Cow<'_, [u8]> {
        match (self.in_place, self.parts.as_slice()) {
            (Some(bytes), _) | (None, &[InputPart { bytes, .. }]) => bytes.into(),
            (None, _) => Vec::from_iter(self.parts()).concat().into(),
        }
    }
}
