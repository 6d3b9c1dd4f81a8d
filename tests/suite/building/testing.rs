//! ctest: which tests run, and what fails the run.

use super::fixture::*;
use crate::support::{Run, Scratch};

fn three_tests(scratch: &Scratch) {
    let body = r#"foreach(name unit-a unit-b scratch)
  add_test(NAME ${name} COMMAND sh -c "echo ${name}$MARK >>${CMAKE_SOURCE_DIR}/../ran")
endforeach()
set_tests_properties(unit-b PROPERTIES LABELS network)
set_tests_properties(scratch PROPERTIES LABELS gpu)"#;
    script_project(scratch, "widget", body);
}

#[test]
fn filters_choose_the_tests() {
    let scratch = Scratch::new();
    three_tests(&scratch);
    let per_gpu =
        "test.exclude-labels = 'network'\ntest.gpu.MI300 = { exclude-labels = 'gpu', env.MARK = '!' }";
    for (keys, arguments, ran) in [
        ("test = { exclude = '', exclude-labels = [''] }", "-- -E '' -LE '' -R ''", "scratch unit-a unit-b"),
        ("test = { include = '^unit', exclude = ['x', 'b$'] }", "", "unit-a"),
        ("test.include-labels = ['gpu', 'network']", "", "scratch unit-b"),
        (per_gpu, "--test-gpu navi3", "scratch unit-a"),
        (per_gpu, "--test-gpu mi300", "unit-a!"),
        (per_gpu, "-- -LE gpu", "unit-a"),
        ("", "-- -R scr", "scratch"),
        ("", "--no-test", ""),
        ("test.run = false", "", ""),
    ] {
        scratch.write("ran", "");
        widget(&scratch, &format!("{keys}\n{WRITABLE}"));
        build(&scratch, arguments);
        assert_eq!(scratch.sh("sort ran | xargs").stdout.trim(), ran, "{keys} {arguments}");
    }
}

#[test]
fn a_filter_that_selects_nothing_or_cannot_be_read_fails() {
    let scratch = Scratch::new();
    three_tests(&scratch);
    widget(&scratch, "test.exclude = '.'");
    rocpack(&scratch, "build").exits(1).says("`-E .` selects none of the tests of widget");
    widget(&scratch, "test.exclude = '*scratch'");
    rocpack(&scratch, "build").exits(2).says("ctest cannot read a pattern");
    widget(&scratch, WRITABLE);
    rocpack(&scratch, "build -- -R nothing").exits(1).says("selects no test in any project");
    rocpack(&scratch, "build -- --no-such-option -R nothing").exits(1);

    script_project(&scratch, "widget", "");
    widget(&scratch, "test.exclude = 'slow'");
    rocpack(&scratch, "build").succeeds().says("no tests run");
    widget(&scratch, "test.include = 'unit'");
    rocpack(&scratch, "build").exits(1).says("selects none");
}

#[test]
fn failures_retries_and_time_outs_reach_the_exit_status_and_junit() {
    let scratch = Scratch::new();
    let body = r#"add_test(NAME flaky COMMAND sh -c "rm second || { touch second; echo not yet; false; }")
add_test(NAME hangs COMMAND sleep 600)"#;
    script_project(&scratch, "widget", body);
    let junit = || scratch.read(".rocpack/builds/default/widget/logs/junit.xml");
    widget(&scratch, "test.timeout = 1");
    rocpack(&scratch, "build").exits(1).says("not yet").says("hangs (Timeout)").omits("Staging");
    assert!(junit().contains("failures=\"2\""), "{}", junit());

    scratch.sh("rm .rocpack/builds/default/widget/build/second");
    widget(&scratch, "test = { retries = 1, exclude = 'hangs' }");
    rocpack(&scratch, "build").succeeds().says("1 test passed");
    assert!(junit().contains("failures=\"0\""), "{}", junit());
}

#[test]
fn files_that_the_tests_leave_behind_fail_the_run() {
    let scratch = Scratch::new();
    script_project(&scratch, "widget", r#"add_test(NAME leaves COMMAND sh -c "mkdir -p a/b; touch $LEFT")"#);
    scratch.write("tmp/buffered-of-another", "");
    let keys = |left| {
        format!(
            "test.leftovers = ['${{source-root}}/tmp/buffered*', '**/*.core', '/tmp/private*']\ntest.env.LEFT = '{left}'\n{WRITABLE}"
        )
    };
    widget(&scratch, &keys("${source-root}/tmp/buffered-1 a/b/1.core /tmp/private-1"));
    rocpack(&scratch, "build")
        .exits(1)
        .says("tmp/buffered-1")
        .says("a/b/1.core")
        .says("/tmp/private-1")
        .omits("another");
    widget(&scratch, &keys("harmless"));
    build(&scratch, "");
}

/// Its test passes whatever the program does. Older sanitizers need address randomisation turned off.
fn faulty_program(scratch: &Scratch, code: &str) {
    let body = r#"add_executable(widget main.c)
add_test(NAME careless COMMAND sh -c "setarch -R ./widget || ./widget || true")"#;
    c_project(scratch, "widget", body);
    scratch.write("widget/main.c", format!("#include <pthread.h>\n#include <stdlib.h>\n{code}\n"));
}

#[test]
fn a_sanitizers_report_fails_the_run_although_ctest_has_passed() {
    let overflow = "int main(int n, char **v) { return 2147483647 + n; }";
    for (sanitizers, code, report) in [
        (
            "'address'",
            "int main(int n, char **v) { char *p = malloc(1); return p[n]; }",
            "heap-buffer-overflow",
        ),
        ("'undefined'", overflow, "signed integer overflow"),
        ("'address', 'undefined'", overflow, "signed integer overflow"),
        (
            "'thread'",
            "int shared; void *set(void *p) { shared++; return p; }
int main(void) { pthread_t t[2]; for (int i = 0; i < 2; i++) pthread_create(t + i, 0, set, 0);
for (int i = 0; i < 2; i++) pthread_join(t[i], 0); }",
            "data race",
        ),
    ] {
        let scratch = Scratch::new();
        faulty_program(&scratch, code);
        widget(&scratch, &format!("build-type = 'Debug'\nsanitizers = [{sanitizers}]\nflags = ['-pthread']"));
        rocpack(&scratch, "build --work-dir 'a folder'")
            .exits(1)
            .says("error[sanitizer]")
            .says(report)
            .omits("test-failed");
    }
}

#[test]
fn a_suppressed_report_passes_until_its_suppression_goes() {
    let scratch = Scratch::new();
    faulty_program(
        &scratch,
        "void leaky(void) { for (int i = 0; i < 9; i++) malloc(8); }\nint main(void) { leaky(); }",
    );
    widget(
        &scratch,
        "build-type = 'Debug'\nsanitizers = ['leak']\nsuppressions.leak = 'leaks.supp'\noptions.CMAKE_C_FLAGS = '-w'",
    );
    scratch.write("leaks.supp", "leak:leaky\n");
    rocpack(&scratch, "build").succeeds().says("1 test passed");
    scratch.write("leaks.supp", "leak:other\n");
    rocpack(&scratch, "build").exits(1).says("detected memory leaks");
}
