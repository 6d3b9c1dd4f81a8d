//! One worker's job: read a chunk once, digest it, and compress it for each stream of its pass.

use std::collections::HashMap;
use std::io;

use anyhow::{Context, Result};
use itertools::Itertools;
use rayon::prelude::*;
use rocpack_core::Fingerprint;

use super::archive::Dialect;
use super::chunk::{Chunk, Outline};
use super::codec::Checksum;
use super::compress::Pass;
use super::digests::Digests;
use super::in_order::Turn;
use super::layout::Block;
use super::runs::{Input, Run};
use super::store::Store;
use super::{codec, file_digests, runs};

/// What a block takes in memory for each stream: its headers, and its places in the lists of parts.
const MEMORY_PER_BLOCK: u64 = 2 << 10;

pub struct Task<'a> {
    pub pass: &'a Pass<'a>,
    pub blocks: Vec<Block>,
    pub is_first: bool,
    /// One checksum for each stream.
    pub checksums: Turn<Vec<Checksum>>,
}

pub struct Done {
    /// For each stream.
    pub runs: Vec<Vec<Run>>,
    /// By entry.
    pub digests: Vec<(usize, Digests)>,
    /// Of each block, with its entry.
    pub fingerprints: Vec<(usize, Fingerprint)>,
}

impl Task<'_> {
    pub fn size(&self) -> u64 {
        self.blocks.iter().map(Block::size).sum()
    }

    /// The most memory that one thread needs for this task, in bytes.
    pub fn memory(&self) -> u64 {
        let (streams, size) = (&self.pass.streams, self.size());
        let headers = (self.blocks.len() * streams.len()) as u64 * MEMORY_PER_BLOCK;
        let joined_copy = if streams.len() > 1 { size } else { 0 };
        let encoder = streams.iter().map(|stream| codec::memory(stream.compression, size)).max();
        size + headers + joined_copy + encoder.unwrap_or(0)
    }

    pub fn run(self, buffer: &mut Vec<u8>, store: &Store) -> Result<Done> {
        let Pass { contents, streams, .. } = self.pass;
        let outlines: Vec<_> = streams
            .iter()
            .map(|stream| Outline::new(&stream.dialect, contents, &self.blocks, self.is_first))
            .collect();
        // A DEB, an RPM or a wheel holds every file, so the chunk can be read straight into its archive.
        let in_place = streams.iter().position(|stream| !matches!(stream.dialect, Dialect::Relative { .. }));
        let bare = Outline::bare(&self.blocks);
        let outline = in_place.map_or(&bare, |stream| &outlines[stream]);
        let chunk = Chunk::read(&contents.entries, &self.blocks, outline, buffer)?;

        let divide = |n: usize| runs::divide(streams[n], &outlines[n], &chunk, in_place == Some(n));
        let inputs: Vec<_> = (0..streams.len()).map(divide).collect();
        self.checksums.take(|checksums| {
            for (checksum, inputs) in checksums.iter_mut().zip(&inputs) {
                inputs.iter().flat_map(Input::parts).for_each(|bytes| checksum.update(bytes));
            }
        });
        let (digests, runs) = rayon::join(
            || self.pass.digests.map_or(Ok(vec![]), |wanted| file_digests::of_chunk(&chunk, wanted, store)),
            || compress(&inputs, in_place, store),
        );
        Ok(Done {
            runs: runs.context("cannot store compressed data")?,
            digests: digests?,
            fingerprints: self.blocks.iter().map(|block| block.entry).zip(chunk.fingerprints).collect(),
        })
    }
}

/// Gives the runs of each stream. Equal inputs are compressed once, from the copy that is in place.
fn compress(streams: &[Vec<Input>], in_place: Option<usize>, store: &Store) -> io::Result<Vec<Vec<Run>>> {
    let keys: Vec<Vec<_>> = streams.iter().map(|inputs| inputs.iter().map(Input::key).collect()).collect();
    let all = in_place.into_iter().chain(0..streams.len()).flat_map(|n| keys[n].iter().zip(&streams[n]));
    let runs: HashMap<_, _> = Vec::from_iter(all.unique_by(|(key, _)| *key))
        .into_par_iter()
        .with_max_len(1)
        .map(|(key, input)| Ok((key, input.compress(*key, store)?)))
        .collect::<io::Result<_>>()?;
    Ok(keys.iter().map(|keys| keys.iter().flat_map(|key| runs[key].clone()).collect()).collect())
}
