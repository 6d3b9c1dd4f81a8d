//! The `.llvm.offloading` section, which OpenMP and clang's newer HIP driver fill with one entry for each target.
//!
//! ```text
//! record  magic, u32 version, u64 size, u64 offset of the entries, u64 count of entries
//! entry   8 bytes of kinds and flags, u64 offset of the pairs, u64 count, u64 offset and size of the code
//! pair    u64 offset of a key, u64 offset of its value, u64 size of its value
//! ```
//!
//! That is version 2. A record of version 1 has a single entry, and its pairs have no size.

use super::bundle::{MAX_ENTRIES, MAX_ID_BYTES, limited, target_of_id};
use super::window::{Window, number};
use super::{GpuTarget, Targets, Unreadable};

const MAGIC: u64 = 0xad10_ff10;
const ENTRY_BYTES: u64 = 40;
const MAX_PAIRS: u64 = 256;

pub(super) fn read_section(mut window: Window) -> Result<Targets, Unreadable> {
    let mut targets = Targets::new();
    while let Some(rest) = window.after_padding()? {
        let header = &mut rest.clone();
        if number(header, 4)? != MAGIC {
            return Err(Unreadable::NoBundle);
        }
        let (version, size, entries) = (number(header, 4)?, number(header, 8)?, number(header, 8)?);
        let count = match version {
            1 => 1,
            2 => limited(number(header, 8)?, MAX_ENTRIES, "entries")?,
            _ => return Err(Unreadable::Unsupported(".llvm.offloading version", version)),
        };
        let record = rest.part(0, size.max(1))?;
        for index in 0..count {
            let entry = record.after(entries)?.after(index * ENTRY_BYTES)?;
            targets.extend(target_of_entry(&record, &entry, version)?);
        }
        window = rest.after(record.len())?;
    }
    Ok(targets)
}

fn target_of_entry(record: &Window, entry: &Window, version: u64) -> Result<Option<GpuTarget>, Unreadable> {
    let text = |offset, size: u64| {
        let bytes = record.after(offset)?.head(size.min(MAX_ID_BYTES))?;
        Ok::<Vec<u8>, Unreadable>(bytes.into_iter().take_while(|&byte| byte != 0).collect())
    };
    let entry = &mut entry.after(8)?;
    let pairs = &mut record.after(number(entry, 8)?)?;
    let (mut triple, mut arch) = (vec![], vec![]);
    for _ in 0..limited(number(entry, 8)?, MAX_PAIRS, "keys in a record")? {
        let (key, value) = (text(number(pairs, 8)?, u64::MAX)?, number(pairs, 8)?);
        let size = if version == 1 { u64::MAX } else { number(pairs, 8)? };
        match key.as_slice() {
            b"triple" => triple = text(value, size)?,
            b"arch" => arch = text(value, size)?,
            _ => {}
        }
    }
    match arch.as_slice() {
        b"" | b"generic" if triple.starts_with(b"amdgpu") => target_of_id(&triple),
        // A device library names no processor, and works on all of them.
        b"" | b"generic" => Ok(None),
        _ => target_of_id(&[triple, arch].join(&b'-')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_version_2_has_several_entries() {
        let strings = "triple\0arch\0amdgpu11.70-amd-amdhsaamdgcn-amd-amdhsagfx942";
        let (pairs, start) = (32 + 2 * ENTRY_BYTES, 32 + 2 * ENTRY_BYTES + 3 * 24);
        let at = |text| start + strings.find(text).unwrap() as u64;
        let words = [
            &[MAGIC | 2 << 32, start + strings.len() as u64, 32, 2][..],
            &[0, pairs, 1, 0, 0],
            &[0, pairs + 24, 2, 0, 0],
            &[at("triple"), at("amdgpu"), 22],
            &[at("triple"), at("amdgcn"), 17],
            &[at("arch"), at("gfx942"), 6],
        ];
        let bytes: Vec<_> =
            words.concat().into_iter().flat_map(u64::to_le_bytes).chain(strings.bytes()).collect();
        let targets = read_section(Window::whole(&bytes.as_slice()).unwrap()).unwrap();
        assert_eq!(targets, ["gfx942", "gfx1170"].map(|name| name.parse().unwrap()).into());
    }
}
