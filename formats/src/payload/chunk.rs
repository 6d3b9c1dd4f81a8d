//! A chunk in memory: its blocks, and the headers that each archive puts between them.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;
use rocpack_core::{Fingerprint, interrupt};

use super::archive::Dialect;
use super::layout::{Block, blocks_of};
use super::{archive, body};
use crate::model::{Contents, Entry};

/// What a chunk adds to one archive.
#[derive(Default)]
pub struct Outline {
    pub headers: Vec<u8>,
    pub parts: Vec<Part>,
}

pub enum Part {
    /// A range of the headers.
    Header(Range<usize>),
    /// A position among the chunk's blocks.
    Block(usize),
}

impl Outline {
    pub fn new(dialect: &Dialect, contents: &Contents, blocks: &[Block], is_first: bool) -> Self {
        let mut this = Self::default();
        if is_first {
            this.add_header(|out| dialect.begin(contents.mtime, out));
        }
        for (position, block) in blocks.iter().enumerate() {
            let member = archive::member(&contents.entries, block.entry, 0, contents.mtime);
            if !dialect.holds(member.entry) {
                continue;
            }
            if block.bytes.start == 0 {
                this.add_header(|out| dialect.before_body(member, out));
            }
            this.parts.push(Part::Block(position));
            if block.bytes.end == member.entry.body_size() {
                this.add_header(|out| dialect.after_body(member, out));
            }
        }
        this
    }

    /// The blocks, with no headers.
    pub fn bare(blocks: &[Block]) -> Self {
        Self { headers: vec![], parts: (0..blocks.len()).map(Part::Block).collect() }
    }

    fn add_header(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.headers.len();
        write(&mut self.headers);
        if self.headers.len() > start {
            self.parts.push(Part::Header(start..self.headers.len()));
        }
    }
}

pub struct Chunk<'a> {
    pub entries: &'a [Entry],
    pub blocks: &'a [Block],
    /// The part of the archive whose outline it was read with.
    pub buffer: &'a [u8],
    places: Vec<Range<usize>>,
    /// One for each block.
    pub fingerprints: Vec<Fingerprint>,
}

impl<'a> Chunk<'a> {
    /// Reads the blocks into their places in `outline`, which must leave out none that has bytes.
    pub fn read(
        entries: &'a [Entry],
        blocks: &'a [Block],
        outline: &Outline,
        buffer: &'a mut Vec<u8>,
    ) -> Result<Self> {
        let size = outline.headers.len() + blocks.iter().map(Block::size).sum::<u64>() as usize;
        if buffer.len() < size {
            // Growing keeps the pages that it has, where a new buffer would fault them all in again.
            buffer.reserve_exact(size - buffer.len());
            buffer.resize(size, 0);
        }
        let mut places = vec![0..0; blocks.len()];
        let mut fingerprints = vec![Fingerprint::of_bytes(&[]); blocks.len()];
        let mut end = 0;
        for part in &outline.parts {
            let start = end;
            match *part {
                Part::Header(ref range) => {
                    end += range.len();
                    buffer[start..end].copy_from_slice(&outline.headers[range.clone()]);
                }
                Part::Block(position) => {
                    end += blocks[position].size() as usize;
                    read_block(entries, &blocks[position], &mut buffer[start..end])?;
                    fingerprints[position] = Fingerprint::of_bytes(&buffer[start..end]);
                    places[position] = start..end;
                }
            }
        }
        assert_eq!(end, size, "the outline leaves out a file");
        Ok(Self { entries, blocks, buffer: &buffer[..size], places, fingerprints })
    }

    pub fn block(&self, position: usize) -> &'a [u8] {
        &self.buffer[self.places[position].clone()]
    }
}

pub fn read_block(entries: &[Entry], block: &Block, into: &mut [u8]) -> Result<()> {
    interrupt::check()?;
    entries[block.entry].body().map_or(Ok(()), |body| body::read(body, block.bytes.start, into))
}

/// Tells a rerun whether the bodies of a package's files have changed.
pub fn fingerprint(Contents { entries, .. }: &Contents) -> Result<Fingerprint> {
    let blocks: Vec<_> = (0..entries.len()).flat_map(|entry| blocks_of(entries, entry)).collect();
    let of_block = |buffer: &mut Vec<u8>, block: &Block| {
        buffer.resize(block.size() as usize, 0);
        read_block(entries, block, buffer).map(|()| Fingerprint::of_bytes(buffer))
    };
    let fingerprints: Vec<_> = blocks.par_iter().map_init(Vec::new, of_block).collect::<Result<_>>()?;
    Ok(Fingerprint::of(&fingerprints))
}
