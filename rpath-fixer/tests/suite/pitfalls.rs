//! Ways in which run path editors have broken binaries.

use std::os::unix::fs::{FileExt, MetadataExt};

use crate::readelf::{self, ElfReport};
use crate::support::{LIBRARY, PROGRAM, STRIPPERS, Scratch, long_path};

/// The flags that link with GNU ld's own script, changed so that code follows the program headers.
fn code_first(scratch: &Scratch, kind: &str) -> String {
    let script =
        scratch.sh(&format!("ld --verbose -z noseparate-code {kind} | sed '1,/^====/d; /^====/,$d'"));
    let init = "SIZEOF_HEADERS;\n.init : { KEEP(*(SORT_NONE(.init))) }";
    scratch.write("first.ld", script.replacen("SIZEOF_HEADERS;", init, 1));
    format!("{kind} -Wl,-z,noseparate-code,-T,first.ld")
}

#[test]
fn code_behind_a_librarys_headers_stays_and_the_headers_move_twice() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    scratch.library("lib/libanswer.so", LIBRARY, &code_first(&scratch, "-shared"));
    let moved = readelf::set_once(&scratch, "lib/libanswer.so", &long_path(100));
    assert!(moved.segments_offset > 4096);
    scratch.sh("./program");
    let moved = readelf::set(&scratch, "lib/libanswer.so", &moved, &long_path(5000));
    // With bytes behind the last segment, that cannot grow, and the table has to move again.
    scratch.sh("./program; truncate -s +8 lib/libanswer.so");
    let again = readelf::set(&scratch, "lib/libanswer.so", &moved, &long_path(9000));
    assert!(again.segments_offset > moved.segments_offset);
    scratch.sh("./program");
}

#[test]
fn moved_program_headers_survive_strip() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    scratch.library("edited.so", LIBRARY, &code_first(&scratch, "-shared"));
    readelf::set_once(&scratch, "edited.so", &long_path(100));
    for tool in STRIPPERS {
        scratch.sh(&format!("{tool} edited.so -o lib/libanswer.so; ./program"));
    }
}

#[test]
fn a_library_sees_its_own_moved_headers() {
    let scratch = Scratch::with_pair("", "");
    let counts_loads = r#"
        #define _GNU_SOURCE
        #include <link.h>
        #include <string.h>
        static int count(struct dl_phdr_info *file, size_t size, void *loads) {
            for (int i = 0; i < file->dlpi_phnum; i++)
                *(int *)loads += strstr(file->dlpi_name, "libanswer") && file->dlpi_phdr[i].p_type == PT_LOAD;
            return 0;
        }
        int main(void) { int loads = 0; dl_iterate_phdr(count, &loads); return loads; }"#;
    scratch.cc("count", counts_loads, "-Wl,--no-as-needed,-rpath,'$ORIGIN/lib' -Llib -lanswer");
    scratch.library(
        "lib/libanswer.so",
        &format!("char big[1 << 20]; {LIBRARY}"),
        &code_first(&scratch, "-shared"),
    );
    scratch.sh("llvm-strip --strip-sections lib/libanswer.so");
    let new = readelf::set_once(&scratch, "lib/libanswer.so", &long_path(100));
    assert!(new.segments_offset > 4096);
    scratch.fails(new.loads().len() as i32, "./count");
}

#[test]
fn a_program_without_room_for_a_header_suits_old_kernels_whatever_its_bss() {
    for (kind, bss) in [("-pie", "1"), ("-no-pie", "1"), ("-pie", "1 << 30"), ("-no-pie", "1 << 30")] {
        let scratch = Scratch::with_pair("", "");
        let flags = format!("-Llib -lanswer {}", code_first(&scratch, kind));
        scratch.cc("program", &format!("char big[{bss}]; {PROGRAM}"), &flags);
        let size = scratch.size("program");
        assert!(readelf::set_once(&scratch, "program", &long_path(3000)).suits_old_kernels());
        assert!(scratch.size("program") < size + (80 << 10));
        for tool in STRIPPERS {
            scratch.sh(&format!("./program; {tool} program -o stripped; ./stripped"));
            assert!(ElfReport::of(&scratch, "stripped").suits_old_kernels(), "{tool} {kind} {bss}");
        }
    }
}

#[test]
fn a_large_bss_costs_no_padding() {
    let scratch = Scratch::with_pair("", "");
    scratch.cc("program", &format!("char big[1 << 30]; {PROGRAM}"), "-pie -Llib -lanswer");
    let size = scratch.size("program");
    assert_eq!(readelf::set_once(&scratch, "program", &long_path(1000)).segments_offset, 64);
    assert!(scratch.size("program") < size + 4096);
    scratch.sh("./program");
}

#[test]
fn a_library_of_five_gibibytes_is_edited_and_copied_in_little_memory() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,'$ORIGIN/lib'");
    let path = long_path(100);
    scratch.sh(&format!(
        "truncate -s 5G lib/libanswer.so
         (ulimit -d 32768; fix --set-rpath '{path}' lib/libanswer.so; fix --add-rpath /x --output copy.so lib/libanswer.so)
         ./program; mv copy.so lib/libanswer.so; ./program"
    ));
    assert!(scratch.sh("readelf -d lib/libanswer.so").contains(&format!("[{path}:/x]")));
    let metadata = scratch.path("lib/libanswer.so").metadata().unwrap();
    assert!(metadata.len() > 5 << 30 && metadata.blocks() * 512 < 16 << 20);
}

