//! Follows `docs/tutorial.md`. A block that starts with a comment is the file of that name. In a `console`
//! block each command must succeed, and print the lines below it in that order.

use std::path::Path;

use itertools::Itertools;
use regex::Regex;

use super::page::Page;
use crate::support::{Scratch, checkout};

#[test]
fn the_tutorial_works_as_written() {
    let scratch = Scratch::new();
    for block in Page::read(&checkout("docs/tutorial.md")).blocks {
        match block.language.as_str() {
            // What to install first.
            "sh" => {}
            "console" => {
                format!("\n{}", block.text).split("\n$ ").skip(1).for_each(|step| run(&scratch, step))
            }
            _ => scratch.write(block.text.split_whitespace().nth(1).unwrap(), &block.text),
        }
    }
    assert!(scratch.read("out/report.html").contains("greet"));
}

fn run(scratch: &Scratch, step: &str) {
    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
    let programs = Path::new(env!("CARGO_BIN_EXE_rocpack")).parent().unwrap().display();
    let output = scratch.sh(&format!("PATH='{programs}':$PATH; exec 2>&1; {command}")).stdout;
    // A result from an earlier run of this test has a star.
    let output = output.replace("ok*", "ok ");
    let mut printed = output.lines().map(str::trim_end);
    for line in shown.lines() {
        let pattern = Regex::new(&format!("^{}$", line.split('…').map(regex::escape).join(".*"))).unwrap();
        assert!(printed.any(|line| pattern.is_match(line)), "`{command}` does not print {line:?}:\n{output}");
    }
}
