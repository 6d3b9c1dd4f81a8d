//! What is shown of a step's log.

use super::fixture::*;
use crate::support::{Run, Scratch};

const CHATTER: &str = "foreach(line RANGE 200)\nmessage(STATUS \"feature ${line}\")\nendforeach()";

#[test]
fn every_error_of_cmake_is_shown_however_much_follows() {
    let scratch = Scratch::new();
    let errors = "message(SEND_ERROR \"no libdw\\ninstall it\")\nadd_subdirectory(absent)";
    script_project(&scratch, "widget", &format!("{errors}\n{CHATTER}"));
    widget(&scratch, "");
    rocpack(&scratch, "build")
        .exits(1)
        .says("CMakeLists.txt:4 (message)")
        .says("install it")
        .says("\"absent\"")
        .omits("feature 200");

    script_project(&scratch, "widget", &format!("install(CODE [[message(SEND_ERROR lost)\n{CHATTER}]])"));
    rocpack(&scratch, "build").exits(1).says("stage-failed").says("  lost");
}

#[test]
fn a_compilers_first_error_is_shown_with_either_generator() {
    let scratch = Scratch::new();
    c_project(&scratch, "widget", "add_executable(widget main.c)");
    let later: String =
        (0..60).map(|number| format!("int f{number}(void) {{ return later{number}; }}\n")).collect();
    for generator in ["ninja", "make"] {
        widget(&scratch, &format!("generator = '{generator}'\nflags = ['-fdiagnostics-color=always']"));
        scratch.write("widget/main.c", format!("int main(void) {{ return first; }}\n{later}"));
        rocpack(&scratch, "build")
            .exits(1)
            .says("main.c:1:25: error:")
            .says("return first;")
            .omits("later59");
        scratch.write("widget/main.c", "int absent(void);\nint main(void) { return absent(); }");
        rocpack(&scratch, "build").exits(1).says("undefined reference to `absent'");
    }
}

#[test]
fn a_failed_command_is_shown_though_another_job_prints_after_it() {
    let scratch = Scratch::new();
    let body = "add_custom_target(bad ALL sh ${CMAKE_SOURCE_DIR}/bad.sh)
        add_custom_target(loud ALL sh ${CMAKE_SOURCE_DIR}/loud.sh)";
    script_project(&scratch, "widget", body);
    scratch.write("widget/bad.sh", "echo the schema is unreadable; exit 1");
    scratch.write("widget/loud.sh", "sleep 1; seq 200");
    for generator in ["ninja", "make"] {
        widget(&scratch, &format!("generator = '{generator}'"));
        rocpack(&scratch, "build --jobs 2").exits(1).says("the schema is unreadable");
    }
}

#[test]
fn cmakes_warnings_are_listed_once_and_counted_in_every_summary() {
    let scratch = Scratch::new();
    let body = "foreach(part a b c d)\nmessage(WARNING \"building without ${part}\")\nendforeach()";
    script_project(&scratch, "widget", body);
    widget(&scratch, "");
    rocpack(&scratch, "build --verbose")
        .succeeds()
        .says("CMake printed 4 warnings for widget")
        .says("CMakeLists.txt:5 (message): building without d");
    rocpack(&scratch, "build").succeeds().says("4 CMake warnings").omits("building without");

    script_project(&scratch, "widget", "");
    rocpack(&scratch, "build --gpu-targets gfx942").succeeds().omits("warning");
    rocpack(&scratch, "build -D WIDGET_TYPO=1").succeeds().says("not used by the project: WIDGET_TYPO\n");
}
