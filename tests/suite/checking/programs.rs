use super::{assert_findings, tree};

#[test]
fn a_program_that_cannot_start_elsewhere_blocks() {
    for (script, finding, detail) in [
        (r"printf '#!/home/ci/venv/bin/python\n' > bin/x", "host-path", "bin/x: /home/ci/venv/bin/python"),
        (r"printf '#!/usr/bin/env %s/bin/y\n' $PWD > bin/x", "host-path", "tree/bin/y"),
        (r"printf '#!/bin/sh\r\n' > bin/x", "bad-shebang", "CR LF"),
        (r"printf '#!/bin/sh\recho\r' > bin/x", "bad-shebang", "ends in CR"),
        (r"printf '\357\273\277#!/bin/sh\n' > bin/x", "bad-shebang", "byte order mark"),
        ("program bin/x -Wl,--dynamic-linker=/build/sysroot/ld.so", "host-path", "/build/sysroot/ld.so"),
        ("program ../x; head -c 100 ../x > bin/x", "broken-elf", "bin/x"),
    ] {
        let scratch = tree(&format!("{script}; chmod +x bin/x"));
        let outcome = crate::support::Run::exits(&mut scratch.rocpack("check tree"), 1);
        outcome.says(&format!("error[{finding}]")).says(detail);
    }
}

#[test]
fn text_that_nothing_follows_never_blocks() {
    let scratch = tree(
        r"printf '#!/bin/sh\necho /home/ci/build\n' > bin/x; chmod +x bin/x
          printf '#!/home/ci/python\r\n' > share/module.py; printf '\177ELF' > share/sample.bin",
    );
    assert_findings(&scratch, "tree", &[]);
}

#[test]
fn programs_for_two_processors_block() {
    let scratch = tree(
        r"program bin/x; cp bin/x bin/z; cp bin/x bin/y; printf '\363' | dd of=bin/y bs=1 seek=18 conv=notrunc",
    );
    assert_findings(&scratch, "tree", &["error mixed-architectures"]).says("bin/y: is for riscv64");
}

#[test]
fn a_library_that_is_nowhere_blocks() {
    let scratch = tree("library ../libgone.so.3 libgone.so.3; program bin/x ../libgone.so.3");
    assert_findings(&scratch, "tree", &["error unresolved-library"]).says("libgone.so.3");
}
