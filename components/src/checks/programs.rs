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

fn flaw(shebang: &Shebang) -> Option<&'static str> {
    let is_relative = !shebang.interpreter.starts_with('/');
    shebang.carriage_return.then_some("ends in CR LF").or(is_relative.then_some("names no absolute path"))
}
