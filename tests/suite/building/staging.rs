//! What a build is given, and where its files go.

use super::fixture::*;
use crate::support::{Run, Scratch};

#[test]
fn components_are_staged_apart_and_hidden_ones_only_when_claimed() {
    let scratch = Scratch::new();
    script_project(
        &scratch,
        "widget",
        r#"install(FILES a DESTINATION lib COMPONENT runtime)
install(FILES a DESTINATION /etc COMPONENT runtime)
install(FILES a DESTINATION claimed COMPONENT claimed EXCLUDE_FROM_ALL)
install(FILES a DESTINATION unclaimed COMPONENT unclaimed EXCLUDE_FROM_ALL)
add_subdirectory(sub)
add_subdirectory(vendored EXCLUDE_FROM_ALL)"#,
    );
    scratch.write("widget/a", "");
    scratch.write(
        "widget/sub/CMakeLists.txt",
        r#"install(CODE [[file(WRITE $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/made "")]] COMPONENT code)"#,
    );
    scratch.write(
        "widget/vendored/CMakeLists.txt",
        "install(FILES ../a DESTINATION vendored COMPONENT vendored)",
    );
    widget(&scratch, "[[project.package]]\nname = 'widget'\nrest = true\ncomponents = ['claimed']");
    build(&scratch, "--prefix '/opt/a b'");
    assert_eq!(
        staged_files(&scratch, "widget"),
        "claimed/opt/a b/claimed/a\ncode/opt/a b/made\nruntime/etc/a\nruntime/opt/a b/lib/a\n"
    );
}

#[test]
fn the_users_umask_and_install_variables_do_not_reach_the_stage() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing(""));
    widget(&scratch, "");
    scratch.sh("umask 077; DESTDIR=$PWD/elsewhere CMAKE_INSTALL_MODE=ABS_SYMLINK $ROCPACK build");
    let modes = scratch.sh(&format!("cd {}; stat -c %A share share/seen", stage("widget"))).stdout;
    assert_eq!(modes, "drwxr-xr-x\n-rw-r--r--\n");
    assert!(!scratch.path("elsewhere").exists());
}

#[test]
fn gpu_targets_are_passed_under_the_usual_names_or_the_projects_own() {
    let scratch = Scratch::new();
    script_project(
        &scratch,
        "widget",
        &showing("${GPU_TARGETS}|${AMDGPU_TARGETS}|${CMAKE_HIP_ARCHITECTURES}|${OWN}"),
    );
    widget(&scratch, "[release]\ngpu-targets = ['gfx906']");
    assert_eq!(seen(&build(&scratch, "")), "gfx906|gfx906|gfx906|");
    widget(&scratch, "gpu-target-options = ['OWN']");
    assert_eq!(seen(&build(&scratch, "--gpu-targets 'GFX90A:xnack+, gfx94X'")), "|||gfx90a:xnack+;gfx942");
}

#[test]
fn a_failure_shows_the_end_of_its_log_and_stops_only_what_comes_after() {
    let scratch = Scratch::new();
    low_and_high(&scratch);
    script_project(&scratch, "other", &showing(""));
    manifest(&scratch, &(scratch.read("rocpack.toml") + "[[project]]\nname = 'other'"));
    scratch.write("low/low.c", "#error the fault\n");
    rocpack(&scratch, "build")
        .exits(1)
        .says("compiling low failed")
        .says("#error the fault")
        .says("low/logs/build.log")
        .says("Staging other")
        .omits("Configuring high");
    scratch.write("low/low.c", "int low(void) { return 1; }\n");
    assert_eq!(steps(&build(&scratch, "")), "low: build stage; high: configure build test stage; other:");
}

#[test]
fn steps_run_one_at_a_time() {
    let scratch = Scratch::new();
    low_and_high(&scratch);
    for (arguments, ran) in [
        ("--step configure --project low", "low: configure"),
        ("--step configure", "low: build stage; high: configure"),
        ("--step build", "low:; high: build"),
        ("--step test", "low:; high: test"),
        ("--step test", "low:; high: test"),
        ("--step stage", "low:; high: stage"),
        ("", "low:; high:"),
    ] {
        assert_eq!(steps(&build(&scratch, arguments)), ran, "{arguments}");
    }
}

#[test]
fn a_later_project_finds_a_tree_and_files_that_spell_out_the_prefix() {
    let scratch = Scratch::new();
    scratch.write("made/include/made.h", "");
    scratch.write(
        "made/lib/pkgconfig/made.pc",
        "prefix=/opt/rocm\nName: made\nDescription:\nVersion: 1\nCflags: -I${prefix}/include\n",
    );
    scratch.write(
        "made/lib/cmake/made/made-config.cmake",
        "set(MADE \"/opt/rocm/include;/opt/rocm-7/include\")",
    );
    let body = "find_package(made REQUIRED)\nexecute_process(COMMAND pkg-config --cflags made OUTPUT_VARIABLE FLAGS)\n";
    script_project(&scratch, "widget", &(body.to_owned() + &showing("${MADE} ${FLAGS}")));
    widget(&scratch, "after = ['made']\n[[project]]\nname = 'made'\ntree = 'made'\nversion = '1'");
    let view = scratch.path(".rocpack/builds/default/widget/view").display().to_string();
    assert_eq!(
        seen(&build(&scratch, "")).trim().replace(&view, "VIEW"),
        "VIEW/include;/opt/rocm-7/include -IVIEW/include"
    );
    assert!(scratch.read("made/lib/pkgconfig/made.pc").starts_with("prefix=/opt/rocm\n"));
}

#[test]
fn a_project_that_installs_its_whole_source_gets_no_folder_of_rocpack() {
    let scratch = Scratch::new();
    let rules = "install(DIRECTORY ./ DESTINATION share/a)
        install(DIRECTORY ${CMAKE_SOURCE_DIR} data DESTINATION share/b FILES_MATCHING PATTERN *.txt)";
    script_project(&scratch, "widget", rules);
    scratch.write("widget/data/release.json", "{ \"mine\": true }");
    scratch.write("widget/rocpack.toml", "[[project]]\nname = 'widget'\nsource = '.'");
    scratch.sh("mv widget 'c++ (1)'");
    let pack = "cd c++*; $ROCPACK pack --format tgz >&2; tar -tf out/*.tar.gz";
    let first = scratch.sh(pack);
    first.says("share/a/data/release.json").omits(".rocpack");
    scratch.sh(pack).says("Up to date");
    assert_eq!(
        scratch.sh(&format!("echo >>c++*/CMakeLists.txt; {pack}")).says("Staging").stdout,
        first.stdout
    );
}
