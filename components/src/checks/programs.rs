//! What the kernel and the loader open by an absolute path to start a program.

use super::locate::{HOST_PATH, Location, Locator};
use super::{Check, Hits};
use crate::Severity;
use crate::scan::{Content, Shebang};

const BAD_SHEBANG: Check = Check {
    code: "bad-shebang",
    severity: Severity::Error,
    cause: "the kernel cannot start these scripts",
    fix: "save them with LF line ends, and name the interpreter as in `#!/usr/bin/env python3`",
};

const UNSAFE_RUN_PATH: Check = Check {
    code: "unsafe-run-path",
    severity: Severity::Error,
    cause: "run paths lead to the working directory or to the build machine, where anybody could put a library",
    fix: "run `rpath-fixer` on the tree before packaging it; rocpack does",
};

pub fn examine(locator: &Locator, hits: &mut Hits) {
    for (path, entry) in locator.tree.iter() {
        let opened: Vec<&str> = match entry.content() {
            Some(Content::Elf(facts)) if facts.kind.takes_run_path() => {
                facts.interpreter.iter().chain(&facts.needed).map(String::as_str).collect()
            }
            Some(Content::Script(shebang)) if entry.is_executable() => {
                if let Some(flaw) = flaw(shebang) {
                    hits.add(&BAD_SHEBANG, format!("{}: its #! line {flaw}", locator.show(path)));
                }
                vec![&shebang.interpreter, shebang.program()]
            }
            _ => continue,
        };
        for name in opened.into_iter().filter(|name| name.starts_with('/')) {
            if let Location::Staged(_) | Location::Build | Location::Elsewhere = locator.locate(name) {
                hits.add(&HOST_PATH, format!("{}: {name}", locator.show(path)));
            }
        }
    }
}

pub fn examine_run_paths(locator: &Locator, hits: &mut Hits) {
    let is_safe = |entry: &str| match entry.as_bytes().first() {
        Some(b'/') => entry.starts_with("/opt/") || locator.locate(entry) != Location::Elsewhere,
        _ => rpath_fixer::after_origin(entry).is_some(),
    };
    for (path, entry) in locator.tree.iter() {
        let entries = entry.elf().and_then(|facts| facts.run_path.as_ref()).map_or(&[][..], |it| &it.entries);
        for entry in entries.iter().filter(|entry| !is_safe(entry)) {
            hits.add(&UNSAFE_RUN_PATH, format!("{}: {entry:?}", locator.show(path)));
        }
    }
}

fn flaw(shebang: &Shebang) -> Option<&'static str> {
    let is_relative = !shebang.interpreter.starts_with('/');
    shebang.carriage_return.then_some("ends in CR LF").or(is_relative.then_some("names no absolute path"))
}
