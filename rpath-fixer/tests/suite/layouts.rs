//! Every linker, kind of file and machine, with a run path that grows, shrinks and goes.

use crate::readelf::{self, ElfReport};
use crate::support::{LIBRARY, STRIPPERS, Scratch, long_path, many_symbols};

pub const BFD: &str = "-fuse-ld=bfd";
pub const GOLD: &str = "-fuse-ld=gold";
pub const LLD: &str = "-fuse-ld=lld";
pub const MOLD: &str = "-fuse-ld=mold";
/// The tables of a pair are small, and padding makes most of its growth.
const FEW_PAGES: u64 = 6 * 4096;
pub const FILES: [&str; 2] = ["lib/libanswer.so", "program"];

/// Takes both files of a pair through a series of edits, and runs the program after each.
fn edit_pair(scratch: &Scratch) {
    for file in FILES {
        let size = scratch.size(file);
        let mut reading = ElfReport::of(scratch, file);
        for path in [long_path(100), long_path(900), "$ORIGIN/lib".into()] {
            reading = readelf::set(scratch, file, &reading, &path);
            scratch.sh(if file == "program" { "./program" } else { "LD_LIBRARY_PATH=lib ./program" });
        }
        assert!(scratch.size(file) <= size + FEW_PAGES, "{file} grew from {size} to {}", scratch.size(file));
        scratch.sh(&format!("cp {file} removed"));
        readelf::edit(scratch, "removed", &reading, "--remove-rpath", None);
    }
    scratch.sh("LD_LIBRARY_PATH=lib ./removed");
}

pub fn assert_survives_strip(scratch: &Scratch) {
    for tool in STRIPPERS.into_iter().chain(["objcopy"]) {
        scratch.sh(&format!(
            "rm -rf copy; mkdir copy; cp -r lib program copy; cd copy
             for file in program lib/libanswer.so; do objcopy --only-keep-debug $file debug; done
             {tool} program; {tool} lib/libanswer.so; ./program"
        ));
    }
}

fn every_kind(linker: &str) {
    for (kind, old_path) in
        [("-pie", ""), ("-no-pie", "-Wl,-rpath,/old"), ("-no-pie", ""), ("-pie", "-Wl,-rpath,/old")]
    {
        let scratch =
            Scratch::with_pair(&format!("{linker} {old_path}"), &format!("{linker} {kind} {old_path}"));
        edit_pair(&scratch);
        assert_survives_strip(&scratch);
    }
}

#[test]
fn gnu_ld() {
    every_kind(BFD);
}

#[test]
fn gold() {
    every_kind(GOLD);
}

#[test]
fn lld() {
    every_kind(LLD);
}

#[test]
fn mold() {
    every_kind(MOLD);
}

#[test]
fn files_without_section_headers() {
    for (linker, kind) in [(BFD, "-no-pie"), (GOLD, "-pie"), (LLD, "-pie"), (MOLD, "-no-pie")] {
        let flags = format!("{linker} -Wl,-rpath,/old");
        let scratch = Scratch::with_pair(&flags, &format!("{flags} {kind}"));
        scratch.sh("llvm-strip --strip-sections program lib/libanswer.so");
        edit_pair(&scratch);
    }
}

#[test]
fn files_that_patchelf_has_edited() {
    for (linker, kind) in [(BFD, "-no-pie"), (BFD, "-pie"), (LLD, "-pie")] {
        let scratch = Scratch::with_pair(linker, &format!("{linker} {kind}"));
        scratch
            .sh("for file in program lib/libanswer.so; do patchelf --set-rpath /from/patchelf $file; done");
        edit_pair(&scratch);
    }
}

#[test]
fn patchelf_can_edit_the_result() {
    let cases = |linker| [(linker, "-pie", 0), (linker, "-no-pie", 1500)];
    for (linker, kind, symbols) in [BFD, GOLD, LLD, MOLD].into_iter().flat_map(cases) {
        let flags = format!("{linker} -Wl,--build-id");
        let scratch = Scratch::with_pair("", &format!("{flags} {kind}"));
        scratch.library(FILES[0], &many_symbols(symbols), &flags);
        let build_ids = || scratch.sh("readelf -n program lib/libanswer.so | grep 'Build ID'");
        let before = build_ids();
        for file in FILES {
            scratch.sh(&format!("fix --set-rpath /first {file}; fix --set-rpath /the/second {file}"));
            scratch.sh(&format!("patchelf --set-rpath '{}' {file}", long_path(200)));
        }
        scratch.sh("./program");
        assert_eq!(build_ids(), before, "{linker} {symbols}");
    }
}

