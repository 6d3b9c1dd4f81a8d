//! A rerun redoes what has changed, and stages what a first run would.

use super::fixture::*;
use crate::support::{Run, Scratch};

fn run_high(scratch: &Scratch) -> String {
    scratch.sh(&format!("LD_LIBRARY_PATH={}/lib {}/bin/high", stage("low"), stage("high"))).stdout
}

#[test]
fn a_change_reaches_the_projects_that_come_after_it_and_no_others() {
    let scratch = Scratch::new();
    low_and_high(&scratch);
    assert_eq!(steps(&build(&scratch, "")), "low: configure build stage; high: configure build test stage");
    assert_eq!(steps(&build(&scratch, "")), "low:; high:");

    scratch.sh("echo '// A comment.' >>low/low.c");
    assert_eq!(steps(&build(&scratch, "")), "low: build; high:");

    scratch.sh("sed -i 's/LOW, low()/LOW, low() + 4/' high/high.c");
    assert_eq!(steps(&build(&scratch, "")), "low:; high: build test stage");
    assert_eq!(run_high(&scratch), "1 5");

    scratch.sh("sed -i 's/LOW 1/LOW 2/' low/low.h");
    assert_eq!(steps(&build(&scratch, "")), "low: stage; high: configure build test stage");
    assert_eq!(run_high(&scratch), "2 5");
}

#[test]
fn a_file_that_changes_without_becoming_newer_is_not_missed() {
    let scratch = Scratch::new();
    low_and_high(&scratch);
    scratch.sh("touch -d 2020-01-01 low/low.[ch]; touch -d 1969-12-31 low/README");
    build(&scratch, "");
    scratch
        .sh("for f in low/low.[ch]; do text=$(tr 1 7 <$f); echo \"$text\" >$f; touch -d 2020-01-01 $f; done");
    build(&scratch, "");
    assert_eq!(run_high(&scratch), "7 7");
}

