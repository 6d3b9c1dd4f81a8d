//! Rearranges the loader's tables so that the program headers and the string table can grow.
//!
//! A table that leaves for the end of the file makes the file longer. So the small ones leave, and the
//! large ones between them and the place where room is needed slide up or down into the gap.

use std::ops::Range;

use super::blocks::{Block, Blocks};
use super::hash::SmallerHash;
use super::script::PAGE;
use super::{length, overlap};
use crate::elf::MAX_TABLE;

/// So much may leave in order to spare larger tables a slide. More leaves only if nothing else helps.
pub const FEW_PAGES: u64 = 4 * PAGE;

pub struct Demands {
    /// The bytes that one more program header takes.
    pub header: Option<Range<u64>>,
    /// The string table, and how much longer it gets.
    pub strings: Option<(Range<u64>, u64)>,
    /// Whether the string table also takes all room that is left over.
    pub strings_take_the_rest: bool,
    /// Tables that must leave.
    pub leaving: Vec<Range<u64>>,
    /// The dynamic table. The program's own code may refer to it, so it stays unless it is `leaving`.
    pub anchored: Range<u64>,
    /// The end of the file, if tables may slide past it because their segment can grow.
    pub open_end: Option<u64>,
}

/// A table that gets another place or size.
pub struct Move {
    pub block: Block,
    pub size: u64,
    /// Its new offset; `None` if it leaves for the end of the file.
    pub slides_to: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    Slides,
    Leaves,
}

struct Table {
    block: Block,
    /// With what it gains or loses.
    size: u64,
    /// What it shares with the other tables between the same two things that cannot move.
    space: Range<u64>,
    fate: Fate,
}

pub fn shuffle(blocks: &Blocks, demands: &Demands, hash: Option<&SmallerHash>) -> Vec<Move> {
    let mut tables = Tables::concerned(blocks, demands, hash);
    let is_open =
        |table: &Table| table.fate != Fate::Leaves && !overlap(&table.block.bytes, &demands.anchored);
    let mut by_size: Vec<usize> = (0..tables.0.len()).filter(|&index| is_open(&tables.0[index])).collect();
    by_size.sort_by_key(|&index| length(&tables.0[index].block.bytes));

    // First the most room that is cheap to make. Then, largest first, all that need not move is put back.
    let mut gone = 0;
    for &index in &by_size {
        gone += length(&tables.0[index].block.bytes);
        if gone > FEW_PAGES && tables.offsets().is_some() {
            break;
        }
        tables.0[index].fate = Fate::Leaves;
    }
    for &index in by_size.iter().rev() {
        let table = &tables.0[index];
        for fate in [Fate::Stays, freest_fate(&table.block), table.fate] {
            tables.0[index].fate = fate;
            if tables.offsets().is_some() {
                break;
            }
        }
    }
    if let Some((strings, _)) = demands.strings.as_ref().filter(|_| demands.strings_take_the_rest) {
        tables.widen(strings);
    }
    tables.into_moves()
}

fn freest_fate(block: &Block) -> Fate {
    if length(&block.bytes) <= MAX_TABLE { Fate::Slides } else { Fate::Stays }
}

/// In the order of the file.
struct Tables(Vec<Table>);

impl Tables {
    fn concerned(blocks: &Blocks, demands: &Demands, hash: Option<&SmallerHash>) -> Self {
        let table = |(block, mut space): (&Block, Range<u64>)| {
            let header = demands.header.as_ref().filter(|header| overlap(header, &space));
            let strings = demands.strings.as_ref().filter(|(strings, _)| overlap(&space, strings));
            if header.is_none() && strings.is_none() {
                return None;
            }
            space.start = header.map_or(space.start, |header| header.end);
            if demands.open_end == Some(space.end) {
                space.end = u64::MAX;
            }
            let gain = strings.filter(|(strings, _)| *strings == block.bytes).map_or(0, |&(_, gain)| gain);
            let fate = if demands.leaving.iter().any(|leaving| overlap(leaving, &block.bytes)) {
                Fate::Leaves
            } else if overlap(&demands.anchored, &block.bytes) {
                Fate::Stays
            } else {
                freest_fate(block)
            };
            let smaller = hash.filter(|hash| hash.replaces == block.bytes);
            let size = smaller.map_or(length(&block.bytes) + gain, |hash| hash.bytes.len() as u64);
            Some(Table { block: block.clone(), size, space, fate })
        };
        Self(blocks.movable().filter_map(table).collect())
    }

    /// Makes the table at `bytes` as large as the fates of all allow.
    fn widen(&mut self, bytes: &Range<u64>) {
        let is_hemmed_in = |table: &Table| table.fate != Fate::Leaves && table.space.end != u64::MAX;
        let Some(index) = self.0.iter().position(|table| table.block.bytes == *bytes && is_hemmed_in(table))
        else {
            return;
        };
        for step in (0..MAX_TABLE.ilog2()).rev().map(|bit| 1 << bit) {
            self.0[index].size += step;
            if self.0[index].size > MAX_TABLE || self.offsets().is_none() {
                self.0[index].size -= step;
            }
        }
    }

    /// Each table pushes the next one up; what then runs over the end of its space is pushed back down.
    /// `None` if they do not fit.
    fn offsets(&self) -> Option<Vec<Option<u64>>> {
        let mut end = 0;
        let push_up = |table: &Table| {
            let offset = match table.fate {
                Fate::Stays => table.block.bytes.start,
                Fate::Slides => {
                    table.block.place_from(end.max(table.space.start)).max(table.block.bytes.start)
                }
                Fate::Leaves => return None,
            };
            end = (offset + table.size).min(table.space.end);
            Some(offset)
        };
        let mut offsets: Vec<_> = self.0.iter().map(push_up).collect();

        let mut limit = u64::MAX;
        for (table, offset) in self.0.iter().zip(&mut offsets).rev() {
            let Some(offset) = offset else { continue };
            let highest = table.block.place_up_to(limit.min(table.space.end).checked_sub(table.size)?)?;
            limit = highest.min(*offset);
            if limit < table.space.start || (table.fate == Fate::Stays && limit != *offset) {
                return None;
            }
            *offset = limit;
        }
        Some(offsets)
    }

    /// With all gone that may go, the rest fits. If a damaged file defeats that, reading back refuses the edit.
    fn into_moves(self) -> Vec<Move> {
        let offsets = self.offsets().unwrap_or_default();
        let is_changed = |Move { block, size, slides_to }: &Move| {
            slides_to.is_none_or(|offset| (offset..offset + size) != block.bytes)
        };
        let to_move = |(Table { block, size, .. }, slides_to)| Move { block, size, slides_to };
        self.0.into_iter().zip(offsets).map(to_move).filter(is_changed).collect()
    }
}
