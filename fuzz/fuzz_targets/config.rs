//! Any bytes as a CMake file and as a pkg-config file, checked and repaired.
#![no_main]

use components::checks::{self, CheckedTree, Mount};
use components::scan::Tree;
use rocpack_core::Prefix;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    for name in ["a.cmake", "a.pc"] {
        std::fs::write(scratch.path().join(name), bytes).unwrap();
    }
    let prefix = &Prefix::default();
    let tree = &Tree::scan(scratch.path(), prefix.below_root()).unwrap();
    let mounts = &[Mount { folder: "/usr/st age".into(), installed: prefix.below_root().clone() }];
    let (base, build_folders) = (&Tree::default(), &["/build".into()]);
    checks::run(&CheckedTree { tree, base, prefix, mounts, build_folders, setuid: &|_| false });
});
