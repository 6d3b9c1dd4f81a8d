//! Decides where each of the loader's tables goes when the string table has to grow.
//!
//! The string table and the dynamic table have rules of their own, which stand here. [`shuffle`] places the rest.

use std::ops::Range;

use super::blocks::{Block, Blocks};
use super::layout::has_room_for_run_path;
use super::script::PAGE;
use super::shuffle::{Demands, Move, shuffle};
use super::tail::{Slot, Tail};
use super::{Subject, length, overlap};
use crate::Error;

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
        let leaving = [
            dynamic_is_in_the_way.then(|| dynamic.clone()),
            (strings == Strings::Leave).then(|| table.clone()),
        ];
        let demands = Demands {
            header,
            strings: matches!(strings, Strings::At(_)).then(|| (table.clone(), gain)),
            leaving: leaving.into_iter().flatten().collect(),
            anchored: dynamic,
            open_end: is_extended.then_some(tail.end),
            one_must_leave: !(is_extended || dynamic_table_moves || strings == Strings::Leave),
        };

        let mut moves = Self { tail, leaving: Vec::new(), sliding: Vec::new(), strings, dynamic_table_moves };
        shuffle(blocks, &demands).into_iter().for_each(|step| moves.add(step, &table));
        if let Strings::At(start) = moves.strings {
            moves.tail.cover(start + length(&table) + gain);
        }
        Ok(moves)
    }

    fn add(&mut self, Move { block, slides_to }: Move, string_table: &Range<u64>) {
        if block.bytes == *string_table {
            self.strings = slides_to.map_or(Strings::Leave, Strings::At);
        }
        match slides_to {
            Some(offset) => {
                self.tail.cover(offset + length(&block.bytes));
                self.sliding.push((block, offset));
            }
            None => self.leaving.push(block),
        }
    }
}
