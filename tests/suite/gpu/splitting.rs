//! `therock split`, judged by an independent reader, clang-offload-bundler and the loader.

use std::path::Path;
use std::process::Command;

use super::Workshop;
use crate::support::{Run, checkout};

const SPLIT: &str = "therock split --artifact-dir in --output-dir out --artifact-prefix blas_lib";
const FLATTEN: &str = "$ROCPACK therock artifact-flatten-split blas_lib --artifacts-dir out -o flat";
/// What a program with two wrappers prints.
const REGISTERED: &str = "HIPK 0 kpack_search_paths\nHIPK 1 kpack_search_paths\n";

/// The artifact `in`, whose stage folder is `in/s`.
fn with_artifact(script: &str) -> Workshop {
    let shop = Workshop::new();
    shop.sh(&format!("mkdir -p in/s; echo s >in/artifact_manifest.txt\n{script}"));
    shop
}

fn listing(shop: &Workshop, command: &str) -> String {
    shop.sh(command).stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_wrapper_of_every_kind_of_program_finds_its_own_code() {
    let shop = with_artifact(
        "object a.o gfx942; object b.o gfx942,gfx1100 --offload-compress
        program in/s/bin/pie a.o b.o; program in/s/fixed a.o b.o -no-pie
        program in/s/libexec/a/relr a.o b.o -Wl,-z,pack-relative-relocs; cp -a in before",
    );
    shop.sh(&format!(
        "$ROCPACK {SPLIT} --clang-offload-bundler /absent --verbose; {FLATTEN}; diff -r before in"
    ));
    assert_eq!(listing(&shop, "ls out"), "blas_lib_generic blas_lib_gfx1100 blas_lib_gfx942");
    for program in ["bin/pie", "fixed", "libexec/a/relr"] {
        let judge = format!("read_kpack in/s/{program} flat/{program}; flat/{program}");
        let expected = format!("gfx942\ngfx1100,gfx942\n{REGISTERED}");
        assert_eq!(shop.sh(&judge).stdout, expected);
        assert_eq!(shop.sh(&format!("strip flat/{program}; {judge}")).stdout, expected);
    }
}

#[test]
fn rocrand_is_split_the_same_for_any_number_of_jobs_and_only_once() {
    let shop = with_artifact(r#"mkdir in/s/lib; cp "$(cc -print-file-name=librocrand.so.1)" in/s/lib"#);
    shop.sh(&format!(
        "$ROCPACK {SPLIT} --jobs 1; mv out first; $ROCPACK {SPLIT} --jobs 5; diff -r first out
        for folder in again out; do
          $ROCPACK therock split --artifact-dir out/blas_lib_generic --output-dir $folder --artifact-prefix blas_lib
        done
        diff -r first out; diff -r {{out,again}}/blas_lib_generic
        {FLATTEN}; library=lib/librocrand.so.1; (($(stat -c %s flat/$library) < $(stat -c %s in/s/$library) - 10**7))
        /usr/bin/python3 -c \"import ctypes; assert ctypes.CDLL('flat/$library').rocrand_get_version\"
        read_kpack in/s/$library flat/$library clang-offload-bundler-15"
    ))
    .says("gfx1030");
}

#[test]
fn slow_every_fat_binary_of_the_large_corpus_keeps_its_code() {
    let corpus = Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus-large");
    Command::new(checkout("dist/corpus.sh")).arg("large").arg(&corpus).succeeds();
    let shop = with_artifact(&format!("rmdir in/s; ln -s '{}' in/s", corpus.display()));
    let judged = shop.sh(&format!(
        r#"$ROCPACK {SPLIT}; {FLATTEN}
        for file in $(cd in/s; find lib -name '*.so*' -type f); do
          if [[ $(readelf -SW in/s/$file) == *.hip_fatbin* ]]; then echo $file; read_kpack {{in/s,flat}}/$file clang-offload-bundler-15; fi
        done"#
    ));
    judged.says("librocrand").says("librocsparse");
}

#[test]
fn an_archive_for_one_mode_does_not_hide_the_code_for_both() {
    let shop = with_artifact("object a.o gfx90a:xnack+; object b.o gfx90a; library in/s/lib/liba.so a.o b.o");
    let found = shop.sh(&format!("$ROCPACK -q {SPLIT} >&2; {FLATTEN}; read_kpack {{in/s,flat}}/lib/liba.so"));
    assert_eq!(found.stdout, "gfx90a:xnack+\ngfx90a,gfx90a:xnack+\n");

    shop.sh(&format!("library in/s/lib/liba.so b.o; $ROCPACK {SPLIT}"));
    assert_eq!(listing(&shop, "ls out"), "blas_lib_generic blas_lib_gfx90a");
}

#[test]
fn databases_move_and_other_gpus_are_dropped() {
    let shop = with_artifact(
        "printf 'z\nabsent\nb\n' >>in/artifact_manifest.txt; mkdir -p in/b/lib/rocblas/library/gfx950
        object a.o gfx942,gfx1100; library in/z/lib/liba.so a.o; ln -s liba.so in/z/lib/liba.so.1; ar rc in/z/lib/liba.a a.o
        objcopy --only-keep-debug in/z/lib/liba.so in/s/a.debug
        cd in/b/lib/rocblas/library; touch a_gfx942-xnack+.co a_gfx1100.dat fallback.dat gfx950/index",
    );
    let outcome =
        shop.sh(&format!("$ROCPACK {SPLIT} --split-databases rocblas --gpu-targets gfx942:xnack+ gfx950"));
    outcome.says("no binary has code for gfx950");
    assert_eq!(
        listing(&shop, "cd out; find * ! -type d ! -name artifact_manifest.txt | sort | cut -c10-"),
        "generic/b/lib/rocblas/library/fallback.dat generic/s/a.debug generic/z/lib/liba.a generic/z/lib/liba.so \
         generic/z/lib/liba.so.1 gfx942/b/lib/rocblas/library/a_gfx942-xnack+.co \
         gfx942/z/.kpack/blas_lib_gfx942.kpack gfx950/b/lib/rocblas/library/gfx950/index"
    );
    let manifests =
        ["generic", "gfx942"].map(|name| shop.0.read(&format!("out/blas_lib_{name}/artifact_manifest.txt")));
    assert_eq!(manifests, ["s\nz\nb\n", "b\nz\n"]);
    shop.sh("cmp {in,out/blas_lib_generic}/s/a.debug");
}

#[test]
fn one_build_does_not_overwrite_the_output_of_another() {
    let shop = with_artifact(
        "object a.o gfx942; library in/s/liba.so a.o; mkdir all; cp -a in all/blas_lib_gfx94X; cp -a in all/blas_dev_generic
        library in/s/liba.so -xc /dev/null; cp -a in all/blas_lib_gfx950",
    );
    let batch = "therock split --batch-artifact-parent-dir all --output-dir out";
    shop.0.rocpack(batch).succeeds();
    assert_eq!(listing(&shop, "ls out"), "blas_lib_generic blas_lib_gfx942");
    shop.0.rocpack(SPLIT).exits(1).says("artifact-collision").says("liba.so");
    shop.0.rocpack(&format!("{SPLIT} --host-artifact-target gfx950")).succeeds();
    shop.sh("readelf -S out/blas_lib_generic/s/liba.so; cp -a all/blas_lib_gfx94X all/blas_lib_gfx110X")
        .says(".rocm_kpack_ref");
    shop.0.rocpack(batch).exits(1).says("artifact-collision");
}

#[test]
fn bad_input_names_the_file_and_leaves_no_output() {
    let shop = with_artifact(
        r#"object a.o gfx942; object small.o gfx942 --offload-compress; library good.so a.o
        damage() {
          offset=$(readelf -SW $1 | sed -n "s/.* $2 *PROGBITS *[0-9a-f]* \([0-9a-f]*\) .*/\1/p")
          printf XXXX | dd of=$1 bs=1 seek=$((0x$offset + $3)) conv=notrunc status=none
        }
        cp good.so bundle.so; damage bundle.so .hip_fatbin 0; cp good.so wrapper.so; damage wrapper.so .hipFatBinSegment 0
        library compressed.so small.o; damage compressed.so .hip_fatbin 700; head -c 9000 good.so >truncated.so
        printf '.section .hip_fatbin,"a"\nend: .byte 0\n.data\n.quad end\n' >stray.s; library stray.so a.o -Wa,--noexecstack stray.s"#,
    );
    for (file, options, code) in [
        ("bundle", "", "cannot-split"),
        ("wrapper", "", "cannot-split"),
        ("compressed", "", "cannot-split"),
        ("truncated", "", "cannot-split"),
        ("stray", "", "cannot-split"),
        ("good", "--gpu-targets gfx1100", "no-code-to-split"),
    ] {
        shop.sh(&format!("cp {file}.so in/s/libbad.so"));
        shop.0.rocpack(&format!("{SPLIT} {options}")).exits(1).says(code).says("libbad.so");
        assert!(!shop.0.path("out").exists(), "{file}");
    }
}
