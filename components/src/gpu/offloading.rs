//! The `.llvm.offloading` section, which OpenMP and clang's newer HIP driver fill with one record a target.
//!
//! ```text
//! record  magic, u32 version, u64 size, u64 offset of the entry
//! entry   8 bytes of kinds and flags, u64 offset of the pairs, u64 count
//! pair    u64 offset of a key, u64 offset of its value
//! ```

use super::bundle::{MAX_ID_BYTES, limited, target_of_id};
use super::window::{Window, number};
use super::{GpuTarget, Targets, Unreadable};

const MAGIC: u64 = 0xad10_ff10;
const MAX_PAIRS: u64 = 256;

pub(super) fn read_section(mut window: Window) -> Result<Targets, Unreadable> {
    let mut targets = Targets::new();
    while let Some(rest) = window.after_padding()? {
        let header = &mut rest.clone();
        if number(header, 4)? != MAGIC {
            return Err(Unreadable::NoBundle);
        }
        let (version, size) = (number(header, 4)?, number(header, 8)?);
        if version != 1 {
            return Err(Unreadable::Unsupported("version of .llvm.offloading", version));
        }
        targets.extend(target_of_record(&rest.part(0, size)?, number(header, 8)?)?);
        window = rest.after(size)?;
    }
    Ok(targets)
}

fn target_of_record(record: &Window, entry: u64) -> Result<Option<GpuTarget>, Unreadable> {
    let text = |offset| {
        let bytes = record.after(offset)?.head(MAX_ID_BYTES)?;
        Ok::<Vec<u8>, Unreadable>(bytes.into_iter().take_while(|&byte| byte != 0).collect())
    };
    let entry = &mut record.after(entry)?.after(8)?;
    let pairs = &mut record.after(number(entry, 8)?)?;
    let (mut triple, mut arch) = (vec![], vec![]);
    for _ in 0..limited(number(entry, 8)?, MAX_PAIRS, "keys in a record")? {
        match (text(number(pairs, 8)?)?.as_slice(), text(number(pairs, 8)?)?) {
            (b"triple", value) => triple = value,
            (b"arch", value) => arch = value,
            _ => {}
        }
    }
    // A device library names no processor, and serves them all.
    if matches!(arch.as_slice(), b"" | b"generic") {
        return Ok(None);
    }
    target_of_id(&[triple, arch].join(&b'-'))
}
