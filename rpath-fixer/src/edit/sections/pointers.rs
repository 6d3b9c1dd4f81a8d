//! The pointers in a file's data. The loader computes one from its RELA relocation if it has one. Otherwise the file
//! stores its value: in a program that is not PIE, and where relocations are packed (`DT_RELR`).

use std::collections::BTreeMap;
use std::ops::Range;

use object::elf::{self, DynamicTag};

use super::{offset_of, refusal};
use crate::Error;
use crate::edit::{Binary, Patch, length};
use crate::elf::{Image, Record, Relocation, Symbol};

const POINTER_SIZE: u64 = 8;

pub struct Pointers {
    /// By the address that each applies to, with its own offset in the file.
    relocations: BTreeMap<u64, (u64, Relocation)>,
}

impl Pointers {
    pub fn read(file: &Binary) -> Result<Self, Error> {
        let mut relocations = BTreeMap::new();
        scan(file, elf::DT_RELA, elf::DT_RELASZ, |offset, relocation: Relocation| {
            relocations.insert(relocation.address, (offset, relocation));
        })?;
        Ok(Self { relocations })
    }

    pub fn target(&self, file: &Binary, address: u64) -> Result<u64, Error> {
        let Some((_, relocation)) = self.relocations.get(&address) else {
            return file.image.reader.record(offset_of(&file.image, address, POINTER_SIZE)?, "a pointer");
        };
        let outside = || refusal(format!("the pointer at {address:#x} does not point into the file itself"));
        target_of(file, relocation)?.ok_or_else(outside)
    }

    /// The patches that make the pointer at `address` point to `target`.
    pub fn redirect(&self, image: &Image, address: u64, target: u64) -> Result<Vec<Patch>, Error> {
        let stored =
            Patch::new(offset_of(image, address, POINTER_SIZE)?, u64::encode(image.machine(), &[target]));
        let relative = Relocation { address, info: elf::R_X86_64_RELATIVE.0.into(), addend: target };
        let relocation = self.relocations.get(&address);
        let relocation = relocation
            .map(|(offset, _)| Patch::new(*offset, Relocation::encode(image.machine(), &[relative])));
        Ok([stored].into_iter().chain(relocation).collect())
    }

    /// The address of a relocated pointer that points into `addresses`.
    pub fn find_into(&self, file: &Binary, addresses: &Range<u64>) -> Result<Option<u64>, Error> {
        for (&address, (_, relocation)) in &self.relocations {
            if target_of(file, relocation)?.is_some_and(|target| addresses.contains(&target)) {
                return Ok(Some(address));
            }
        }
        for address in packed_relocations(file)? {
            if addresses.contains(&self.target(file, address)?) {
                return Ok(Some(address));
            }
        }
        Ok(None)
    }
}

/// `None` unless `relocation` gives an address in this file.
fn target_of(file: &Binary, relocation: &Relocation) -> Result<Option<u64>, Error> {
    match elf::RelocationType(relocation.info as u32) {
        elf::R_X86_64_RELATIVE => Ok(Some(relocation.addend)),
        elf::R_X86_64_64 | elf::R_X86_64_GLOB_DAT => {
            let (image, size) = (&file.image, Symbol::size(file.image.machine()));
            let table = image.bytes_at(file.dynamic.value(elf::DT_SYMTAB).unwrap_or(0), 0)?.start;
            let symbol: Symbol =
                image.reader.record(table + (relocation.info >> 32) * size, "the dynamic symbols")?;
            Ok((symbol.section != elf::SHN_UNDEF.0).then(|| symbol.value.wrapping_add(relocation.addend)))
        }
        _ => Ok(None),
    }
}

/// In `DT_RELR`, an even word is an address. An odd one is a bitmap of the 63 pointers that follow.
fn packed_relocations(file: &Binary) -> Result<Vec<u64>, Error> {
    let (mut addresses, mut next) = (Vec::new(), 0_u64);
    scan(file, elf::DT_RELR, elf::DT_RELRSZ, |_, word: u64| {
        let (start, bitmap, count) = if word & 1 == 0 { (word, 1, 1) } else { (next, word >> 1, 63) };
        let marked = (0..count).filter(|bit| bitmap >> bit & 1 == 1);
        addresses.extend(marked.map(|bit| start.wrapping_add(bit * POINTER_SIZE)));
        next = start.wrapping_add(count * POINTER_SIZE);
    })?;
    Ok(addresses)
}

fn scan<R: Record>(
    file: &Binary,
    address: DynamicTag,
    size: DynamicTag,
    visit: impl FnMut(u64, R),
) -> Result<(), Error> {
    let table = file.dynamic.value(address).zip(file.dynamic.value(size).filter(|&size| size > 0));
    let Some((address, size)) = table else { return Ok(()) };
    let table = file.image.bytes_at(address, size)?;
    file.image.reader.scan(
        table.start,
        length(&table) / R::size(file.image.machine()),
        "the relocations",
        visit,
    )
}
