//! Decides where each of the loader's tables goes when the string table has to grow.
//!
//! The string table and the dynamic table have rules of their own, which stand here. [`shuffle`] places the rest.

use std::ops::Range;

use object::elf;

use super::blocks::{Block, Blocks};
use super::hash::SmallerHash;
use super::layout::has_room_for_run_path;
use super::script::PAGE;
use super::shuffle::{Demands, FEW_PAGES, Move, shuffle};
use super::tail::{Slot, Tail};
use super::{Subject, length, overlap};
use crate::Error;
use crate::elf::Segment;

/// A string table up to this size moves rather than disturb its neighbours.
const SMALL_TABLE: u64 = 2 * PAGE;

#[derive(Clone, Copy, PartialEq)]
pub enum Strings {
    /// The table ends the file, and grows there.
    EndTheTail,
    Leave,
    /// It stays among its neighbours, and starts here.
    At(u64),
}

pub struct Moves {
    pub tail: Tail,
    pub leaving: Vec<Block>,
    /// Each with its new offset.
    pub sliding: Vec<(Block, u64)>,
    pub strings: Strings,
    /// How much longer the string table gets; it may be more than was asked for.
    pub gain: u64,
    /// It takes the place of one of the `sliding`.
    pub smaller_hash: Option<SmallerHash>,
    pub dynamic_table_moves: bool,
}

impl Moves {
    /// The moves that let the string table grow by `gain`.
    pub fn choose(old: &Subject, blocks: &Blocks, gain: u64) -> Result<Self, Error> {
        let (table, dynamic) = (old.whole_string_table(), old.dynamic.segment.bytes());
        let growth = table.end..table.end + gain;
        let strings_may_stay = blocks.movable().any(|(block, _)| block.bytes == table)
            && (length(&table) > SMALL_TABLE || blocks.is_free(&growth));
        let displaces_dynamic = |wanted: &Range<u64>| {
            blocks.in_the_way(wanted).iter().flatten().any(|block| overlap(&block.bytes, &dynamic))
        };

        // The dynamic table moves only if it is full, or stands where the strings or the headers must grow.
        let dynamic_is_full = !has_room_for_run_path(&old.dynamic);
        let dynamic_blocks_strings = strings_may_stay && displaces_dynamic(&growth);
        let tail = Tail::new(old, blocks, dynamic_is_full || dynamic_blocks_strings)?;
        let header = tail.slot.bytes_taken();
        let dynamic_is_in_the_way = dynamic_blocks_strings || header.as_ref().is_some_and(displaces_dynamic);
        let dynamic_table_moves = dynamic_is_full || dynamic_is_in_the_way;

        let is_extended = matches!(tail.slot, Slot::Extend(_));
        let strings = match (is_extended && table.end == tail.end, strings_may_stay) {
            (true, _) => Strings::EndTheTail,
            (false, true) => Strings::At(table.start),
            (false, false) => Strings::Leave,
        };
        // `objcopy --only-keep-debug` warns if `.interp` follows the gap behind the program headers.
        let interpreter = old.image.segment(elf::PT_INTERP).map(Segment::bytes);
        let leaving = [
            interpreter.filter(|bytes| header.as_ref().is_some_and(|header| overlap(header, bytes))),
            dynamic_is_in_the_way.then(|| dynamic.clone()),
            (strings == Strings::Leave).then(|| table.clone()),
        ];
        let demands = Demands {
            header,
            strings: matches!(strings, Strings::At(_)).then(|| (table.clone(), gain)),
            // Without section headers, the next edit could not tell a gap from data.
            strings_take_the_rest: old.image.sections.is_empty(),
            leaving: leaving.into_iter().flatten().collect(),
            anchored: dynamic,
            open_end: is_extended.then_some(tail.end),
        };

        let (steps, smaller_hash) = cheapest_shuffle(old, blocks, &demands);
        let (leaving, sliding) = Default::default();
        let mut moves = Self { tail, leaving, sliding, strings, gain, smaller_hash, dynamic_table_moves };
        steps.into_iter().for_each(|step| moves.add(step, &table));
        Ok(moves)
    }

    /// Whether the segment at the end outlasts the edit. `strip` would drop one that holds no section.
    pub fn keeps_tail(&self, old: &Subject) -> bool {
        let is_used = self.dynamic_table_moves || self.strings == Strings::Leave || !self.leaving.is_empty();
        // Without sections, only a segment that can be extended spares the next edit the search for a header.
        is_used || matches!(self.tail.slot, Slot::Extend(_)) || old.image.sections.is_empty()
    }

    fn add(&mut self, Move { block, size, slides_to }: Move, string_table: &Range<u64>) {
        let is_strings = block.bytes == *string_table;
        if is_strings {
            self.strings = slides_to.map_or(Strings::Leave, Strings::At);
        }
        let Some(offset) = slides_to else { return self.leaving.push(block) };
        self.tail.cover(offset + size);
        if is_strings {
            self.gain = size - length(string_table);
        }
        if !(is_strings && offset == block.bytes.start) {
            self.sliding.push((block, offset));
        }
    }
}

/// A hash table shrinks only if that keeps a large table from leaving. A damaged one stays as it is.
fn cheapest_shuffle(old: &Subject, blocks: &Blocks, demands: &Demands) -> (Vec<Move>, Option<SmallerHash>) {
    let growth = |steps: &[Move]| -> u64 {
        steps.iter().filter(|step| step.slides_to.is_none()).map(|step| length(&step.block.bytes)).sum()
    };
    let mut best = (shuffle(blocks, demands, None), None);
    if growth(&best.0) <= FEW_PAGES {
        return best;
    }
    for table in old.dynamic.hash_tables(&old.image).unwrap_or_default() {
        let Ok(Some(hash)) = SmallerHash::of(old, &table) else { continue };
        let steps = shuffle(blocks, demands, Some(&hash));
        let shrinks = steps.iter().any(|step| step.block.bytes == hash.replaces && step.slides_to.is_some());
        if shrinks && growth(&steps) < growth(&best.0) {
            best = (steps, Some(hash));
        }
    }
    best
}
