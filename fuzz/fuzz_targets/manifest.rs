//! Any bytes as a manifest. Projects are not resolved, since that would run the compilers that it names.
#![no_main]

use builder::manifest::{self, Selection};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    std::fs::write(scratch.path().join("rocpack.toml"), bytes).unwrap();
    let _ = manifest::load(Some(scratch.path())).and_then(|manifest| manifest.release(&Selection::default()));
});
