//! A file grows by a few pages, however many symbols it has and however often it is edited.

use crate::judge::{self, Reading};
use crate::layouts::{BFD, FEW_PAGES, FILES, GOLD, LLD, MOLD, assert_survives_strip};
use crate::support::{PROGRAM, STRIPPERS, Scratch, long_path, many_symbols};

/// Even the smallest table that has an entry for each is larger than a few pages.
const MANY_SYMBOLS: u64 = 15_000;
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
fn large_tables_slide_aside_and_the_file_grows_by_a_few_pages() {
    let library = "lib/libanswer.so";
    for linker in [BFD, GOLD, LLD, MOLD] {
        let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
        scratch.library(library, &many_symbols(MANY_SYMBOLS), &format!("{linker} -Wl,--hash-style=both"));
        scratch.sh(&format!("cp {library} whole; llvm-strip --strip-sections whole -o bare"));
        for original in ["bare", "whole"] {
            scratch.sh(&format!("cp {original} {library}"));
            let mut reading = Reading::of(&scratch, library);
            for length in [20, 100, 1000] {
                reading = judge::set(&scratch, library, &reading, &long_path(length));
                let growth = scratch.size(library) - scratch.size(original);
                assert!(growth <= FEW_PAGES, "{linker} {original} {length}: {growth}");
                assert_eq!(reading.segments_offset, 64);
                scratch.sh("LD_BIND_NOW=1 ./program");
            }
        }
        assert_survives_strip(&scratch);
    }
}

#[test]
fn for_a_run_path_of_several_pages_the_smallest_large_table_leaves() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    scratch.library("lib/libanswer.so", &many_symbols(MANY_SYMBOLS), BFD);
    let size = scratch.size("lib/libanswer.so");
    judge::set_once(&scratch, "lib/libanswer.so", &long_path(20_000));
    let versions = 2 * MANY_SYMBOLS;
    assert!(scratch.size("lib/libanswer.so") <= size + versions + FEW_PAGES);
    scratch.sh("LD_BIND_NOW=1 ./program");
}

#[test]
fn edits_do_not_pile_up() {
    let scratch = Scratch::with_pair("", "");
    let first = judge::set_once(&scratch, "program", "$ORIGIN/lib");
    let size = scratch.size("program");
    scratch.sh("for number in $(seq 20); do fix --add-rpath /$number program; done; ./program");
    assert_eq!(Reading::of(&scratch, "program").segments.len(), first.segments.len());
    assert!(scratch.size("program") < size + 4096);
}

#[test]
fn where_the_small_tables_leave_too_little_room_a_hash_table_shrinks() {
    let scratch = Scratch::with_pair("", "");
    scratch.cc("many.o", &many_symbols(MANY_SYMBOLS), "-c -fPIC");
    scratch.cc(
        "program",
        FINDER,
        &format!("-D_GNU_SOURCE -DCOUNT={MANY_SYMBOLS} -Llib -lanswer -Wl,-rpath,'$ORIGIN/lib'"),
    );
    for (linker, style) in [BFD, GOLD, LLD, MOLD].into_iter().flat_map(|it| [(it, "gnu"), (it, "sysv")]) {
        scratch.sh(&format!(
            "gcc -shared many.o {linker} -Wl,--hash-style={style} -o whole; llvm-strip --strip-sections whole -o bare"
        ));
        for original in ["bare", "whole"] {
            scratch.sh(&format!("cp {original} {LIBRARY}"));
            let reading = judge::set_once(&scratch, LIBRARY, &long_path(3000));
            judge::set(&scratch, LIBRARY, &reading, &long_path(4000));
            let growth = scratch.size(LIBRARY) - scratch.size(original);
            assert!(growth <= FEW_PAGES, "{linker} {style} {original}: {growth}");
            scratch.sh("./program");
        }
        assert_survives_strip(&scratch);
    }
}

#[test]
fn a_library_without_any_small_table_gets_no_new_segment() {
    for linker in [GOLD, LLD] {
        let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
        let symbols: String = (0..MANY_SYMBOLS).map(|number| format!("char s{number};")).collect();
        let source = symbols + "int answer(void) { return 42; }";
        scratch.library(LIBRARY, &source, &format!("{linker} -nostdlib -Wl,--build-id=none,-rpath,/old"));
        let size = scratch.size(LIBRARY);
        scratch.sh(&format!("fix --set-rpath '{}' --output copied {LIBRARY}", long_path(100)));
        judge::set_once(&scratch, LIBRARY, &long_path(100));
        assert_eq!(scratch.size(LIBRARY), size);
        assert!(scratch.read(LIBRARY) == scratch.read("copied"));
        assert_survives_strip(&scratch);
    }
}

