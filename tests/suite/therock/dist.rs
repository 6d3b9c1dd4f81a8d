//! `dist`, from artifacts.

use super::{files, sh, words};
use crate::support::{Run, Scratch};

/// The files and links in the tarball that `arguments` give, without those that every tarball has.
#[track_caller]
fn members(scratch: &Scratch, arguments: &str, name: &str) -> String {
    words(&sh(scratch, &format!("therock dist artifacts --version 7.1.0 {arguments} >/dev/null
        tar -tf out/therock-dist-linux-{name}-7.1.0.tar.gz | grep -v -e '/$' -e .info -e dist_info | cut -c3-")))
}

#[test]
fn a_tarball_takes_the_generic_artifacts_and_those_of_its_gpus() {
    let scratch = Scratch::new();
    sh(&scratch, "for name in a_lib_generic a_test_generic b_lib_gfx110X-all c_lib_gfx1101 c_lib_gfx942:xnack+ c_lib_gfx950 fftw3_lib_generic
        do put $(artifact $name)/$name; done");
    assert_eq!(
        members(&scratch, "--family GFX110x-ALL", "gfx110X-all"),
        "a_lib_generic b_lib_gfx110X-all c_lib_gfx1101"
    );
    assert_eq!(
        members(&scratch, "--family gfx950 --tests", "gfx950-tests"),
        "a_lib_generic a_test_generic c_lib_gfx950 fftw3_lib_generic"
    );
    let both = "--family 'gfx94X-dcgpu;gfx950-dcgpu'";
    assert_eq!(members(&scratch, both, "gfx94X-dcgpu"), "a_lib_generic c_lib_gfx942:xnack+");
    assert_eq!(
        members(&scratch, &format!("{both} --multiarch"), "multiarch"),
        "a_lib_generic c_lib_gfx942:xnack+ c_lib_gfx950"
    );
    scratch
        .rocpack("therock dist artifacts --version 7.1.0 --family gfx90a")
        .exits(1)
        .says("no artifact is for gfx90a");
    scratch
        .rocpack("therock dist artifacts --version 7.1.0 --family gfx94X-dgpu")
        .exits(2)
        .says("gfx94X-dcgpu");
    scratch.rocpack("therock dist out --version 7.1.0 --family gfx950").exits(2).says("holds none");
}

#[test]
fn a_tarball_has_the_layout_and_runs_wherever_it_is_unpacked() {
    let scratch = Scratch::new();
    let outcome = sh(
        &scratch,
        r#"lib=$(artifact llvm_lib_generic)/lib/llvm/lib/libanswer.so; library $lib
        program $(artifact llvm_run_generic)/lib/llvm/bin/amdclang $lib -Wl,-rpath,'$ORIGIN/../lib'
        archive_all; name=therock-dist-linux-gfx110X-dgpu-7.1.0a20260101.tar.gz
        for source in artifacts archives; do
          therock dist $source --family gfx110X-dgpu --version 7.1.0a20260101 -o from-$source
        done 2>&1
        cmp from-{artifacts,archives}/$name; (cd from-archives; sha256sum -c $name.sha256sum)
        [[ $(tar -tf from-archives/$name | sed -n 1p) == ./ ]]
        mkdir rocm; tar -C rocm -xf from-archives/$name; rocm/bin/amdclang; rocm/llvm/bin/amdclang"#,
    );
    outcome.omits("warning");
    assert_eq!(
        files(&scratch, "rocm"),
        ".info/version bin/amdclang lib/llvm/bin/amdclang lib/llvm/lib/libanswer.so llvm share/therock/dist_info.json"
    );
    assert_eq!(scratch.read("rocm/.info/version"), "7.1.0\n");
    assert!(scratch.read("rocm/share/therock/dist_info.json").contains(r#""gfx1100;gfx1101;gfx1102""#));
}

#[test]
fn a_library_that_is_nowhere_blocks_the_tarball() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        "library ./libanswer.so; stage=$(artifact a_run_generic); program $stage/bin/tool libanswer.so
        put $stage/.info/version 7.0.0; archive_all",
    );
    let dist = |arguments: &str| {
        scratch.rocpack(&format!("therock dist --family gfx942 --version 7.1.0 {arguments}"))
    };
    for source in ["artifacts", "archives"] {
        dist(source).exits(1).says("bin/tool needs libanswer.so").omits("libc.so.6").omits("Writing");
        assert!(!scratch.path("out").exists());
    }
    dist("archives --allow unresolved-library:bin/other").exits(1);
    dist("archives --allow unresolved-library:bin/tool").succeeds().says("it says \"7.0.0\"");
    sh(&scratch, "library $(artifact a_lib_generic)/lib/libanswer.so");
    dist("artifacts").succeeds().says("library-off-run-path");
}

#[test]
fn gaps_in_the_gpu_code_are_warnings_and_one_mode_of_a_gpu_is_enough() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        r#"stage=$(artifact a_lib_generic); clang=$(sh "$CHECKOUT/examples/profiler-stack/sdk/cmake/find-clang.sh")
        put ./fat.hip '__attribute__((device)) int x = 1;'
        $clang -nogpulib -nogpuinc -fPIC --offload-arch={gfx906:xnack-,gfx1010} -c fat.hip
        library $stage/lib/libfat.so fat.o
        library ./plain.so; put reference; objcopy --add-section .rocm_kpack_ref=reference plain.so $stage/lib/libsplit.so
        archive_all"#,
    );
    let dist =
        |family: &str| scratch.rocpack(&format!("therock dist archives --version 7.1.0 --family {family}"));
    dist("gfx101X-dgpu")
        .succeeds()
        .says("warning[gpu-target-missing]")
        .says("lib/libfat.so")
        .says("no code for gfx1011, gfx1012")
        .omits("libsplit");
    dist("gfx906").succeeds().says("lib/libfat.so: gfx1010").omits("warning");
}

#[test]
fn a_collision_or_a_damaged_archive_leaves_no_tarball() {
    let scratch = Scratch::new();
    sh(
        &scratch,
        "for gpu in gfx942 gfx950; do put $(artifact blas_lib_$gpu)/lib/libblas.so $gpu; done; archive_all",
    );
    let dist = |arguments: &str| {
        scratch.rocpack(&format!("therock dist archives --version 7.1.0 --family gfx942,gfx950 {arguments}"))
    };
    dist("--multiarch").exits(1).says("blas_lib_gfx942.tar.zst").says("blas_lib_gfx950.tar.zst");
    sh(&scratch, "truncate -s -1 archives/blas_lib_gfx950.tar.zst");
    dist("").exits(1).says("wrong-hash");
    assert!(!scratch.path("out").exists());
}

#[test]
fn the_command_line_of_therocks_workflow_writes_every_tarball() {
    let scratch = Scratch::new();
    let dist = "therock dist --run-id=1 --run-github-repo= --dist-amdgpu-families='gfx94X-dcgpu;gfx950-dcgpu' \
        --platform=linux --package-version=7.1.0 --output-dir=out --include-test-tarballs";
    scratch.rocpack(dist).exits(2).says("no-artifacts");
    sh(
        &scratch,
        r#"for name in a_test_generic b_lib_gfx942 b_lib_gfx950; do put $(artifact $name)/$name; done
        put $(artifact base_lib_generic)/share/therock/therock_manifest.json '{"flags": {"KPACK_SPLIT_ARTIFACTS": true}}'"#,
    );
    scratch.rocpack(dist).succeeds();
    assert_eq!(
        words(&sh(&scratch, "ls out | sed -n 's/therock-dist-linux-\\(.*\\)-7.1.0.tar.gz$/\\1/p'")),
        "gfx94X-dcgpu gfx94X-dcgpu-tests gfx950-dcgpu gfx950-dcgpu-tests multiarch multiarch-tests"
    );
    sh(&scratch, "tar -tf out/*multiarch-tests*.gz").says("a_test_generic").says("gfx942").says("gfx950");
}
