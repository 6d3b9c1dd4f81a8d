//! Building against a base ROCm.

use super::fixture::*;
use crate::support::{Run, Scratch};

/// The base's `runtime` program reaches `low` through `libruntime`, by run paths that the loader prefers to
/// LD_LIBRARY_PATH. The base's own `low` returns 0.
fn write_base(scratch: &Scratch) {
    scratch.sh(
        r#"mkdir -p base/{bin,lib/llvm/lib/cmake/llvm,include/old,.info}; cd base
        echo 7.1.1 >.info/version; touch include/old/low.h; ln -s lib/llvm llvm; ln -s $PWD/lib lib64
        link() { gcc -x c - -Llib -Wl,--disable-new-dtags,-rpath,'$ORIGIN/../lib' "$@"; }
        echo 'int low(void) { return 0; }' | link -shared -o lib/liblow.so
        echo 'int low(void); int runtime(void) { return low(); }' | link -shared -llow -o lib/libruntime.so
        echo 'int runtime(void); int main(void) { return runtime() != 1; }' | link -lruntime -o bin/runtime"#,
    );
}

const LISTING: &str = "find base -printf '%p %y %s %T@ %l\\n' | sort";

#[test]
fn the_sysroot_holds_earlier_stages_in_place_of_the_bases_files() {
    let scratch = Scratch::new();
    write_base(&scratch);
    low_and_high(&scratch);
    scratch.sh("echo 'install(FILES low.h DESTINATION lib64)' >>low/CMakeLists.txt");
    let tests = r#"add_test(NAME loads COMMAND runtime)
add_test(NAME hidden COMMAND sh -c "test -d $ROCM_PATH/include -a ! -e $ROCM_PATH/include/old -a -d $LLVM_DIR")"#;
    script_project(&scratch, "widget", tests);
    widget(
        &scratch,
        "after = ['low']\n[[project]]\nname = 'low'\npackage = false\nreplaces = ['include/old', 'lib/liblow.*']",
    );
    let before = scratch.sh(LISTING).stdout;

    assert_eq!(build(&scratch, "--base base").json()["projects"][1]["tests"]["count"], 2);
    assert_eq!(steps(&build(&scratch, "--base base")), "low:; widget:");
    assert_eq!(scratch.sh(LISTING).stdout, before);

    // Another file system takes no hard links.
    let elsewhere = tempfile::tempdir_in("/dev/shm").unwrap();
    scratch.sh(&format!("cp -a base {0}; ln -sfn lib {0}/base/lib64", elsewhere.path().display()));
    let outcome = build(&scratch, &format!("--base {}/base", elsewhere.path().display()));
    assert!(steps(&outcome).contains(" test"));
}

#[test]
fn a_tarball_is_unpacked_once_and_again_when_it_changes() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &("file(READ ${FILE} TEXT)\n".to_owned() + &showing("${TEXT}")));
    widget(&scratch, "options.FILE = '${base}/share/version'\n[release]\nbase = 'rocm.tar.gz'");
    let pack = |version| {
        scratch.sh(&format!(
            "mkdir -p opt/rocm/share; printf {version} >opt/rocm/share/version; tar czf rocm.tar.gz opt"
        ))
    };
    pack("7.1");
    assert_eq!(seen(build(&scratch, "").says("Unpacking")), "7.1");
    build(&scratch, "").omits("Unpacking").says("Up to date");
    pack("7.2");
    assert_eq!(seen(&build(&scratch, "")), "7.2");

    scratch.sh("truncate -s 100 rocm.tar.gz");
    rocpack(&scratch, "build").exits(1).says("rocm.tar.gz").omits("Configuring");
    rocpack(&scratch, "build --base nowhere").exits(2).says("does not exist");
    rocpack(&scratch, "build --base widget").exits(2).says("has no bin, include, lib or share");
}

#[test]
fn programs_are_looked_for_in_the_base_first() {
    let scratch = Scratch::new();
    scratch.sh(
        "mkdir -p base/{lib,llvm/bin}; printf '#!/bin/sh\\n' >base/llvm/bin/gcc; chmod +x base/llvm/bin/gcc",
    );
    script_project(&scratch, "widget", &showing("${FOUND}"));
    widget(&scratch, "options.FOUND = '${which:gcc}'");
    assert!(seen(&build(&scratch, "--base base")).ends_with("/widget/view/llvm/bin/gcc"));
}

#[test]
fn a_cache_entry_that_leads_past_the_sysroot_is_a_finding() {
    let scratch = Scratch::new();
    scratch.sh("for rocm in base other; do mkdir -p $rocm/{.info,lib}; touch $rocm/{.info/version,lib/libcomgr.so}; done");
    script_project(
        &scratch,
        "widget",
        "find_file(COMGR libcomgr.so PATHS ${CMAKE_SOURCE_DIR}/../${ROCM}/lib NO_DEFAULT_PATH)",
    );
    widget(&scratch, "");
    rocpack(&scratch, "build -D ROCM=other").succeeds().says("warning[foreign-rocm]");
    for _again in 0..2 {
        rocpack(&scratch, "build -D ROCM=other --base base")
            .exits(1)
            .says("COMGR = ")
            .says("other/lib/libcomgr.so");
    }
    build(&scratch, "-D ROCM=other --base base --allow foreign-rocm");
    build(&scratch, "-D ROCM=base --base base").omits("foreign-rocm");
    widget(&scratch, "replaces = ['lib/libcomgr.*']");
    rocpack(&scratch, "build -D ROCM=base --base base").exits(1).says("error[foreign-rocm]");
}

#[test]
fn tests_load_the_library_that_was_built_and_not_the_bases_namesake() {
    let scratch = Scratch::new();
    write_base(&scratch);
    let body =
        "add_library(low SHARED low.c)\nadd_executable(check check.c)\ntarget_link_libraries(check low)
add_test(NAME check COMMAND check)\ninstall(TARGETS low)";
    c_project(&scratch, "widget", body);
    scratch.write("widget/low.c", "int low(void) { return 1; }");
    scratch.write("widget/check.c", "int low(void);\nint main(void) { return low() != 1; }");
    widget(&scratch, "");
    rocpack(&scratch, "build --base base").succeeds().says("1 test passed");
}

#[test]
fn a_build_cannot_write_into_a_base_folder() {
    let scratch = Scratch::new();
    scratch.write("base/share/text", "old");
    widget(&scratch, "");
    script_project(
        &scratch,
        "widget",
        &("file(APPEND $ENV{ROCM_PATH}/share/text new)\n".to_owned() + &showing("done")),
    );
    rocpack(&scratch, "build --base base").exits(1).says("error[write-outside]").says("share/text");
    build(&scratch, "--base base --confinement off");
    assert_eq!(scratch.read("base/share/text"), "old");
}

#[test]
fn an_unconfined_build_that_writes_into_the_base_fails_and_the_tarball_is_unpacked_afresh() {
    let scratch = Scratch::new();
    scratch.sh("mkdir share; printf old >share/text; tar cf base.tar share");
    widget(&scratch, "");
    script_project(&scratch, "widget", "file(APPEND $ENV{ROCM_PATH}/share/text new)");
    rocpack(&scratch, "build --base base.tar --confinement off")
        .exits(1)
        .says("has changed during the build");
    script_project(
        &scratch,
        "widget",
        &("file(READ $ENV{ROCM_PATH}/share/text TEXT)\n".to_owned() + &showing("${TEXT}")),
    );
    assert_eq!(seen(&build(&scratch, "--base base.tar")), "old");
}
