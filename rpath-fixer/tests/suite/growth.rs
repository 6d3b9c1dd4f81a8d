//! A file grows by about what patchelf would add, however many symbols it has and however often it is edited.

use crate::layouts::{BFD, FILES, GOLD, LLD, MOLD, assert_survives_strip};
use crate::readelf::{self, ElfReport};
use crate::support::{PROGRAM, STRIPPERS, Scratch, long_path, many_symbols};

const MANY_SYMBOLS: u64 = 5000;
const LIBRARY: &str = FILES[0];

/// Exits with 0 if the loader finds each of the `many_symbols`, and not the one after the last.
const FINDER: &str = r#"
    #include <dlfcn.h>
    #include <stdio.h>
    int answer(void);
    int main(void) {
        for (int number = 0; number <= COUNT; number++) {
            char name[99];
            sprintf(name, "a_long_name_as_templates_give_them_%d", number);
            if (!dlsym(RTLD_DEFAULT, name) != (number == COUNT)) return 1;
        }
        return answer() != 42;
    }"#;

#[test]
fn every_symbol_is_found_after_large_tables_have_moved() {
    let scratch = Scratch::with_pair("", "");
    scratch.cc("many.o", &many_symbols(MANY_SYMBOLS), "-c -fPIC");
    let flags = format!("-D_GNU_SOURCE -DCOUNT={MANY_SYMBOLS} -Llib -lanswer -Wl,-rpath,'$ORIGIN/lib'");
    scratch.cc("program", FINDER, &flags);
    for (linker, style) in [BFD, GOLD, LLD, MOLD].into_iter().flat_map(|it| [(it, "gnu"), (it, "sysv")]) {
        scratch.sh(&format!(
            "gcc -shared many.o {linker} -Wl,--hash-style={style} -o whole; llvm-strip --strip-sections whole -o bare"
        ));
        let most = readelf::patchelf_growth(&scratch, "whole", &long_path(3000)).unwrap() + readelf::PADDING;
        for original in ["bare", "whole"] {
            scratch.sh(&format!("cp {original} {LIBRARY}"));
            let reading = readelf::set_once(&scratch, LIBRARY, &long_path(20));
            readelf::set(&scratch, LIBRARY, &reading, &long_path(3000));
            let growth = scratch.size(LIBRARY) - scratch.size(original);
            assert!(growth <= most, "{linker} {style} {original}: {growth} > {most}");
            scratch.sh("LD_BIND_NOW=1 ./program");
        }
        assert_survives_strip(&scratch);
    }
}

#[test]
fn the_string_table_moves_only_once() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    scratch.library(LIBRARY, &many_symbols(1500), "");
    let first = readelf::set_once(&scratch, LIBRARY, "/first");
    let size = scratch.size(LIBRARY);
    scratch.sh(&format!("for number in $(seq 20); do fix --add-rpath /$number {LIBRARY}; done; ./program"));
    assert_eq!(ElfReport::of(&scratch, LIBRARY).segments.len(), first.segments.len());
    assert!(scratch.size(LIBRARY) < size + 4096);
}

#[test]
fn a_string_table_of_many_megabytes_moves_in_little_memory() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    let names = (0..400).map(|number| format!(".globl {0}{number}\n{0}{number}:\n", "x".repeat(100_000)));
    scratch.write("names.s", names.collect::<String>() + ".section .note.GNU-stack\n");
    scratch.library(LIBRARY, &many_symbols(1500), &format!("{LLD} -s names.s"));
    scratch.sh(&format!(
        "(ulimit -d 20000; fix --jobs 1 --set-rpath '{}' {LIBRARY}); ./program",
        long_path(100)
    ));
}

#[test]
fn large_tables_that_patchelf_has_moved() {
    let scratch = Scratch::with_pair("", "");
    scratch.library(LIBRARY, &many_symbols(1500), "");
    scratch.cc(FILES[1], &format!("{} {PROGRAM}", many_symbols(1500)), "-no-pie -rdynamic");
    // The library's string table then lies amid its last segment, and the program's across its first two.
    for file in FILES {
        scratch.sh(&format!("patchelf --set-rpath /from/patchelf {file}"));
        readelf::set_once(&scratch, file, &long_path(1000));
    }
    // Each run adds a seam.
    scratch.cc("seams", &format!("{} {PROGRAM}", many_symbols(1500)), "-no-pie -rdynamic");
    scratch.sh(&format!(
        "patchelf --set-rpath '{}' seams; patchelf --set-rpath '{}' seams",
        long_path(3000),
        long_path(9000)
    ));
    readelf::set_once(&scratch, "seams", &long_path(10_000));
    scratch.cc("user", PROGRAM, "-Llib -lanswer");
    scratch.sh("export LD_BIND_NOW=1; strip program; ./program; ./seams; LD_LIBRARY_PATH=lib ./user");
}

#[test]
fn padding_that_patchelf_has_put_behind_the_string_table_survives_strip() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    scratch.library(LIBRARY, &many_symbols(1500), &format!("{MOLD} -Wl,--hash-style=sysv"));
    let last_section = scratch.sh(&format!(
        "patchelf --add-needed libm.so.6 {LIBRARY}; patchelf --add-needed libm.so.6 {LIBRARY}
        readelf -WS {LIBRARY} | grep -A1 ' .dynstr ' | tail -n 1"
    ));
    assert!(last_section.contains(".relro_padding"), "{last_section}");
    scratch.sh(&format!("fix --set-rpath '{}' {LIBRARY}; ./program", long_path(1000)));
    assert_eq!(ElfReport::of(&scratch, LIBRARY).run_paths, [format!("RUNPATH {}", long_path(1000))]);
    for tool in STRIPPERS {
        scratch.sh(&format!("{tool} {LIBRARY}; ./program"));
    }
}