#[test]
fn appended_data_stays_at_the_end_or_the_edit_is_refused() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,/room/for/a/short/one");
    scratch.sh("echo payload >> program; cp program before");
    let said = scratch.fails(1, &format!("fix --set-rpath '{}' program", long_path(100)));
    assert!(said.contains("data is appended to this file"), "{said}");
    let end =
        scratch.sh("cmp before program; fix --set-rpath '$ORIGIN/lib' program; ./program; tail -c 8 program");
    assert_eq!(end, "payload\n");
}

#[test]
fn a_name_that_is_the_tail_of_the_run_path_stays() {
    let sharers = [
        ("extern int lib; int f(void) { return lib; }", ""),
        ("int f;", "-Wl,-soname,lib"),
        ("int f;", "-Wl,--version-script,versions"),
        ("int f;", "-Wl,-soname,/longer/x/lib"),
    ];
    for (source, flags) in sharers {
        let scratch = Scratch::new();
        scratch.write("versions", "lib { global: *; };");
        scratch.cc("original", source, &format!("-shared -fPIC -Wl,-rpath,/x/lib {flags}"));
        let old = ElfReport::of(&scratch, "original");
        for path in ["/y", "/yyyy", "/y/bin"] {
            scratch.sh("cp original edited");
            readelf::set(&scratch, "edited", &old, path);
        }
        readelf::edit(&scratch, "original", &old, "--remove-rpath", None);
    }
}

#[test]
fn the_old_run_path_leaves_no_trace() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,/origin/builder/secret");
    for flags in
        ["--remove-rpath".into(), "--set-rpath /a".into(), format!("--set-rpath '{}'", long_path(50))]
    {
        scratch.fails(1, &format!("fix {flags} program --output edited; grep -a secret edited"));
    }
}

#[test]
fn overlapping_note_segments_move_together() {
    let scratch = Scratch::with_pair("", "-Wl,--build-id -fcf-protection");
    // Stretches the first PT_NOTE over the second, as linkers did before they sorted notes by alignment.
    let old = ElfReport::of(&scratch, "program");
    let notes: Vec<_> = old.segments.iter().enumerate().filter(|(_, it)| it.kind == "NOTE").collect();
    let ((index, first), (_, second)) = (notes[0], notes[1]);
    let size = (second.offset + second.file_size - first.offset).to_le_bytes();
    let file = std::fs::File::options().write(true).open(scratch.path("program")).unwrap();
    file.write_all_at(&[size, size].concat(), 64 + 56 * index as u64 + 32).unwrap();
    drop(file);

    let new = readelf::set_once(&scratch, "program", &long_path(5000));
    let moved: Vec<_> = new.segments.iter().filter(|it| it.kind == "NOTE").collect();
    assert!(moved[0].offset > first.offset);
    assert_eq!(moved[1].offset - moved[0].offset, second.offset - first.offset);
    scratch.sh("./program");
}

#[test]
fn a_few_bytes_of_data_behind_the_tables_are_not_taken_for_padding() {
    let scratch = Scratch::new();
    let source = format!("const char word[] = \"ok\"; int {};", "a_long_name".repeat(1000));
    scratch.library("lib/libword.so", &source, "-fuse-ld=lld -Wl,-rpath,/old");
    let reads = "extern const char word[]; int main(void) { return word[0] != 'o'; }";
    scratch.cc("program", reads, "-fPIC -Llib -lword -Wl,-rpath,'$ORIGIN/lib'");
    // Without section headers, nothing tells of the `.rodata` between `.rela.plt` and `.eh_frame_hdr`.
    scratch.sh("llvm-strip --strip-sections lib/libword.so -o bare
        for length in $(seq 100 4 300); do
            fix --set-rpath /$(printf %0${length}d 0) bare --output lib/libword.so; ./program
        done");
}

#[test]
fn symbols_for_the_file_header_do_not_follow_the_first_section() {
    let scratch = Scratch::with_pair("", "-fuse-ld=mold");
    let addresses = || {
        ["__ehdr_start", "\\.interp"]
            .map(|name| scratch.sh(&format!("readelf -sW program | grep ' {name}$'")))
    };
    let [header, interpreter] = addresses();
    readelf::set_once(&scratch, "program", "$ORIGIN/lib");
    assert_eq!(addresses()[0], header);
    assert_ne!(addresses()[1], interpreter);
}

#[test]
fn alignment_comes_from_the_file() {
    for page in [0x1000, 0x10000, 0x20_0000] {
        let flags = format!("-Wl,-z,noseparate-code,-z,max-page-size={page:#x}");
        let scratch = Scratch::with_pair(&flags, &flags);
        for file in ["lib/libanswer.so", "program"] {
            let size = scratch.size(file);
            assert_eq!(
                readelf::set_once(&scratch, file, &long_path(100)).loads().last().unwrap().align,
                page
            );
            assert!(scratch.size(file) <= size + 5 * 4096);
        }
        scratch.sh("./program; strip program lib/libanswer.so; ./program");
    }
}

#[test]
fn of_two_run_paths_only_the_new_one_remains() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,/new,--audit,/older");
    // Turns DT_AUDIT into DT_RPATH: older linkers wrote both tags.
    let mut bytes = scratch.read("program");
    let audit = bytes.chunks(8).position(|word| word == 0x6fff_fefc_u64.to_le_bytes()).unwrap() * 8;
    bytes[audit..audit + 8].copy_from_slice(&15_u64.to_le_bytes());
    scratch.write("program", bytes);
    assert_eq!(ElfReport::of(&scratch, "program").run_paths.len(), 2);
    assert_eq!(scratch.sh("fix --print-rpath program"), "/new\n");
    readelf::set_once(&scratch, "program", "/new");
}