#[test]
fn a_hash_table_shrinks_only_so_far() {
    let scratch = Scratch::new();
    scratch.library(LIBRARY, &many_symbols(MANY_SYMBOLS), "-Wl,--hash-style=both");
    let sizes = scratch.sh(&format!(
        "for length in $(seq 1000 1000 30000); do fix --set-rpath $(printf /%0${{length}}d 0) {LIBRARY}; done
        llvm-readelf --hash-table --gnu-hash-table {LIBRARY} | awk '/Num (Buckets|Mask Words)/ {{ print $NF }}'"
    ));
    let sizes: Vec<u64> = sizes.lines().map(|size| size.parse().unwrap()).collect();
    let [buckets, _, filter_words] = sizes[..] else { panic!("{sizes:?}") };
    assert!(buckets * 4 >= MANY_SYMBOLS && filter_words * 64 >= 2 * MANY_SYMBOLS, "{sizes:?}");
}

#[test]
fn a_string_table_of_many_megabytes_slides_in_little_memory() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    let names = (0..400).map(|number| format!(".globl {0}{number}\n{0}{number}:\n", "x".repeat(100_000)));
    scratch.write("names.s", names.collect::<String>() + ".section .note.GNU-stack\n");
    scratch.library(LIBRARY, &many_symbols(1500), &format!("{LLD} -s names.s"));
    let size = scratch.size(LIBRARY);
    scratch.sh(&format!(
        "(ulimit -d 20000; fix --jobs 1 --set-rpath '{}' {LIBRARY}); ./program",
        long_path(100)
    ));
    assert!(scratch.size(LIBRARY) <= size + FEW_PAGES);
}

#[test]
fn large_tables_that_patchelf_has_moved() {
    let scratch = Scratch::with_pair("", "");
    scratch.library(LIBRARY, &many_symbols(1500), "");
    scratch.cc(FILES[1], &format!("{} {PROGRAM}", many_symbols(1500)), "-no-pie -rdynamic");
    // The library's string table then lies amid its last segment, and the program's across its first two.
    for file in FILES {
        scratch.sh(&format!("patchelf --set-rpath /from/patchelf {file}"));
        let size = scratch.size(file);
        judge::set_once(&scratch, file, &long_path(1000));
        assert!(scratch.size(file) <= size + FEW_PAGES, "{file}");
    }
    // Each run adds a seam.
    scratch.cc("seams", &format!("{} {PROGRAM}", many_symbols(1500)), "-no-pie -rdynamic");
    scratch.sh(&format!(
        "patchelf --set-rpath '{}' seams; patchelf --set-rpath '{}' seams",
        long_path(3000),
        long_path(9000)
    ));
    judge::set_once(&scratch, "seams", &long_path(10_000));
    scratch.cc("user", PROGRAM, "-Llib -lanswer");
    scratch.sh("export LD_BIND_NOW=1; strip program; ./program; ./seams; LD_LIBRARY_PATH=lib ./user");
}

#[test]
fn padding_that_patchelf_has_put_behind_the_string_table_slides() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    scratch.library(LIBRARY, &many_symbols(1500), &format!("{MOLD} -Wl,--hash-style=sysv"));
    let last_section = scratch.sh(&format!(
        "patchelf --add-needed libm.so.6 {LIBRARY}; patchelf --add-needed libm.so.6 {LIBRARY}
        readelf -WS {LIBRARY} | grep -A1 ' .dynstr ' | tail -n 1"
    ));
    assert!(last_section.contains(".relro_padding"), "{last_section}");
    let size = scratch.size(LIBRARY);
    scratch.sh(&format!("fix --set-rpath '{}' {LIBRARY}; ./program", long_path(1000)));
    assert_eq!(Reading::of(&scratch, LIBRARY).run_paths, [format!("RUNPATH {}", long_path(1000))]);
    assert!(scratch.size(LIBRARY) <= size + FEW_PAGES);
    for tool in STRIPPERS {
        scratch.sh(&format!("{tool} {LIBRARY}; ./program"));
    }
}

#[test]
fn the_room_of_one_run_path_serves_the_next() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    scratch.library("whole", &many_symbols(MANY_SYMBOLS), "");
    scratch.sh("llvm-strip --strip-sections whole -o bare");
    for (original, between) in [("whole", ":"), ("bare", ":"), ("whole", "fix"), ("bare", "fix")] {
        scratch.sh(&format!(
            "cp {original} {LIBRARY}
            for number in $(seq 60); do
                path=$path/folder/$number:; {between} --remove-rpath {LIBRARY}; fix --set-rpath $path {LIBRARY}
            done
            ./program"
        ));
        assert!(scratch.size(LIBRARY) <= scratch.size(original) + FEW_PAGES, "{original} {between}");
        let filter =
            |file| scratch.sh(&format!("llvm-readelf --gnu-hash-table {file} 2>&1 | grep 'Mask Words'"));
        assert_eq!(filter(LIBRARY), filter(original));
    }
}
