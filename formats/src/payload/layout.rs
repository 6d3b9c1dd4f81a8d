//! Divides a package's entries into chunks of work, in the order that its archives hold them.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Codec, Compression, Entry, EntryKind};

const MIB: u64 = 1 << 20;
/// Files are read and fingerprinted in blocks of this size, whatever the layout.
pub const BLOCK_SIZE: u64 = 2 * MIB;
/// Roughly what an entry adds to an archive beside its body.
const ENTRY_OVERHEAD: u64 = 1024;

/// Part of an entry's body. An entry that has no body has one empty block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub entry: usize,
    pub bytes: Range<u64>,
}

impl Block {
    pub fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

pub fn blocks_of(entries: &[Entry], entry: usize) -> impl Iterator<Item = Block> + use<> {
    let size = entries[entry].body_size();
    let block = move |start| Block { entry, bytes: start..size.min(start + BLOCK_SIZE) };
    (0..size.max(1)).step_by(BLOCK_SIZE as usize).map(block)
}

/// A chunk is a batch of whole files, or a slice of one large file. Larger chunks compress better, while smaller
/// ones keep more cores busy, and leave less to do again after a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// A file of this size is compressed without its neighbours, and so only once for tar and cpio.
    pub large_file: u64,
    largest_slice: u64,
    smallest_batch: u64,
    largest_batch: u64,
}

impl Layout {
    const FAST: Self = Self::in_mib(4, 64, 12..32);
    const XZ: Self = Self::in_mib(12, 32, 24..32);
    /// Nearly the window of 128 MiB, which is the most that dpkg and rpm accept.
    pub const LONG_RANGE: Self = Self::in_mib(64, 120, 108..120);

    const fn in_mib(large_file: u64, largest_slice: u64, batch: Range<u64>) -> Self {
        Self {
            large_file: large_file * MIB,
            largest_slice: largest_slice * MIB,
            smallest_batch: batch.start * MIB,
            largest_batch: batch.end * MIB,
        }
    }

    pub fn of(compression: Compression) -> Self {
        match (compression.codec(), compression.level()) {
            (Codec::Gzip, _) | (Codec::Zstd, 1) => Self::FAST,
            (Codec::Zstd, _) => Self::LONG_RANGE,
            (Codec::Xz, _) => Self::XZ,
        }
    }

    /// Whether the file takes more than one chunk.
    pub fn is_sliced(self, entry: &Entry) -> bool {
        entry.body_size() > self.largest_slice
    }

    /// Folders come first, since a file's hard links follow it wherever they lie. Programs and libraries stay
    /// together, as they resemble each other. Symbolic links come last, so that a library's link appears only once
    /// the library has. The first chunk is always a batch, even if an empty one.
    pub fn chunks(self, entries: &[Entry]) -> Vec<Vec<Block>> {
        let [mut folders, mut data, mut code, mut large, mut links] = [const { Vec::new() }; 5];
        for (index, entry) in entries.iter().enumerate() {
            match entry.kind {
                EntryKind::Directory { .. } => folders.push(index),
                EntryKind::Symlink { .. } => links.push(index),
                _ if entry.body_size() >= self.large_file => large.push(index),
                _ if entry.mode & 0o111 != 0 || entry.path.file_name().contains(".so") => code.push(index),
                _ => data.push(index),
            }
        }
        let mut chunks = self.batches(entries, [folders, data, code].concat());
        chunks.extend(large.into_iter().flat_map(|entry| self.slices(blocks_of(entries, entry).collect())));
        if !links.is_empty() {
            chunks.extend(self.batches(entries, links));
        }
        chunks
    }

    fn batches(self, entries: &[Entry], indexes: Vec<usize>) -> Vec<Vec<Block>> {
        let (mut batches, mut batch, mut filled) = (vec![], vec![], 0);
        for index in indexes {
            let size = entries[index].body_size() + ENTRY_OVERHEAD;
            // The path decides where a batch ends, so that one more file does not shift all later batches.
            let spacing = (self.largest_batch - self.smallest_batch) / 4;
            let is_boundary = xxh3_64(entries[index].path.as_str().as_bytes()) % spacing < size;
            if filled + size > self.largest_batch || (filled >= self.smallest_batch && is_boundary) {
                batches.push(std::mem::take(&mut batch));
                filled = 0;
            }
            batch.extend(blocks_of(entries, index));
            filled += size;
        }
        batches.push(batch);
        batches
    }

    /// Equal slices, since a short last one would compress badly.
    fn slices(self, blocks: Vec<Block>) -> Vec<Vec<Block>> {
        let slices = blocks.len().div_ceil((self.largest_slice / BLOCK_SIZE) as usize);
        blocks.chunks(blocks.len().div_ceil(slices)).map(<[_]>::to_vec).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::Body;

    fn file(name: String, size: u64) -> Entry {
        let kind = EntryKind::plain_file(Body { size, ..Body::generated("") }, vec![]);
        Entry { path: name.parse().unwrap(), mode: 0o644, kind }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 50, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_block_is_in_one_chunk_of_bounded_size(
            layout in prop::sample::select(vec![Layout::FAST, Layout::XZ, Layout::LONG_RANGE]),
            sizes in prop::collection::vec(prop_oneof![0..3u64, 0..5 * MIB, 0..300 * MIB], 0..40),
        ) {
            let entries: Vec<_> = sizes.iter().enumerate().map(|(n, &size)| file(format!("f{n}"), size)).collect();
            let chunks = layout.chunks(&entries);
            for chunk in &chunks {
                prop_assert!(chunk.iter().map(Block::size).sum::<u64>() <= layout.largest_slice);
            }
            let mut blocks = chunks.concat();
            blocks.sort_by_key(|block| block.entry);
            prop_assert!(blocks.into_iter().eq((0..entries.len()).flat_map(|entry| blocks_of(&entries, entry))));
        }
    }

    #[test]
    fn one_more_file_leaves_most_batches_alone() {
        let entries: Vec<_> = (0..5000).map(|n| file(format!("f{n}"), 100_000)).collect();
        let first_paths = |entries: &[Entry]| -> Vec<_> {
            Layout::FAST.chunks(entries).iter().map(|chunk| entries[chunk[0].entry].path.clone()).collect()
        };
        let (before, after) = (first_paths(&entries[1..]), first_paths(&entries));
        assert!(before.len() > 20);
        assert!(after.iter().filter(|path| !before.contains(path)).count() <= 3);
    }
}
