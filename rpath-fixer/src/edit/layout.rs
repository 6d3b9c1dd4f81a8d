//! A file's headers and dynamic entries as values to change, and their way back into bytes.

use std::ops::Range;

use object::elf::{self, DynamicTag};

use super::blocks::{Block, TABLE_TAGS, is_movable_segment};
use super::placement::{HeaderSlot, Placement};
use super::{Binary, Patch, encloses};
use crate::Machine;
use crate::elf::{Dynamic, Entry, Header, Record, Section, Segment};

#[derive(Clone)]
pub struct Layout<'a> {
    old: &'a Binary<'a>,
    pub header: Header,
    segments: Vec<Segment>,
    pub sections: Vec<Section>,
    entries: Vec<Entry>,
}

impl<'a> Layout<'a> {
    pub fn of(old: &'a Binary) -> Self {
        let (segments, sections) = (old.image.segments.clone(), old.image.sections.clone());
        Self { old, header: old.image.header, segments, sections, entries: old.dynamic.entries.clone() }
    }

    /// Points all that lay within `from` in the old file at its copy, at `offset` and `address`.
    pub fn follow_move(&mut self, from: &Range<u64>, offset: u64, address: u64) {
        let moved = |bytes: Range<u64>| {
            let distance = (!bytes.is_empty() && encloses(from, &bytes)).then(|| bytes.start - from.start)?;
            Some((offset + distance, address + distance))
        };
        for (old, new) in self.old.image.segments.iter().zip(&mut self.segments) {
            if let Some((offset, address)) = moved(old.bytes()).filter(|_| is_movable_segment(old)) {
                *new = Segment { offset, address, physical_address: address, ..*new };
            }
        }
        for (old, new) in self.old.image.sections.iter().zip(&mut self.sections) {
            (new.offset, new.address) = moved(old.bytes()).unwrap_or((new.offset, new.address));
        }
        for (old, new) in self.old.dynamic.entries.iter().zip(&mut self.entries) {
            if TABLE_TAGS.iter().any(|&(tag, _)| tag == old.tag)
                && let Some((_, address)) = self.old.image.bytes_at(old.value, 1).ok().and_then(moved)
            {
                new.value = address;
            }
        }
    }

    pub fn resize_string_table(&mut self, size: u64) {
        self.entries
            .iter_mut()
            .filter(|entry| entry.tag == elf::DT_STRSZ)
            .for_each(|entry| entry.value = size);
        if let Some(index) = self.old.string_section() {
            self.sections[index].size = size;
        }
    }

    /// Gives the dynamic table a place in `placement`, with room for `capacity` entries.
    pub fn place_dynamic_table(&mut self, placement: &mut Placement, capacity: usize) {
        let size = (capacity as u64 + 1) * Entry::size(self.machine());
        let offset = placement.reserve(&Block::new(0..size, 16, true));
        let address = placement.address_of(offset);
        for segment in self.segments.iter_mut().filter(|segment| segment.kind == elf::PT_DYNAMIC) {
            let physical_address = address;
            *segment =
                Segment { offset, address, physical_address, file_size: size, memory_size: size, ..*segment };
        }
        for section in self.sections.iter_mut().filter(|section| section.kind == elf::SHT_DYNAMIC) {
            (section.offset, section.address, section.size) = (offset, address, size);
        }
    }

    /// Gives `placement` its program header. This comes after all moves.
    pub fn add_segment(&mut self, placement: &Placement, is_writable: bool) {
        let load = placement.segment(is_writable);
        if let HeaderSlot::Extend(index) | HeaderSlot::Replace(index) = placement.slot {
            self.segments.remove(index);
        }
        let after_last = self.segments.iter().rposition(Segment::is_load).map_or(0, |last| last + 1);
        self.segments
            .insert(if let HeaderSlot::Extend(index) = placement.slot { index } else { after_last }, load);
        // Without it, glibc may look for a library's moved headers in the page that it clears for `.bss`.
        if placement.slot == HeaderSlot::Relocate && self.old.image.segment(elf::PT_PHDR).is_none() {
            let align = if self.machine().is_64_bit { 8 } else { 4 };
            self.segments.insert(0, Segment { kind: elf::PT_PHDR, flags: elf::PF_R.0, align, ..load });
        }
        self.header.segment_count = self.segments.len() as u16;

        let size = self.segments.len() as u64 * Segment::size(self.machine());
        let mut own_header = self.segments.iter_mut().find(|segment| segment.kind == elf::PT_PHDR);
        if let Some(own) = &mut own_header {
            (own.file_size, own.memory_size) = (size, size);
        }
        if placement.slot == HeaderSlot::Relocate {
            self.header.segments_offset = load.offset;
            if let Some(own) = own_header {
                (own.offset, own.address, own.physical_address) = (load.offset, load.address, load.address);
            }
        }
    }

