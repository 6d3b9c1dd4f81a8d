//! Finds what matters in a step's log. CMake and parallel compilers go on after an error, so the end of a log
//! often says no more than that something has failed.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;
use regex::Regex;
use rocpack_core::process;

use crate::manifest::Options;

const ERROR_LINES: usize = 60;
/// One long block must leave room for the next.
const BLOCK_LINES: usize = 20;
const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 8;
/// A compiler's command line, or a C++ type, can fill a screen.
const LINE_BYTES: usize = 400;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[mK]"));
static CMAKE_HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^CMake (?:Deprecation )?(Error|Warning)(?: \(\w+\))?(?::| at | in )"));
/// GCC's and Clang's errors, the assembler's, and those of GNU ld, which do not say `error`.
static COMPILER_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^\S.*?:\ (?: (?:fatal\ |internal\ compiler\ )?[Ee]rror: | undefined\ reference\ to | multiple\ definition\ of )
          | ^\S*\bld(?:\.\w+)?:\ cannot\ (?:find|open) | ^(?:fatal\ )?error:\ ",
    )
});
/// What a compiler prints ahead of an error, to say how it got there.
static COMPILER_CONTEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^In file included from |^\s+from \S+:\d+|: [Ii]n (?:\w+ )*(?:function|instantiation)|required from",
    )
});
/// Ninja's and make's own lines: progress, and the names of failed targets.
static BUILD_TOOL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\[ *\d+[/%]|^(?:ninja|g?make(?:\[\d+\])?): "));
static FAILED_TARGET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^FAILED: |^g?make(?:\[\d+\])?: \*\*\* "));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// One of CMake's messages: its heading, and the lines that are indented below it.
type Block = Vec<String>;

#[derive(Debug, Default)]
pub struct Log {
    cmake_errors: Vec<Block>,
    cmake_warnings: Vec<Block>,
    compiler_error: Vec<String>,
    /// The first command that the build tool has reported, with what it printed.
    failed_command: Vec<String>,
}

impl Log {
    pub fn read(path: &Path) -> Result<Self> {
        let lines = BufReader::new(fs_err::File::open(path)?).split(b'\n').map_while(Result::ok);
        Ok(Self::parse(
            lines.map(|line| COLOUR.replace_all(String::from_utf8_lossy(&line).trim_end(), "").into()),
        ))
    }

    fn parse(lines: impl Iterator<Item = String>) -> Self {
        let (mut log, mut lines) = (Self::default(), lines.peekable());
        let mut before = VecDeque::<String>::new();
        let mut ninja_output_left = 0;
        while let Some(line) = lines.next() {
            if let Some(heading) = CMAKE_HEADING.captures(&line) {
                let blocks =
                    if &heading[1] == "Error" { &mut log.cmake_errors } else { &mut log.cmake_warnings };
                let body = lines.peeking_take_while(|line| is_in_block(line)).filter(|line| !line.is_empty());
                blocks.push([line.clone()].into_iter().chain(body).collect());
            } else if log.compiler_error.is_empty() && COMPILER_ERROR.is_match(&line) {
                let context = before.iter().rev().take_while(|line| COMPILER_CONTEXT.is_match(line));
                log.compiler_error = context.take(LINES_BEFORE).cloned().collect();
                log.compiler_error.reverse();
                log.compiler_error.push(line.clone());
                let is_its_own = |line: &String| !BUILD_TOOL.is_match(line) && !CMAKE_HEADING.is_match(line);
                log.compiler_error.extend(lines.peeking_take_while(is_its_own).take(LINES_AFTER));
            } else if log.failed_command.is_empty() && FAILED_TARGET.is_match(&line) {
                // Ninja prints a command's output after the target's name, and make before it.
                if line.starts_with("FAILED") {
                    ninja_output_left = BLOCK_LINES;
                    // Whatever came earlier was printed by a command that has succeeded.
                    log.compiler_error.clear();
                } else {
                    log.failed_command.extend(before.iter().cloned());
                }
                log.failed_command.push(line.clone());
            } else if ninja_output_left > 0 && !BUILD_TOOL.is_match(&line) {
                ninja_output_left -= 1;
                log.failed_command.push(line.clone());
            } else {
                ninja_output_left = 0;
            }
            if before.len() == LINES_AFTER {
                before.pop_front();
            }
            before.push_back(line);
        }
        log
    }

    /// CMake's errors and a compiler's first, or else what the first failed command printed.
    fn errors(&self) -> Vec<String> {
        let distinct = self.cmake_errors.iter().unique().collect_vec();
        let mut lines = vec![];
        for (shown, block) in distinct.iter().enumerate() {
            if lines.len() >= ERROR_LINES {
                lines.push(format!("... and {} more of CMake's errors", distinct.len() - shown));
                break;
            }
            lines.extend(block.iter().take(BLOCK_LINES).cloned());
            lines.extend((block.len() > BLOCK_LINES).then(|| "  ...".to_owned()));
        }
        lines.extend(self.compiler_error.iter().cloned());
        if lines.is_empty() { self.failed_command.clone() } else { lines }
    }

    /// Each of CMake's warnings, on one line. rocpack offers every project cache entries that few of them read,
    /// so an unused one counts only if it is among the `options` that the user has written.
    pub fn warnings(&self, options: &Options) -> Vec<String> {
        let message = |block: &Block| {
            let mut lines = block.iter().map(|line| line.trim()).collect_vec();
            if let Some(at) = lines.iter().position(|line| line.starts_with("Manually-specified variables")) {
                let unused = lines.split_off(at + 1).into_iter().filter(|name| options.get(name).is_some());
                lines.extend(Some(unused.collect_vec()).filter(|names| !names.is_empty())?);
            }
            let lines = lines.into_iter().take_while(|line| !line.starts_with("Call Stack"));
            Some(shortened(lines.flat_map(str::split_whitespace).join(" ")))
        };
        self.cmake_warnings.iter().filter_map(message).collect()
    }
}

/// The lines that say why a step has failed. They are the log's last if it holds no error that is known.
pub fn causes(path: &Path) -> Result<Vec<String>> {
    let errors = Log::read(path)?.errors();
    let lines = if errors.is_empty() { process::log_tail(path)? } else { errors };
    Ok(lines.into_iter().map(shortened).collect())
}

fn is_in_block(line: &str) -> bool {
    line.is_empty() || line.starts_with([' ', '\t']) || line.starts_with("Call Stack")
}

/// Keeps both ends, since a long path may come before the message.
fn shortened(line: String) -> String {
    if line.len() <= 2 * LINE_BYTES {
        return line;
    }
    let (head, tail) =
        (line.floor_char_boundary(LINE_BYTES), line.ceil_char_boundary(line.len() - LINE_BYTES));
    format!("{} ... {}", &line[..head], &line[tail..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Log {
        Log::parse(text.lines().map(str::to_owned))
    }

    #[test]
    fn flags_warnings_and_quoted_source_are_not_taken_for_errors() {
        let log = parse(
            "cc -Werror -c error.c\na.c:1:2: warning: unused\n    1 | puts(\"x: error: y\");\n-- CMake Error: none",
        );
        assert!(log.errors().is_empty(), "{log:?}");
    }

    #[test]
    fn the_error_of_a_probe_does_not_hide_the_command_that_failed() {
        let log = parse(
            "[1/3] probe\nconftest.c:1:1: error: harmless\n[2/3] run\nFAILED: run\nsh run\nno schema\nninja: stopped",
        );
        assert_eq!(log.errors(), ["FAILED: run", "sh run", "no schema"]);
    }

    #[test]
    fn many_errors_are_counted() {
        let text = (0..100).map(|line| format!("CMake Error at a:{line} (message):\n  no\n")).join("\n");
        assert_eq!(parse(&text).errors().last().unwrap(), "... and 70 more of CMake's errors");
    }

    proptest! {
        #[test]
        fn an_error_is_found_among_any_other_output(
            before in NOISE, after in NOISE, (error, cause) in prop::sample::select(&ERRORS),
        ) {
            let errors = parse(&format!("{before}{error}\n{after}")).errors();
            prop_assert!(errors.iter().any(|line| line.contains(cause)), "{errors:?}");
        }

        #[test]
        fn any_line_can_be_shortened(line in "[aé語]{0,900}") {
            prop_assert!(shortened(line).len() <= 2 * LINE_BYTES + 5);
        }
    }

    const NOISE: &str =
        "((-- é|\\[1/9\\] cc|  text|a.c:1:1: warning: w|CMake Warning:|make: \\*\\*\\* a|)\n){0,80}";
    static ERRORS: [(&str, &str); 4] = [
        ("CMake Error at a.cmake:3 (message):\n  first\n\n  second", "second"),
        ("CMake Error: no generator", "no generator"),
        ("my dir/a.c:1:10: fatal error: a.h: No such file", "a.h"),
        ("/usr/bin/ld: cannot find -lnuma", "-lnuma"),
    ];
}
