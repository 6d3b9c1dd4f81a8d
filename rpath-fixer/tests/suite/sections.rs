//! Adding a section and dropping the contents of another, as kpack does.

use std::fs::File;

use rpath_fixer::{Error, SectionEdit, SectionEditor};

use crate::layouts::{BFD, FILES, GOLD, LLD, MOLD, assert_survives_strip};
use crate::readelf::ElfReport;
use crate::support::{Scratch, long_path};

const DROPPED_SIZE: u64 = 5_000_123;

/// Defines `NAME`, which returns 42 once both wrappers have the new magic and point to the new section.
fn source(name: &str, align: u32) -> String {
    format!(
        r#"int strcmp(const char *, const char *);
        __attribute__((section(".hip_fatbin"), aligned({align}))) const char {name}_code[{DROPPED_SIZE}] = "old";
        __attribute__((section(".after"))) static const volatile char after[] = "kept";
        __attribute__((section(".wrappers"), used)) static volatile struct {{ long magic; const char *code; }}
            wrappers[] = {{ {{ 1, {name}_code }}, {{ 1, {name}_code + 4096 }} }};
        int {name}(void) {{
            for (int index = 0; index < 2; index++)
                if (wrappers[index].magic != 2 || strcmp(wrappers[index].code, "new")) return 0;
            return after[3] == 't' ? 42 : 0;
        }}"#
    )
}

fn pair(flags: &str, kind: &str, align: u32) -> Scratch {
    let scratch = Scratch::new();
    scratch.library(FILES[0], &source("answer", align), flags);
    let main = source("own", align) + "int answer(void); int main(void) { return answer() + own() != 84; }";
    scratch.cc(FILES[1], &main, &format!("{flags} {kind} -Llib -lanswer -Wl,-rpath,'$ORIGIN/lib'"));
    scratch.fails(1, "./program");
    scratch
}

/// Redirects the first `count` wrappers of the file `name`.
fn split(scratch: &Scratch, name: &str, count: usize) -> Result<(), Error> {
    let file = File::open(scratch.path(name))?;
    let editor = SectionEditor::read(&file)?;
    let code = editor.section(".hip_fatbin")?.unwrap().addresses;
    let wrappers: Vec<u64> =
        editor.section(".wrappers")?.unwrap().addresses.step_by(16).take(count).collect();
    let pointers: Vec<u64> = wrappers.iter().map(|wrapper| wrapper + 8).collect();
    for (&pointer, offset) in pointers.iter().zip([0, 4096]) {
        assert_eq!(editor.pointer(pointer)?, code.start + offset);
    }
    assert_eq!(editor.bytes(&(code.start..code.start + 3))?, b"old");
    let writes: Vec<_> = wrappers.iter().map(|&wrapper| (wrapper, vec![2])).collect();
    let edit = SectionEdit {
        name: ".reference",
        contents: b"new\0",
        pointers: &pointers,
        writes: &writes,
        dropped: Some(".hip_fatbin"),
    };
    let mut output = Vec::new();
    editor.write(&edit, &mut output).inspect_err(|_| assert!(output.is_empty()))?;
    scratch.write(name, output);
    Ok(())
}

#[track_caller]
fn assert_splits(scratch: &Scratch, least_saving: u64) {
    for name in FILES {
        let (size, old) = (scratch.size(name), ElfReport::of(scratch, name));
        split(scratch, name, 2).unwrap();
        assert!(scratch.size(name) + least_saving < size, "{name}: {size} became {}", scratch.size(name));
        let new = ElfReport::of(scratch, name);
        new.assert_no_new_complaints(&old);
        assert_eq!(new.suits_old_kernels(), old.suits_old_kernels());
        let said =
            scratch.sh(&format!("readelf -WS {name} | grep ' .hip_fatbin '; readelf -p .reference {name}"));
        assert!(said.contains(" NOBITS ") && said.contains("]  new\n"), "{said}");
    }
    scratch.sh("./program");
}

#[track_caller]
fn assert_splits_and_survives_other_tools(scratch: &Scratch, least_saving: u64) {
    assert_splits(scratch, least_saving);
    assert_survives_strip(scratch);
    for tool in ["fix", "patchelf"] {
        scratch.sh(&format!(
            "rm -r copy; mkdir copy; cp -r lib program copy; cd copy
             for file in program lib/libanswer.so; do {tool} --set-rpath '{}' $file; done; ./program",
            long_path(500)
        ));
    }
}

#[test]
fn files_of_every_linker_work_and_can_be_stripped_and_edited_again() {
    for linker in [BFD, GOLD, LLD, MOLD] {
        for kind in ["-pie", "-no-pie"] {
            assert_splits_and_survives_other_tools(&pair(linker, kind, 4096), DROPPED_SIZE - 30_000);
        }
    }
}

#[test]
fn packed_relocations_and_a_section_that_starts_amid_a_page() {
    assert_splits_and_survives_other_tools(
        &pair("-Wl,-Bsymbolic,-z,pack-relative-relocs", "", 8),
        DROPPED_SIZE - 30_000,
    );
}

#[test]
fn segments_that_are_aligned_to_two_megabytes_stay_so() {
    assert_splits_and_survives_other_tools(
        &pair("-Wl,-z,max-page-size=0x200000,-z,noseparate-code", "", 4096),
        4_000_000,
    );
}

#[test]
fn a_file_whose_run_path_has_been_edited() {
    for tool in ["fix", "patchelf"] {
        let scratch = pair("", "", 4096);
        scratch.sh(&format!(
            "for file in program lib/*; do {tool} --set-rpath '{}' $file; done",
            long_path(100)
        ));
        assert_splits(&scratch, DROPPED_SIZE - 30_000);
    }
}

#[test]
fn a_pointer_that_is_left_in_the_dropped_section_is_refused() {
    for flags in ["", "-Wl,-Bsymbolic", "-Wl,-Bsymbolic,-z,pack-relative-relocs"] {
        let error = split(&pair(flags, "", 4096), FILES[0], 1).unwrap_err().to_string();
        assert!(error.contains("would still point into .hip_fatbin"), "{flags}: {error}");
    }
}

#[test]
fn debians_rocrand_loads_without_its_gpu_code() {
    let scratch = Scratch::new();
    let file = File::open("/usr/lib/x86_64-linux-gnu/librocrand.so.1").unwrap();
    let editor = SectionEditor::read(&file).unwrap();
    let code = editor.section(".hip_fatbin").unwrap().unwrap().addresses;
    let wrappers = editor.section(".hipFatBinSegment").unwrap().unwrap().addresses.step_by(24);
    let pointers: Vec<u64> = wrappers.map(|wrapper| wrapper + 8).collect();
    assert!(pointers.iter().all(|&pointer| code.contains(&editor.pointer(pointer).unwrap())));
    let edit = SectionEdit {
        name: ".reference",
        contents: b"new",
        pointers: &pointers,
        writes: &[],
        dropped: Some(".hip_fatbin"),
    };
    editor.write(&edit, &mut File::create(scratch.path("split.so")).unwrap()).unwrap();
    assert!(scratch.size("split.so") + (code.end - code.start) < file.metadata().unwrap().len() + 100_000);
    // `ldd -r` maps and relocates it, and does not show the HIP runtime a reference that it cannot read.
    let said = scratch.sh("chmod +x split.so; ldd -r ./split.so; strip split.so; ldd -r ./split.so");
    assert!(said.matches("libamdhip64").count() >= 2 && !said.contains("undefined"), "{said}");
}
