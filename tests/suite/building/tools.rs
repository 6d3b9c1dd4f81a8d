//! ccache, sccache, clang-tidy and gcov.

use super::fixture::*;
use crate::support::{Run, Scratch};

fn half_tested(scratch: &Scratch) {
    c_project(scratch, "widget", "add_executable(widget main.c)\nadd_test(NAME runs COMMAND widget)");
    scratch.write(
        "widget/main.c",
        "int unused(int n) { if (n) return 1; return 0; }\nint main(void) { return 0; }\n",
    );
}

/// Debian has only names with a version for the newer tools.
fn llvm_tool(scratch: &Scratch, name: &str) -> String {
    scratch.sh(&format!("ls -v /usr/lib/llvm-*/bin/{name} | tail -1")).stdout.trim().to_owned()
}

#[test]
fn ccache_is_used_unless_the_manifest_declines() {
    let scratch = Scratch::new();
    half_tested(&scratch);
    widget(&scratch, "launcher = 'none'");
    build(&scratch, "");
    assert!(!scratch.path("ccache").exists());
    widget(&scratch, "");
    build(&scratch, "");
    build(&scratch, "-D UNUSED=1");
    scratch.sh("CCACHE_DIR=ccache ccache --print-stats").says("preprocessed_cache_hit\t1");
}

#[test]
fn clang_tidy_can_fail_the_build() {
    let scratch = Scratch::new();
    half_tested(&scratch);
    let checks = "'--checks=-*,readability-braces-*', '--warnings-as-errors=*'";
    widget(&scratch, &format!("clang-tidy = ['{}', {checks}]", llvm_tool(&scratch, "clang-tidy")));
    rocpack(&scratch, "build").exits(1).says("statement should be inside braces");
}

#[test]
fn coverage_is_measured_with_either_compiler() {
    let scratch = Scratch::new();
    half_tested(&scratch);
    for compiler in ["gcc".to_owned(), llvm_tool(&scratch, "clang")] {
        widget(&scratch, &format!("coverage = true\nbuild-type = 'Debug'\ncc = '{compiler}'"));
        rocpack(&scratch, "build").succeeds().says("50% of lines covered");
    }
}

#[test]
fn a_missing_tool_is_named_before_any_project_is_configured() {
    let scratch = Scratch::new();
    half_tested(&scratch);
    widget(&scratch, "");
    scratch.sh("mkdir few; ln -s $(command -v cmake ctest) few");
    for (path, tool) in [("none", "`cmake` is needed"), ("few", "`make` is needed")] {
        rocpack(&scratch, "build").env("PATH", scratch.path(path)).exits(2).says(tool).omits("Configuring");
    }
}

#[test]
fn ccache_keeps_objects_apart_that_hipccs_variables_have_shaped() {
    let scratch = Scratch::new();
    c_project(&scratch, "widget", "add_executable(widget main.c)\ninstall(TARGETS widget)");
    scratch.write("widget/main.c", "int main(void) { return STATUS; }");
    scratch.write("driver", "#!/bin/sh\nexec gcc $HIPCC_COMPILE_FLAGS_APPEND \"$@\"\n");
    // ccache does not store what a file this new has gone into.
    scratch.sh("chmod +x driver; touch -d 2020-01-01 widget/main.c");
    widget(&scratch, "cc = './driver'\nenv.CCACHE_SLOPPINESS = 'include_file_ctime'");
    for status in [3, 4] {
        rocpack(&scratch, "build").env("HIPCC_COMPILE_FLAGS_APPEND", format!("-DSTATUS={status}")).succeeds();
        scratch.command(scratch.path(stage("widget") + "/bin/widget")).exits(status);
    }
}

#[test]
fn sccache_is_used_where_there_is_no_ccache() {
    let scratch = Scratch::new();
    half_tested(&scratch);
    widget(&scratch, "");
    // Its server is this test's own. On a busy machine, sccache 0.4 fails to start it about once in a hundred tries.
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let statistics = scratch.sh(&format!(
        "mkdir few; ln -s $(command -v cmake ctest ninja sccache as ld) few; ln -s /usr/bin/cc few
        export PATH=$PWD/few SCCACHE_DIR=$PWD/cache SCCACHE_SERVER_PORT={port}
        trap 'sccache --stop-server >/dev/null' EXIT
        for try in 1 2 3; do sccache --start-server >/dev/null 2>&1 && break; done
        $ROCPACK build >&2; $ROCPACK build -D UNUSED=1 >&2
        sccache --show-stats --stats-format json"
    ));
    assert_eq!(statistics.json()["stats"]["cache_hits"]["counts"]["C/C++"], 1);
}
