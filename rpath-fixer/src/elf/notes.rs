//! The build ID, from the notes.

use object::elf;

use super::{Image, Record};
use crate::{Error, Machine};

/// Linkers put the build ID among the first few notes, and other notes can be large.
const SEARCHED_BYTES: u64 = 16 << 10;
const SEARCHED_LISTS: usize = 64;

impl Image<'_> {
    pub fn build_id(&self) -> Result<Option<Vec<u8>>, Error> {
        let sections = self.sections.iter().filter(|section| section.kind == elf::SHT_NOTE);
        let segments =
            self.segments.iter().filter(|segment| segment.kind == elf::PT_NOTE && self.sections.is_empty());
        let lists = sections
            .map(|notes| (notes.bytes(), notes.align))
            .chain(segments.map(|notes| (notes.bytes(), notes.align)));
        for (list, align) in lists.filter(|(list, _)| !list.is_empty()).take(SEARCHED_LISTS) {
            let notes =
                self.reader.bytes(list.start, (list.end - list.start).min(SEARCHED_BYTES), "a note")?;
            if let Some(id) = find_build_id(self.machine(), &notes, if align == 8 { 8 } else { 4 }) {
                return Ok(Some(id.to_vec()));
            }
        }
        Ok(None)
    }
}

fn find_build_id(machine: Machine, mut notes: &[u8], align: usize) -> Option<&[u8]> {
    loop {
        let (head, body) = notes.split_at_checked(12)?;
        let [owner_size, size, kind] = [0, 4, 8].map(|at| u32::decode(machine, &head[at..]));
        let owner = body.get(..owner_size as usize)?;
        let start = (head.len() + owner.len()).next_multiple_of(align);
        let contents = notes.get(start..)?.get(..size as usize)?;
        if owner == b"GNU\0" && kind == elf::NT_GNU_BUILD_ID.0 {
            return Some(contents);
        }
        notes = notes.get((start + contents.len()).next_multiple_of(align)..)?;
    }
}
