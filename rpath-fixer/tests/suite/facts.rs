//! The facts of files from real compilers.

use std::fs::File;

use rpath_fixer::{DynamicSymbols, Edit, ElfFacts, ElfKind, Machine, RunPath, Tag, main_machine};

use crate::readelf::ElfReport;
use crate::support::{LIBRARY, Scratch, long_path};

fn facts(scratch: &Scratch, file: &str) -> ElfFacts {
    ElfFacts::read(&File::open(scratch.path(file)).unwrap()).unwrap().unwrap()
}

#[test]
fn names_versions_and_symbols_with_and_without_section_headers() {
    for hash in ["gnu", "sysv"] {
        let scratch = Scratch::new();
        scratch.write("versions", "ANSWER_1 { global: answer; local: *; }; ANSWER_2 { } ANSWER_1;");
        let flags = format!("-g -Wl,--version-script,versions,--build-id=0xc0ffee01,--hash-style={hash}");
        scratch.library("libanswer.so.1", LIBRARY, &format!("{flags},--disable-new-dtags,-rpath,/a:/b"));
        scratch.sh("llvm-strip --strip-sections libanswer.so.1 -o bare");

        let expected = ElfFacts {
            soname: Some("libanswer.so.1".into()),
            needed: vec!["libc.so.6".into()],
            version_needs: [("libc.so.6".into(), vec!["GLIBC_2.2.5".into()])].into(),
            version_definitions: vec!["ANSWER_1".into(), "ANSWER_2".into()],
            run_path: Some(RunPath::parse(Tag::Rpath, "/a:/b")),
            build_id: Some("c0ffee01".into()),
            has_gnu_hash: hash == "gnu",
            ..ElfFacts::new(ElfKind::Library, Machine::X86_64)
        };
        assert_eq!(facts(&scratch, "bare"), expected);
        assert_eq!(facts(&scratch, "libanswer.so.1"), ElfFacts { has_debug_info: true, ..expected });
        for file in ["libanswer.so.1", "bare"] {
            let mut symbols = DynamicSymbols::read(&scratch.read(file)[..]).unwrap();
            symbols.defined.sort();
            assert_eq!(symbols.defined, ["ANSWER_1", "ANSWER_2", "answer"]);
            let strong: Vec<_> =
                symbols.undefined.iter().filter(|it| !it.is_weak).map(|it| &it.name).collect();
            assert_eq!(strong, ["puts"]);
        }
    }
}

#[test]
fn each_kind_is_known_and_only_dynamic_host_files_are_touched() {
    let scratch = Scratch::with_pair("-g", "-g");
    scratch.write("empty.c", "int main(void) { return 0; }");
    scratch.sh(
        "gcc empty.c -static -o static; gcc empty.c -static-pie -o static-pie; gcc empty.c -c -o object
         objcopy --only-keep-debug program gnu.debug; eu-strip -f eu.debug -o stripped program; rm stripped
         cp /lib64/ld-linux-x86-64.so.2 loader; cp $(gcc -print-file-name=libc.so.6) libc
         clang --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -c empty.c -o gpu.o
         ld.lld -shared gpu.o -o gpu",
    );
    let kinds = [
        ("program", ElfKind::Executable),
        ("libc", ElfKind::Library),
        ("static", ElfKind::StaticExecutable),
        ("static-pie", ElfKind::StaticExecutable),
        ("object", ElfKind::Object),
        ("gnu.debug", ElfKind::Debug),
        ("eu.debug", ElfKind::Debug),
        ("loader", ElfKind::Loader),
        ("gpu.o", ElfKind::GpuCode),
        ("gpu", ElfKind::GpuCode),
    ];
    let before = kinds.map(|(file, kind)| {
        assert_eq!(facts(&scratch, file).kind, kind, "{file}");
        scratch.read(file)
    });
    scratch.sh("fix .; ./program; ./static-pie");
    for ((file, kind), before) in kinds.into_iter().zip(before) {
        if !kind.takes_run_path() {
            assert!(scratch.fails(1, &format!("fix --set-rpath /x {file}")).contains("takes no run path"));
        }
        assert_eq!(scratch.read(file) != before, kind.takes_run_path(), "{file}");
    }
    assert_eq!(facts(&scratch, "gpu").flags & 0xff, 0x3f, "the number of gfx90a");
}

#[test]
fn the_gpu_sections_are_found() {
    let scratch = Scratch::new();
    let source = r#"__attribute__((section(".hip_fatbin"))) const char code[6] = "bundle";
                    __attribute__((section(".rocm_kpack_ref"))) const char reference[] = "x";"#;
    scratch.library("libgpu.so", source, "");
    let facts = facts(&scratch, "libgpu.so");
    let fatbin = facts.fatbin.unwrap();
    assert_eq!(&scratch.read("libgpu.so")[fatbin.start as usize..fatbin.end as usize], b"bundle");
    assert!(facts.has_kpack_ref);
}

#[test]
fn executables_decide_the_machine_and_else_most_libraries() {
    let [program, library, foreign] = [
        (ElfKind::Executable, Machine::AARCH64),
        (ElfKind::Library, Machine::X86_64),
        (ElfKind::Library, Machine::I386),
    ]
    .map(|(kind, machine)| ElfFacts::new(kind, machine));
    assert_eq!(main_machine([&library, &library, &program]), Some(Machine::AARCH64));
    assert_eq!(main_machine([&foreign, &library, &foreign]), Some(Machine::I386));
    assert_eq!(main_machine([&foreign, &library]), Some(Machine::X86_64));
    assert_eq!(main_machine([]), None);
}

#[test]
fn an_edit_in_a_stream_gives_the_same_bytes_as_one_in_place() {
    let scratch = Scratch::with_pair("", "-Wl,-rpath,/old");
    let (mut bytes, wanted) = (scratch.read("program"), RunPath::parse(Tag::Runpath, &long_path(100)));
    let edit = Edit::plan(&bytes[..], Some(&wanted)).unwrap().unwrap();
    bytes.resize(edit.final_size as usize, 0);
    for (index, window) in bytes.chunks_mut(37).enumerate() {
        edit.apply(index as u64 * 37, window);
    }
    assert_eq!(Edit::plan(&bytes[..], Some(&wanted)).unwrap(), None);
    scratch.sh(&format!("fix --set-rpath '{wanted}' program; ./program"));
    assert!(scratch.read("program") == bytes);
    assert_eq!(ElfReport::of(&scratch, "program").run_paths, [format!("RUNPATH {wanted}")]);
}
