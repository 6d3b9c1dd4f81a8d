//! The digests of packaged files. They cost ten times as much as a fingerprint, so the store keeps them too.

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::Fingerprint;

use super::chunk::{Chunk, read_block};
use super::digests::{Digester, Digests, Wanted};
use super::layout::blocks_of;
use super::store::Store;
use crate::model::Entry;

/// The digests of the files that begin in this chunk, by entry. Those of a file that goes on in later chunks
/// are left to [`of_sliced_file`] if the store may have them.
pub fn of_chunk(chunk: &Chunk, wanted: Wanted, store: &Store) -> Result<Vec<(usize, Digests)>> {
    let (Some(first), Some(last)) = (chunk.blocks.first(), chunk.blocks.last()) else { return Ok(vec![]) };
    if first.bytes.start > 0 {
        return Ok(vec![]);
    }
    let size = chunk.entries[last.entry].body_size();
    if last.bytes.end < size {
        // A file's fingerprint is known only after its last slice. To begin then would leave the other cores idle.
        let seen = Fingerprint::of(&("first slice", wanted, size, &chunk.fingerprints));
        if store.get(seen).is_some() {
            return Ok(vec![]);
        }
        store.insert(seen, |_| Ok(()))?;
        return Ok(vec![(first.entry, read(chunk.entries, first.entry, wanted)?)]);
    }

    let positions = Vec::from_iter(0..chunk.blocks.len());
    let files = positions.chunk_by(|&a, &b| chunk.blocks[a].entry == chunk.blocks[b].entry).collect_vec();
    let digest = |file: &&[usize]| {
        let mut digester = Digester::new(wanted);
        file.iter().for_each(|&position| digester.update(chunk.block(position)));
        digester.finish()
    };
    let key = Fingerprint::of(&("files", wanted, &files, &chunk.fingerprints));
    let digests = remembered(store, key, || Ok(files.iter().map(digest).collect()))?;
    Ok(files.iter().map(|file| chunk.blocks[file[0]].entry).zip(digests).collect())
}

/// `blocks` are the file's fingerprints, and `known` is what [`of_chunk`] gave for it.
pub fn of_sliced_file(
    (entries, entry): (&[Entry], usize),
    blocks: &[Fingerprint],
    known: Option<Digests>,
    wanted: Wanted,
    store: &Store,
) -> Result<Digests> {
    let digest = || Ok(vec![known.map_or_else(|| read(entries, entry, wanted), Ok)?]);
    Ok(remembered(store, Fingerprint::of(&("sliced file", wanted, blocks)), digest)?[0])
}

/// Reads a file by itself.
pub fn read(entries: &[Entry], entry: usize, wanted: Wanted) -> Result<Digests> {
    let (mut digester, mut buffer) = (Digester::new(wanted), Vec::new());
    for block in blocks_of(entries, entry) {
        buffer.resize(block.size() as usize, 0);
        read_block(entries, &block, &mut buffer)?;
        digester.update(&buffer);
    }
    Ok(digester.finish())
}

fn remembered(
    store: &Store,
    key: Fingerprint,
    digest: impl FnOnce() -> Result<Vec<Digests>>,
) -> Result<Vec<Digests>> {
    let stored = match store.get(key) {
        Some(stored) => stored,
        None => {
            let bytes = digest()?.into_iter().flat_map(Digests::to_bytes).collect_vec();
            store.insert(key, |out| out.write_all(&bytes))?
        }
    };
    let mut bytes = Vec::new();
    stored.copy_to(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(Digests::from_bytes).collect())
}
