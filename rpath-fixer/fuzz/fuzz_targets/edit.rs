//! Reads any bytes as an ELF file, and gives it a longer, a shorter and no run path in turn.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rpath_fixer::{DynamicSymbols, Edit, ElfFacts, Error, RunPath, Tag};

/// A program's moved headers can need a long hole, which a file has for free and a vector does not.
const LARGEST_APPLIED: u64 = 4 << 20;

fuzz_target!(|input: &[u8]| {
    let mut bytes = input.to_vec();
    assert!(!matches!(DynamicSymbols::read(input), Err(Error::Io(_))), "read past the end");
    for length in [Some(40), Some(300), Some(2), None] {
        let wanted = length.map(|length| RunPath::parse(Tag::Runpath, &"x".repeat(length)));
        match Edit::plan(&bytes[..], wanted.as_ref()) {
            Ok(Some(edit)) if edit.final_size <= LARGEST_APPLIED => {
                bytes.resize(edit.final_size as usize, 0);
                edit.apply(0, &mut bytes);
                assert_eq!(ElfFacts::read(&bytes[..]).unwrap().unwrap().run_path, wanted);
            }
            result => assert!(!matches!(result, Err(Error::Io(_))), "read past the end"),
        }
    }
});
