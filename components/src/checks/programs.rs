//! What the kernel and the loader open by an absolute path to start a program.

use rocpack_core::{Detail, codes};

use super::Hits;
use super::locate::{Location, Locator};
use crate::scan::{Content, Entry, Shebang};

/// A repaired script is held in memory. A larger one carries an archive, whose offset must stay.
const MAX_SCRIPT_BYTES: u64 = 1 << 20;

pub fn examine(locator: &Locator, hits: &mut Hits) {
    for (path, entry) in locator.tree.iter() {
        let opened: Vec<&str> = match entry.content() {
            Some(Content::Elf(facts)) if facts.kind.takes_run_path() => {
                facts.interpreter.iter().chain(&facts.needed).map(String::as_str).collect()
            }
            Some(Content::Script(shebang)) if entry.is_executable() => {
                if let Some(flaw) = flaw(shebang) {
                    hits.add(
                        codes::BAD_SHEBANG,
                        Detail::about(locator.show(path), format!("its #! line {flaw}")),
                    );
                }
                if let Some(installed) = installed_interpreter(locator, entry, shebang) {
                    let (script, staged) = (locator.show(path), &shebang.interpreter);
                    hits.add(
                        codes::STAGED_INTERPRETER,
                        Detail::about(script, format!("{staged} becomes {installed}")),
                    );
                    hits.repair(path).interpreter = Some(installed);
                    continue;
                }
                vec![&shebang.interpreter, shebang.program()]
            }
            _ => continue,
        };
        for name in opened.into_iter().filter(|name| name.starts_with('/')) {
            if let Location::Staged(_) | Location::Build | Location::Elsewhere = locator.locate(name) {
                hits.add(codes::HOST_PATH, Detail::about(locator.show(path), name));
            }
        }
    }
}

/// Where an interpreter of a stage or the base will be, if a `#!` line can name that place.
fn installed_interpreter(locator: &Locator, script: &Entry, shebang: &Shebang) -> Option<String> {
    let Location::Staged(installed) = locator.locate(&shebang.interpreter) else { return None };
    let fits = script.file()?.stamp.size <= MAX_SCRIPT_BYTES && !installed.as_str().contains(' ');
    (fits && locator.holds(&installed)).then(|| format!("/{installed}"))
}

pub fn examine_run_paths(locator: &Locator, hits: &mut Hits) {
    let is_safe = |entry: &str| match entry.as_bytes().first() {
        Some(b'/') => {
            rpath_fixer::is_installed_location(entry.as_ref()) || locator.locate(entry) != Location::Elsewhere
        }
        _ => rpath_fixer::after_origin(entry).is_some(),
    };
    for (path, entry) in locator.tree.iter() {
        let entries = entry
            .elf()
            .and_then(|facts| facts.run_path.as_ref())
            .map_or(&[][..], |run_path| &run_path.entries);
        for entry in entries.iter().filter(|entry| !is_safe(entry)) {
            hits.add(codes::UNSAFE_RUN_PATH, Detail::about(locator.show(path), format!("{entry:?}")));
        }
    }
}

fn flaw(shebang: &Shebang) -> Option<&'static str> {
    let is_relative = !shebang.interpreter.starts_with('/');
    shebang.carriage_return.then_some("ends in CR LF").or(is_relative.then_some("names no absolute path"))
}