#[test]
fn a_file_that_is_no_longer_installed_goes() {
    let scratch = Scratch::new();
    let body = "file(GLOB NAMES RELATIVE ${CMAKE_SOURCE_DIR} *.in)
foreach(name ${NAMES} ${GPU_TARGETS})\nfile(WRITE ${CMAKE_BINARY_DIR}/made/${name} \"\")\nendforeach()
install(DIRECTORY ${CMAKE_BINARY_DIR}/made ${CMAKE_SOURCE_DIR}/../outside DESTINATION .)";
    script_project(&scratch, "widget", body);
    widget(&scratch, "");
    scratch.sh("mkdir outside; touch widget/{a,b}.in outside/{c,d}");
    let staged_after = |script, targets| {
        scratch.sh(script);
        build(&scratch, &format!("--gpu-targets {targets}"));
        staged_files(&scratch, "widget")
            .lines()
            .map(|path| path.rsplit('/').next().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(staged_after(":", "gfx90a,gfx942"), "a.in b.in gfx90a gfx942 c d");
    assert_eq!(staged_after(":", "gfx942"), "a.in b.in gfx942 c d");
    assert_eq!(staged_after("rm widget/b.in", "gfx942"), "a.in gfx942 c d");
    assert_eq!(staged_after("rm outside/d", "gfx942"), "a.in gfx942 c");
    assert_eq!(
        staged_after("cd .rocpack/*/*/*/stage/all/opt/rocm; rm outside/c; touch e", "gfx942"),
        "a.in gfx942 c"
    );
    assert_eq!(staged_after("rm -r .rocpack/*/*/*/build", "gfx942"), "a.in gfx942 c");
    assert_eq!(
        staged_after("echo '{' >.rocpack/builds/default/widget/state.json", "gfx942"),
        "a.in gfx942 c"
    );
}

#[test]
fn what_cmake_caches_or_does_not_watch_is_not_kept() {
    let scratch = Scratch::new();
    let body = "option(FAST \"\" ON)\nfile(READ \"${CMAKE_SOURCE_DIR}/name.txt\" NAME)
execute_process(COMMAND git describe --tags WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE TAG)\n";
    script_project(
        &scratch,
        "widget",
        &(body.to_owned() + &showing("${FAST} ${GIVEN} ${NAME} $ENV{PATCH} ${TAG}")),
    );
    widget(&scratch, "");
    let commit = "git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m a";
    scratch.sh(&format!("printf a >widget/name.txt; git init -q; {commit}; git tag v1"));
    let seen_after = |script: &str, arguments: &str, patch| {
        scratch.sh(script);
        seen(&rocpack(&scratch, &format!("build --json {arguments}")).env("PATCH", patch).succeeds())
    };
    assert_eq!(seen_after(":", "-D GIVEN=yes", "1"), "ON yes a 1 v1\n");
    assert_eq!(seen_after(":", "", "1"), "ON  a 1 v1\n");
    assert_eq!(seen_after(":", "", "2"), "ON  a 2 v1\n");
    assert_eq!(seen_after("printf b >widget/name.txt", "", "2"), "ON  b 2 v1\n");
    assert_eq!(seen_after("sed -i 's/ ON)/ OFF)/' widget/CMakeLists.txt", "", "2"), "OFF  b 2 v1\n");
    assert_eq!(seen_after(&format!("{commit}; git tag v2"), "", "2"), "OFF  b 2 v2\n");
}

#[test]
fn a_compiler_that_is_replaced_in_place_compiles_again() {
    let scratch = Scratch::new();
    c_project(&scratch, "widget", "add_executable(widget main.c)\ninstall(TARGETS widget)");
    scratch.write("widget/main.c", "int main(void) { return STATUS; }");
    widget(&scratch, "cc = 'tools/cc'\nlauncher = 'none'");
    for status in [3, 42] {
        scratch.write("tools/cc", format!("#!/bin/sh\nexec gcc -DSTATUS={status} \"$@\"\n"));
        scratch.sh("chmod +x tools/cc");
        build(&scratch, "");
        scratch.command(scratch.path(stage("widget") + "/bin/widget")).exits(status);
    }
}

#[test]
fn make_reruns_as_exactly_as_ninja() {
    let scratch = Scratch::new();
    low_and_high(&scratch);
    manifest(&scratch, &(scratch.read("rocpack.toml") + "[build]\ngenerator = 'make'"));
    build(&scratch, "");
    assert_eq!(steps(&build(&scratch, "")), "low:; high:");
    scratch.sh("sed -i s/1/3/ low/low.[ch]");
    build(&scratch, "");
    assert_eq!(run_high(&scratch), "3 3");
}

#[test]
fn the_work_folder_may_lie_among_the_sources() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing(""));
    scratch.write("widget/rocpack.toml", "[[project]]\nname = 'widget'\nsource = '.'");
    build(&scratch, "widget --work-dir widget/work");
    assert_eq!(steps(&build(&scratch, "widget --work-dir widget/work")), "widget:");
    rocpack(&scratch, "build widget --work-dir widget").exits(2).says("would mix its files");
}

/// Replaces `from` by `to` in a file, and keeps its size, its date and its inode.
fn forge(file: &str, from: char, to: char) -> String {
    format!("cp -p {file} before; tr {from} {to} <before >{file}; touch -r before {file}; rm before")
}

#[test]
fn other_bytes_with_the_same_size_and_date_are_never_shipped_as_unchanged() {
    let scratch = Scratch::new();
    c_project(
        &scratch,
        "widget",
        "add_executable(widget main.c)\ninstall(TARGETS widget)
target_include_directories(widget PRIVATE $ENV{ROCM_PATH}/include)",
    );
    scratch.write("widget/main.c", "#include <base.h>\nint main(void) { return BASE + DRIVER; }");
    scratch.write("base/include/base.h", "#define BASE 1\n");
    scratch.write("driver", "#!/bin/sh\nexec gcc -DDRIVER=10 \"$@\"\n");
    scratch.sh("chmod +x driver; touch -d 2020-01-01 widget/main.c base/include/base.h");
    widget(&scratch, "cc = './driver'\nenv.CCACHE_SLOPPINESS = 'include_file_ctime'");
    let tar = "tar cf base.tar --mtime=2020-01-01 base; touch -d 2020-01-01 base.tar";
    for (edit, base, status) in [
        (":".to_owned(), "base", 11),
        (forge("base/include/base.h", '1', '2'), "base", 12),
        (forge("driver", '1', '2'), "base", 22),
        (tar.to_owned(), "base.tar", 22),
        (forge("base/include/base.h", '2', '3') + ";" + tar, "base.tar", 23),
    ] {
        scratch.sh(&edit);
        rocpack(&scratch, &format!("pack --strip --format tgz --base {base}")).succeeds();
        scratch.sh(&format!(
            "rm -rf x; mkdir x; tar xf out/*.tar.gz -C x; $(find x -type f -name widget) || [ $? = {status} ]"
        ));
    }
}

#[test]
fn tests_run_again_when_a_script_outside_the_sources_changes() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", "add_test(NAME outside COMMAND sh ${CMAKE_SOURCE_DIR}/../test.sh)");
    widget(&scratch, "");
    scratch.write("test.sh", "exit 0");
    build(&scratch, "");
    assert_eq!(steps(&build(&scratch, "")), "widget:");
    scratch.sh(&forge("test.sh", '0', '1'));
    rocpack(&scratch, "build").exits(1).says("error[test-failed]");
}

#[test]
fn what_a_built_program_generates_follows_its_source_though_no_rule_says_so() {
    let scratch = Scratch::new();
    let body = "add_executable(generate main.c)\nadd_custom_command(OUTPUT seen COMMAND generate >seen)
add_custom_target(all-seen ALL DEPENDS seen)\ninstall(FILES ${CMAKE_BINARY_DIR}/seen DESTINATION share)";
    c_project(&scratch, "widget", body);
    widget(&scratch, "");
    for text in ["old", "new"] {
        scratch
            .write("widget/main.c", format!("#include <stdio.h>\nint main(void) {{ printf(\"{text}\"); }}"));
        assert_eq!(seen(&build(&scratch, "")), text);
    }
}

#[test]
fn a_new_header_that_shadows_another_is_compiled() {
    let scratch = Scratch::new();
    let body = "add_executable(widget main.c)\ntarget_include_directories(widget PRIVATE first second)\ninstall(TARGETS widget)";
    c_project(&scratch, "widget", body);
    widget(&scratch, "");
    scratch.write("widget/main.c", "#include <a.h>\nint main(void) { return A; }");
    scratch.write("widget/first/other.h", "");
    for (folder, status) in [("second", 1), ("first", 7)] {
        scratch.write(&format!("widget/{folder}/a.h"), format!("#define A {status}"));
        build(&scratch, "");
        scratch.command(scratch.path(stage("widget")).join("bin/widget")).exits(status);
    }
}

#[test]
fn a_compiler_cache_behind_a_link_is_no_input() {
    let scratch = Scratch::new();
    low_and_high(&scratch);
    scratch.sh("mkdir elsewhere; ln -s elsewhere ccache");
    build(&scratch, "");
    assert_eq!(steps(&build(&scratch, "")), "low:; high:");
}
