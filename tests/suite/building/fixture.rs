use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Run, Scratch};

/// Writes a project that needs no compiler, and so configures at once.
pub fn script_project(scratch: &Scratch, name: &str, body: &str) {
    project(scratch, name, "NONE", body);
}

pub fn c_project(scratch: &Scratch, name: &str, body: &str) {
    project(scratch, name, "C", body);
}

fn project(scratch: &Scratch, name: &str, language: &str, body: &str) {
    let head =
        format!("cmake_minimum_required(VERSION 3.16)\nproject({name} VERSION 1.2.3 LANGUAGES {language})");
    scratch.write(&format!("{name}/CMakeLists.txt"), format!("{head}\nenable_testing()\n{body}\n"));
}

/// CMake code that installs `text`, with its variables expanded, as `share/seen`.
pub fn showing(text: &str) -> String {
    format!(
        "file(WRITE ${{CMAKE_BINARY_DIR}}/seen \"{text}\")\ninstall(FILES ${{CMAKE_BINARY_DIR}}/seen DESTINATION share)"
    )
}

/// `low` has a library and a header, and the program of `high` prints a number from each.
pub fn low_and_high(scratch: &Scratch) {
    c_project(
        scratch,
        "low",
        "add_library(low SHARED low.c)\ninstall(TARGETS low)\ninstall(FILES low.h DESTINATION include)",
    );
    scratch.write("low/low.c", "int low(void) { return 1; }\n");
    scratch.write("low/low.h", "#define LOW 1\nint low(void);\n");
    c_project(
        scratch,
        "high",
        "find_library(LOW low REQUIRED)\nfind_path(HEADERS low.h)\nadd_executable(high high.c)
target_include_directories(high PRIVATE ${HEADERS})\ntarget_link_libraries(high ${LOW})
add_test(NAME runs COMMAND high)\ninstall(TARGETS high)",
    );
    scratch.write(
        "high/high.c",
        "#include <low.h>\n#include <stdio.h>\nint main(void) { printf(\"%d %d\", LOW, low()); }\n",
    );
    manifest(scratch, "[[project]]\nname = 'high'\nafter = ['low']\n[[project]]\nname = 'low'\n");
}

pub fn manifest(scratch: &Scratch, text: &str) {
    scratch.write("rocpack.toml", text);
}

/// A manifest of the one project `widget`, which has these keys.
pub fn widget(scratch: &Scratch, keys: &str) {
    manifest(scratch, &format!("[[project]]\nname = 'widget'\n{keys}\n"));
}

/// The manifest's keys that let every project leave marks for the test to read.
pub const WRITABLE: &str = "[build]\nwritable = ['.']";

/// Waits up to a minute for a condition.
pub const UNTIL: &str =
    r#"until_true() { for _ in $(seq 1200); do eval "$1" && return; sleep 0.05; done; false; }"#;

/// rocpack, with a compiler cache of the test's own.
pub fn rocpack(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = scratch.rocpack(arguments);
    command.env("CCACHE_DIR", scratch.path("ccache"));
    command
}

#[track_caller]
pub fn build(scratch: &Scratch, arguments: &str) -> Outcome {
    rocpack(scratch, &format!("build --json {arguments}")).succeeds()
}

/// The steps that a build has run, such as `low: build stage; high:`.
#[track_caller]
pub fn steps(outcome: &Outcome) -> String {
    let words = |project: &Value| {
        let ran =
            project["ran"].as_array().unwrap().iter().map(|step| format!(" {}", step.as_str().unwrap()));
        format!("{}:{}", project["name"].as_str().unwrap(), ran.collect::<String>())
    };
    outcome.json()["projects"].as_array().unwrap().iter().map(words).collect::<Vec<_>>().join("; ")
}

/// The prefix in the stage of a project that is installed in one piece.
pub fn stage(project: &str) -> String {
    format!(".rocpack/builds/default/{project}/stage/all/opt/rocm")
}

/// What the last project of a build has installed through [`showing`].
#[track_caller]
pub fn seen(outcome: &Outcome) -> String {
    let projects = outcome.json()["projects"].take();
    let stage = &projects.as_array().unwrap().last().unwrap()["stages"][0];
    fs_err::read_to_string(format!("{}/share/seen", stage.as_str().unwrap())).unwrap()
}

/// The staged files of a project, one to a line.
pub fn staged_files(scratch: &Scratch, project: &str) -> String {
    scratch.sh(&format!("cd .rocpack/builds/default/{project}/stage; find * ! -type d | sort")).stdout
}
