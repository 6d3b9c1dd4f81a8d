//! How much each argument of a CMake file matters to whoever loads the file.

use rocpack_core::TreePath;

use super::lexer::Command;
use super::{Passage, Weight, lexer};

/// Their arguments reach the compiler or the linker, or are tested for existence.
const REQUIRING_COMMANDS: [&str; 8] = [
    "include_directories",
    "link_directories",
    "link_libraries",
    "set_and_check",
    "target_include_directories",
    "target_link_directories",
    "target_link_libraries",
    "target_link_options",
];
/// Variables that consumers pass to those commands, or that generated code builds its paths on.
const RESULT_ENDINGS: [&str; 6] =
    ["_include_dir", "_include_dirs", "_libraries", "_library", "_import_prefix", "package_prefix_dir"];

#[derive(Default)]
pub struct Reading {
    pub passages: Vec<Passage>,
    /// The files that an export file insists on, relative to its prefix.
    pub imports: Vec<TreePath>,
}

pub fn read(text: &[u8]) -> Reading {
    let mut reading = Reading::default();
    let (mut conditions, mut routines) = (0_usize, 0_usize);
    for Command { name, arguments } in lexer::commands(text) {
        match name.as_str() {
            "if" => conditions += 1,
            "endif" => conditions = conditions.saturating_sub(1),
            "function" | "macro" => routines += 1,
            "endfunction" | "endmacro" => routines = routines.saturating_sub(1),
            _ => {}
        }
        let words: Vec<_> =
            arguments.iter().map(|span| str::from_utf8(&text[span.clone()]).unwrap_or("")).collect();
        if lists_imports(&name, &words) {
            let imports = words.iter().filter_map(|word| word.strip_prefix("${_IMPORT_PREFIX}/"));
            reading
                .imports
                .extend(imports.filter(|path| !path.contains('$')).filter_map(|path| path.parse().ok()));
        }
        let weight = weight(&name, &words, conditions + routines == 0);
        // In a function or macro the variable holds the folder of the caller's file.
        let here = (routines == 0).then_some("${CMAKE_CURRENT_LIST_DIR}");
        let with_slash = arguments.into_iter().filter(|span| text[span.clone()].contains(&b'/'));
        reading.passages.extend(with_slash.map(|span| Passage { span, weight, here }));
    }
    reading
}

fn weight(command: &str, words: &[&str], always_runs: bool) -> Weight {
    let has = |keyword: &str| words.contains(&keyword);
    let is_usage = |word: &&str| word.starts_with("INTERFACE_") || word.starts_with("IMPORTED_");
    match command {
        "set_target_properties" | "set_property" if words.iter().any(is_usage) => Weight::Required,
        _ if REQUIRING_COMMANDS.contains(&command) || lists_imports(command, words) => Weight::Required,
        "include" if always_runs && !has("OPTIONAL") => Weight::Required,
        "set" if always_runs && words.first().is_some_and(|name| is_result(name)) => Weight::Required,
        "set" | "list" | "get_filename_component" if always_runs && !has("CACHE") => Weight::Setting,
        "include" => Weight::Setting,
        "set" | "list" | "get_filename_component" => Weight::Hint,
        _ if command.starts_with("find_") => Weight::Hint,
        _ => Weight::Prose,
    }
}

fn is_result(variable: &str) -> bool {
    let variable = variable.to_lowercase();
    RESULT_ENDINGS.iter().any(|ending| variable.ends_with(ending))
}

/// `list(APPEND _cmake_import_check_files_for_T …)`, which was in upper case before CMake 3.24.
fn lists_imports(command: &str, words: &[&str]) -> bool {
    command == "list"
        && words.get(1).is_some_and(|name| name.to_lowercase().contains("_import_check_files_for_"))
}
