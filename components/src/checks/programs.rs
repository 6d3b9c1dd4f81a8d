//! What the kernel and the loader open by an absolute path to start a program.

use rocpack_core::{Detail, codes};

use super::Hits;
use super::locate::{Location, Locator};
use crate::deps::is_module;
use crate::scan::Content;

pub fn examine(locator: &Locator, hits: &mut Hits) {
    for (path, entry) in locator.tree.iter() {
        let opened: Vec<&str> = match entry.content() {
            Some(Content::Elf(facts)) if facts.kind.takes_run_path() => {
                facts.interpreter.iter().chain(&facts.needed).map(String::as_str).collect()
            }
            Some(Content::Script(shebang)) if entry.is_executable() => {
                // A module that is executable by accident is imported, and never started.
                if let Some(flaw) = shebang.flaw.filter(|_| !is_module(path)) {
                    let line = Detail::about(locator.show(path), format!("its #! line {flaw}"));
                    hits.add(codes::BAD_SHEBANG, line);
                }
                // `scripts` has read it, and judged its #! line with the rest.
                if entry.file().is_some_and(|file| file.is_interpreted(path)) {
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