#[test]
fn a_program_without_sections_keeps_its_build_id_when_headers_cannot_grow() {
    let scratch = Scratch::new();
    scratch.cc(
        "program",
        "char big[1 << 20]; int main(void) { return big[5]; }",
        &format!("{GOLD} -Wl,--build-id"),
    );
    scratch.sh("llvm-strip --strip-sections program; fix --set-rpath /first program; truncate -s +9 program");
    readelf::set_once(&scratch, "program", &long_path(100));
    scratch.sh("./program");
}

#[test]
fn thirty_two_bits() {
    for linker in [BFD, LLD] {
        let scratch = Scratch::with_pair(&format!("-m32 {linker}"), &format!("-m32 {linker}"));
        edit_pair(&scratch);
        assert_survives_strip(&scratch);
    }
}

#[test]
fn a_full_dynamic_table_stays_if_it_can_give_up_a_hint() {
    let scratch = Scratch::with_pair(LLD, LLD);
    let old = ElfReport::of(&scratch, "program");
    let new = readelf::set(&scratch, "program", &old, "$ORIGIN/lib");
    assert_eq!(new.segment("DYNAMIC"), old.segment("DYNAMIC"));
    scratch.sh("./program");
}

#[test]
fn a_full_dynamic_table_without_hints_moves() {
    let flags = "-Wl,--spare-dynamic-tags=0,-z,nocombreloc";
    let scratch = Scratch::with_pair(flags, flags);
    let old = ElfReport::of(&scratch, "program");
    edit_pair(&scratch);
    assert_ne!(ElfReport::of(&scratch, "program").segment("DYNAMIC"), old.segment("DYNAMIC"));
    assert_survives_strip(&scratch);
}

#[test]
fn other_machines() {
    let scratch = Scratch::new();
    scratch.write("library.c", LIBRARY);
    for target in ["aarch64", "armv7", "powerpc64", "powerpc64le", "powerpc", "riscv64", "s390x", "mips"] {
        scratch.sh(&format!(
            "clang --target={target}-linux-gnu -w -fPIC -c library.c
             ld.lld -shared library.o -o library.so --build-id"
        ));
        let old = readelf::set_once(&scratch, "library.so", &long_path(300));
        let old = readelf::set(&scratch, "library.so", &old, "$ORIGIN");
        readelf::edit(&scratch, "library.so", &old, "--remove-rpath", None);
    }
}

#[test]
fn the_mips_debugger_entry_keeps_its_target() {
    let scratch = Scratch::new();
    scratch.write("start.c", "void __start(void) {}");
    scratch.sh("clang --target=mips-linux-gnu -fPIC -c start.c
         ld.lld -pie start.o -o program -rpath /old -dynamic-linker /lib/ld.so.1");
    let target = || {
        let table = scratch.sh("readelf -d program | grep '^ 0x'");
        let (slot, line) = table.lines().enumerate().find(|(_, line)| line.contains("RLD_MAP_REL")).unwrap();
        let distance = u32::from_str_radix(line.rsplit("0x").next().unwrap(), 16).unwrap();
        let start = ElfReport::of(&scratch, "program").segment("DYNAMIC").unwrap().address as u32;
        distance.wrapping_add(start + 8 * slot as u32)
    };
    let before = target();
    scratch.sh("fix --remove-rpath program");
    assert_eq!(target(), before);
}

#[test]
fn gdb_finds_the_symbols_of_files_stripped_before_or_after() {
    let split = "for file in program lib/libanswer.so; do
                     objcopy --only-keep-debug $file $file.debug; strip $file
                     objcopy --add-gnu-debuglink=$file.debug $file
                 done";
    let edit = format!("fix --set-rpath '{}' program lib/libanswer.so", long_path(100));
    for steps in [[split, &edit], [&edit, split]] {
        let scratch = Scratch::with_pair("-g", "-g");
        scratch.sh(&format!("{}; ./program", steps.join("\n")));
        for (file, function) in FILES.into_iter().zip(["answer", "main"]) {
            let said = scratch.sh(&format!("gdb -nx -batch -ex 'info line {function}' {file}"));
            assert!(said.contains("source.c\" starts at address"), "{said}");
        }
    }
}
