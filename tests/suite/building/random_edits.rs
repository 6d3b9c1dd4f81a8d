//! After any edits, a rerun stages what a clean build does.

use proptest::prelude::*;
use proptest::sample::select;

use super::fixture::*;
use crate::support::{Run, Scratch};

const PROJECT: &str = r#"set(OUTSIDE ${CMAKE_SOURCE_DIR}/../outside)
option(CACHED "" 0) # ON
execute_process(COMMAND sh ${OUTSIDE}/script.sh OUTPUT_VARIABLE RUN)
set(NAME read.txt)
file(READ ${CMAKE_SOURCE_DIR}/${NAME} READ)
find_file(FOUND optional.txt PATHS ${OUTSIDE} NO_DEFAULT_PATH)
file(GLOB EXTRA extra/*.c)
add_executable(widget main.c ${EXTRA})
target_include_directories(widget PRIVATE first second ${OUTSIDE})
file(WRITE ${CMAKE_BINARY_DIR}/made/seen "${CACHED} ${RUN} ${READ} ${FOUND} $ENV{FLAVOUR}")
add_custom_command(OUTPUT made/undeclared COMMAND cat ${CMAKE_SOURCE_DIR}/both.h >>made/undeclared)
add_custom_target(undeclared ALL DEPENDS made/undeclared)
install(TARGETS widget)
install(DIRECTORY ${CMAKE_BINARY_DIR}/made data DESTINATION share)"#;

/// Each file, with `N` for the digit that an edit changes, and whether the project builds without it.
static FILES: [(&str, &str, bool); 11] = [
    (
        "widget/main.c",
        "#include <a.h>\n#include <b.h>\n#include \"both.h\"\nint main(void) { return N + A + B + C; }",
        false,
    ),
    ("widget/first/a.h", "#define A 1N", true),
    ("widget/second/a.h", "#define A N", false),
    ("widget/both.h", "#define C N", false),
    ("widget/extra/extra.c", "int extra = N;", true),
    ("widget/read.txt", "N", false),
    ("widget/data/installed", "N", true),
    ("outside/b.h", "#define B N", false),
    ("outside/script.sh", "cat $(dirname $0)/nested.txt; echo N", false),
    ("outside/nested.txt", "N", false),
    ("outside/optional.txt", "N", true),
];

#[derive(Clone, Copy, Debug)]
enum Edit {
    Write,
    /// The file keeps its size and its date.
    Forge,
    Remove,
    SetVariable,
    ChangeDefault,
}

fn write(scratch: &Scratch, (path, text, _): (&str, &str, bool), digit: u8) {
    scratch.write(path, text.replace('N', &digit.to_string()));
}

fn agrees_with_a_clean_build(edits: Vec<(Edit, (&str, &str, bool), u8)>, method: &str) {
    let scratch = Scratch::new();
    c_project(&scratch, "widget", PROJECT);
    widget(&scratch, "");
    scratch.sh("mkdir widget/{first,extra,data}");
    FILES.into_iter().filter(|(.., is_optional)| !is_optional).for_each(|file| write(&scratch, file, 0));
    let mut flavour = 0;
    let run = |work: &str, flavour: u8| {
        let mut command = rocpack(&scratch, &format!("build --confinement {method} --work-dir {work}"));
        command
            .env("FLAVOUR", flavour.to_string())
            .envs((work == "clean").then_some(("CCACHE_DISABLE", "1")));
        command.succeeds();
    };
    run("kept", flavour);
    for (edit, file @ (path, _, is_optional), digit) in edits {
        let date = scratch.path(path).metadata().and_then(|file| file.modified());
        match edit {
            Edit::Remove if is_optional => drop(std::fs::remove_file(scratch.path(path))),
            Edit::SetVariable => flavour = digit,
            Edit::ChangeDefault => {
                c_project(
                    &scratch,
                    "widget",
                    &PROJECT.replace("0) # ON", ["OFF)", "ON)"][usize::from(digit % 2)]),
                );
            }
            _ => write(&scratch, file, digit),
        }
        if let (Edit::Forge, Ok(date)) = (edit, date) {
            std::fs::File::open(scratch.path(path)).unwrap().set_modified(date).unwrap();
        }
        run("kept", flavour);
        run("clean", flavour);
        scratch.sh("diff -r {kept,clean}/builds/default/widget/stage; rm -r clean");
    }
}

fn edits(count: usize) -> impl Strategy<Value = Vec<(Edit, (&'static str, &'static str, bool), u8)>> {
    use Edit::*;
    let kinds = vec![Write, Write, Write, Write, Forge, Forge, Forge, Remove, SetVariable, ChangeDefault];
    prop::collection::vec((select(kinds), select(&FILES), 1..10u8), count)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1, max_shrink_iters: 0, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_rerun_stages_what_a_clean_build_does(edits in edits(12)) {
        agrees_with_a_clean_build(edits, "namespaces");
    }

    #[test]
    fn slow_a_rerun_stages_what_a_clean_build_does_after_many_edits(first in edits(40), second in edits(40)) {
        agrees_with_a_clean_build(first, "namespaces");
        agrees_with_a_clean_build(second, "landlock");
    }
}
