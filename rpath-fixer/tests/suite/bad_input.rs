//! Damaged files give errors: no panic, no hang, no large allocation and no change.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rpath_fixer::{DynamicSymbols, Edit, ElfFacts, Error, RunPath, Tag};

use crate::readelf::ElfReport;
use crate::support::{Scratch, long_path};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

struct Sample {
    bytes: Vec<u8>,
    /// The offsets of the words in its headers and tables, where damage matters.
    words: Vec<usize>,
}

static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let mut samples = Vec::new();
    for flags in ["-Wl,-rpath,/old/path", "-m32 -Wl,--spare-dynamic-tags=0,-z,nocombreloc"] {
        let scratch = Scratch::with_pair(flags, flags);
        scratch.sh("llvm-strip --strip-sections program -o bare");
        for file in ["program", "lib/libanswer.so", "bare"] {
            let (bytes, reading) = (scratch.read(file), ElfReport::of(&scratch, file));
            let tables = [reading.loads()[0], reading.segment("DYNAMIC").unwrap()];
            let tables =
                tables.into_iter().flat_map(|it| it.offset as usize..(it.offset + it.file_size) as usize);
            let words =
                tables.chain(bytes.len() - 2048..bytes.len() - 8).filter(|offset| offset % 4 == 0).collect();
            samples.push(Sample { bytes, words });
        }
    }
    samples
});

fn damage() -> impl Strategy<Value = Vec<u8>> {
    let extremes = select(&[0, 1, 0xffff_ffff, 1 << 31, 1 << 40, 1 << 63, u64::MAX - 7, u64::MAX][..]);
    prop_oneof![
        extremes.prop_map(|it: u64| it.to_le_bytes().to_vec()),
        (0..20_000_u32).prop_map(|it| it.to_le_bytes().to_vec())
    ]
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_file_is_refused_or_gets_its_run_path(
        sample in any::<Index>(),
        damages in prop::collection::vec((any::<Index>(), damage()), 1..5),
        length in prop::option::of(0..200_usize),
    ) {
        let sample = sample.get(&SAMPLES);
        let mut bytes = sample.bytes.clone();
        for (word, damage) in damages {
            bytes[*word.get(&sample.words)..][..damage.len()].copy_from_slice(&damage);
        }
        let wanted = length.map(|length| RunPath::parse(Tag::Runpath, &"x".repeat(length)));
        prop_assert!(!matches!(DynamicSymbols::read(&bytes[..]), Err(Error::Io(_))));
        match Edit::plan(&bytes[..], wanted.as_ref()) {
            Ok(Some(edit)) if edit.final_size < 1 << 20 => {
                bytes.resize(edit.final_size as usize, 0);
                edit.apply(0, &mut bytes);
                prop_assert_eq!(ElfFacts::read(&bytes[..]).unwrap().unwrap().run_path, wanted);
            }
            result => prop_assert!(!matches!(result, Err(Error::Io(_))), "read past the end"),
        }
    }
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    let whole = &SAMPLES[0].bytes;
    for size in (4..whole.len()).step_by(7) {
        assert!(matches!(ElfFacts::read(&whole[..size]), Err(Error::Truncated(_))), "{size}");
    }
    assert_eq!(ElfFacts::read(&whole[..3]).unwrap(), None);
}

#[test]
fn a_truncated_file_is_named_and_left_as_it_was() {
    let scratch = Scratch::new();
    scratch.write("cut", &SAMPLES[0].bytes[..5000]);
    let said = scratch.fails(1, &format!("fix --set-rpath '{}' cut", long_path(100)));
    assert!(said.starts_with("rpath-fixer: cut: truncated ELF file"), "{said}");
    assert!(scratch.read("cut") == SAMPLES[0].bytes[..5000]);
}

#[test]
fn an_entry_that_the_format_cannot_hold_is_refused() {
    for entry in ["/a:b", "/a\0b"] {
        let wanted = RunPath { tag: Tag::Runpath, entries: vec![entry.into()] };
        assert!(matches!(Edit::plan(&SAMPLES[0].bytes[..], Some(&wanted)), Err(Error::BadEntry(_))));
    }
}