    /// The program headers and the file header, in the order in which to write them.
    pub fn encode_headers(&self) -> Vec<Patch> {
        let header = Header::encode(self.machine(), &[self.header]);
        let table = Segment::encode(self.machine(), &self.segments);
        match self.header.segments_offset {
            offset if offset == header.len() as u64 => {
                vec![Patch::new(0, [header, table].concat())]
            }
            offset => vec![Patch::new(offset, table), Patch::new(0, header)],
        }
    }

    pub fn encode_dynamic_table(&self) -> Patch {
        let mut segments = self.segments.iter();
        let place =
            segments.find(|segment| segment.kind == elf::PT_DYNAMIC).unwrap_or(&self.old.dynamic.segment);
        Patch::new(place.offset, encode_entries(self.machine(), &self.old.dynamic, &self.entries, place))
    }

    fn machine(&self) -> Machine {
        self.old.image.machine()
    }
}

/// An entry that only speeds the loader up a little: it counts the relative relocations.
pub fn is_hint(entry: &Entry) -> bool {
    matches!(entry.tag, elf::DT_RELACOUNT | elf::DT_RELCOUNT)
}

/// Giving up a hint is better than moving the table, which would leave the program's own `_DYNAMIC`
/// at a stale copy and take the table out of the memory that is made read-only after loading.
pub fn has_room_for_run_path(dynamic: &Dynamic) -> bool {
    dynamic.entries.len() < dynamic.capacity
        || dynamic.entries.iter().any(|entry| entry.is_run_path() || is_hint(entry))
}

/// The entries of `dynamic`, with `run_path` as the only run path.
pub fn with_run_path(dynamic: &Dynamic, run_path: Option<Entry>) -> Vec<Entry> {
    let mut entries = dynamic.entries.clone();
    let mut position = entries.iter().position(Entry::is_run_path);
    entries.retain(|entry| !entry.is_run_path());
    if let Some(run_path) = run_path {
        if entries.len() == dynamic.capacity {
            position = entries.iter().position(is_hint).inspect(|&hint| _ = entries.remove(hint));
        }
        entries.insert(position.unwrap_or(entries.len()), run_path);
    }
    entries
}

/// Encodes `entries`, which stem from the table `old`, to fill the table at `place`.
pub fn encode_entries(machine: Machine, old: &Dynamic, entries: &[Entry], place: &Segment) -> Vec<u8> {
    let mut entries = entries.to_vec();
    let size = Entry::size(machine);
    let slot_of = |entries: &[Entry], tag: DynamicTag| entries.iter().position(|entry| entry.tag == tag);
    // On MIPS, this entry's value is a distance from the entry itself.
    if machine.e_machine == elf::EM_MIPS.0
        && let Some(before) = slot_of(&old.entries, elf::DT_MIPS_RLD_MAP_REL)
        && let Some(now) = slot_of(&entries, elf::DT_MIPS_RLD_MAP_REL)
    {
        let target = old.segment.address.wrapping_add(before as u64 * size).wrapping_add(entries[now].value);
        entries[now].value = target.wrapping_sub(place.address).wrapping_sub(now as u64 * size);
    }
    let slots = if *place == old.segment { old.capacity + 1 } else { (place.file_size / size) as usize };
    entries.resize(slots, Entry::default());
    Entry::encode(machine, &entries)
}
