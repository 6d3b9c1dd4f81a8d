//! What a manifest expects of a build, and the options that follow from whether tests will run.

use super::fixture::*;
use crate::support::{Run, Scratch};

#[test]
fn a_cache_value_that_is_not_as_expected_is_refused_on_every_run() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &format!("find_file(GIZMO gizmo.h)\n{}", showing("")));
    widget(
        &scratch,
        "expect = [{ name = 'gizmos', cache.GIZMO = true, unless.PLAIN = true, help = 'get some' }]",
    );
    for command in ["build", "build", "pack"] {
        rocpack(&scratch, command)
            .exits(1)
            .says("widget is built without gizmos")
            .says("GIZMO is GIZMO-NOTFOUND; expected a true value")
            .says("get some");
    }
    build(&scratch, "--allow missing-feature");
    rocpack(&scratch, "plan").exits(1).says("missing-feature");
    build(&scratch, "-D PLAIN=1");
    scratch.write("base/include/gizmo.h", "");
    build(&scratch, "--base base").omits("missing-feature");
}

#[test]
fn a_library_that_does_not_link_what_is_expected_is_refused() {
    let scratch = Scratch::new();
    let body = "add_library(widget SHARED w.c)\ntarget_link_libraries(widget -Wl,--no-as-needed ${MATH})\ninstall(TARGETS widget)";
    c_project(&scratch, "widget", body);
    scratch.write("widget/w.c", "int w;");
    let expect =
        |files| format!("expect = [{{ name = 'sums', files = ['{files}'], links = ['libm.so.*'] }}]");
    widget(&scratch, &expect("lib/libwidget.so*"));
    for _again in 0..2 {
        rocpack(&scratch, "pack").exits(1).says("lib/libwidget.so does not link libm.so.*");
    }
    build(&scratch, "-D MATH=m");
    widget(&scratch, &expect("lib/libwidgte.so*"));
    rocpack(&scratch, "build -D MATH=m").exits(1).says("no program or library matches");
}

#[test]
fn tests_are_compiled_only_when_they_will_run_and_nothing_else_is_compiled_twice() {
    let scratch = Scratch::new();
    let body = "add_executable(widget main.c)\ninstall(TARGETS widget)
        if(TESTS)\nadd_executable(check check.c)\nadd_test(NAME check COMMAND check)\nendif()";
    c_project(&scratch, "widget", body);
    scratch.write("widget/main.c", "int main(void) { return 0; }");
    scratch.write("widget/check.c", "broken");
    widget(&scratch, "test.build-options = ['TESTS']");
    let compiled = || scratch.read(".rocpack/builds/default/widget/logs/build.log");

    rocpack(&scratch, "pack").succeeds();
    rocpack(&scratch, "build --step build").exits(1).says("check.c");
    build(&scratch, "--step build --no-test");
    rocpack(&scratch, "build --no-test -D TESTS=ON --work-dir other").exits(1).says("check.c");

    scratch.write("widget/check.c", "int main(void) { return 0; }");
    rocpack(&scratch, "build").succeeds().says("1 test passed");
    assert!(compiled().contains("check.c") && !compiled().contains("main.c"), "{}", compiled());
    rocpack(&scratch, "pack").succeeds().says("Up to date").omits("Configuring");
    rocpack(&scratch, "plan").succeeds().omits("stale-stage");
    assert_eq!(steps(&build(&scratch, "")), "widget:");

    scratch.write("widget/check.c", "broken again");
    rocpack(&scratch, "pack").succeeds().omits("Compiling");
}

#[test]
fn a_source_file_is_the_first_that_the_revision_has() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", &showing("${FILE}"));
    widget(&scratch, "options.FILE = '${source-file:NOTES.md|NOTES}'");
    assert_eq!(seen(&build(&scratch, "")), "");
    for name in ["NOTES", "NOTES.md"] {
        scratch.write(&format!("widget/{name}"), "");
        assert!(seen(&build(&scratch, "")).ends_with(&format!("/widget/{name}")));
    }
}
