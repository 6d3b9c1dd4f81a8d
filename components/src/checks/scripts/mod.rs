//! Paths of the build machine in scripts and settings.
//!
//! A path into a stage or the base is rewritten to the installed one, wherever it stands. Any other path of the build
//! machine is a fault only where something is sure to follow it.

mod followed;

use bstr::ByteSlice;
use rayon::prelude::*;
use regex::bytes::{Captures, Regex, RegexBuilder};
use rocpack_core::codes::Code;
use rocpack_core::{Detail, TreePath, codes};
use rpath_fixer::is_system_path;

use super::Hits;
use super::locate::{Location, Locator};
use crate::deps::is_module;
use crate::scan::{Content, Entry, Shebang};

pub fn examine(locator: &Locator, hits: &mut Hits) {
    let staged = staged_paths(locator);
    let files: Vec<_> = locator.tree.iter().collect();
    let outcomes = files.into_par_iter().filter_map(|(path, entry)| {
        let file = entry.file().filter(|file| file.is_interpreted(path))?;
        if staged.is_none() && !followed::may_have(path, entry) {
            return None;
        }
        // Packing reports a file that cannot be read.
        let text = file.read().ok()?;
        let repaired = staged.as_ref().and_then(|staged| repair(&text, staged, locator));
        let faults = judge(path, entry, &text, repaired.as_deref(), locator);
        (repaired.is_some() || !faults.is_empty()).then_some((path, repaired, faults))
    });
    for (path, repaired, faults) in outcomes.collect::<Vec<_>>() {
        faults.into_iter().for_each(|(code, detail)| hits.add(code, detail));
        if repaired.is_some() {
            hits.repair(path).text = repaired;
        }
    }
}

/// Matches a path that starts with a stage or the base.
fn staged_paths(locator: &Locator) -> Option<Regex> {
    let folders = locator.mappings.iter().filter_map(|mapping| {
        let folder = mapping.folder.to_str()?;
        (folder != "/" && folder[1..] != *mapping.installed.as_str()).then(|| regex::escape(folder))
    });
    let mut folders: Vec<_> = folders.collect();
    // The longest must come first, in case a name with a space starts with another one.
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
    let pattern = format!(r#"(?:{})(?-u:[^\s"'`:;,=<>(){{}}\[\]|&$*\\])*"#, folders.join("|"));
    let builder = RegexBuilder::new(&pattern).size_limit(usize::MAX).build();
    (!folders.is_empty()).then(|| builder.expect("the folders are escaped"))
}

/// `text` with installed paths in place of staged ones, if it has any.
fn repair(text: &[u8], staged: &Regex, locator: &Locator) -> Option<Vec<u8>> {
    // An archive after a script is found by its offset.
    if !staged.is_match(text) || text.contains(&0) {
        return None;
    }
    let repaired = staged.replace_all(text, |found: &Captures| {
        let (start, path) = (found.get_match().start(), &found[0]);
        let is_whole = regex::bytes::regex!(r"(?-u)(?:\A|[^\w./~}+)-]|:-|-[ILB]|file://)\z")
            .is_match(&text[start.saturating_sub(8)..start]);
        let installed = path.to_str().ok().filter(|_| is_whole).and_then(|path| installed(path, locator));
        installed.map_or(path.to_vec(), String::into_bytes)
    });
    (repaired != text).then(|| repaired.into_owned())
}

fn installed(path: &str, locator: &Locator) -> Option<String> {
    let Location::Staged(end) = locator.locate(path) else { return None };
    // How to quote anything else depends on a language that is unknown here.
    let is_plain = end.as_str().chars().all(|c| c.is_alphanumeric() || "/._-+@~%".contains(c));
    let slash = if path.ends_with('/') && !end.is_root() { "/" } else { "" };
    // A tree that is packed from /usr, say, does not hold all that its scripts name there.
    let is_shipped = locator.holds(&end) || !is_system_path(path.as_ref());
    (is_plain && is_shipped).then(|| format!("/{end}{slash}"))
}

fn judge(
    path: &TreePath,
    entry: &Entry,
    text: &[u8],
    repaired: Option<&[u8]>,
    locator: &Locator,
) -> Vec<(Code, Detail)> {
    let shown = locator.show(path);
    let is_foreign = |target: &str| {
        matches!(locator.locate(target), Location::Staged(_) | Location::Build | Location::Elsewhere)
    };
    let opened = |text: &[u8]| {
        let is_started = entry.is_executable() && matches!(entry.content(), Some(Content::Script(_)));
        let shebang =
            text.strip_prefix(b"#!").and_then(Shebang::parse).filter(|_| is_started && !is_module(path));
        let interpreters = shebang.iter().flat_map(|shebang| [&shebang.interpreter, shebang.program()]);
        let mut opened: Vec<_> = interpreters.map(str::to_owned).collect();
        // A script may well run other software that is installed under /opt.
        let is_of_this_machine =
            |target: &String| !target.starts_with("/opt/") || locator.locate(target) != Location::Elsewhere;
        opened.extend(followed::paths(path, entry, text).into_iter().filter(is_of_this_machine));
        opened.retain(|target| target.starts_with('/') && is_foreign(target));
        opened.dedup();
        opened
    };
    let mut left = opened(repaired.unwrap_or(text));
    let is_unshipped = |target: &String| match locator.locate(target) {
        // A shipped link may end among the system's files.
        Location::Staged(end) => locator.tree.get(end.as_str()).is_none() && !locator.holds(&end),
        _ => false,
    };
    left.extend(repaired.iter().flat_map(|_| opened(text)).filter(is_unshipped));
    let mut faults: Vec<_> =
        left.iter().map(|target| (codes::HOST_PATH, Detail::about(&shown, target))).collect();
    if repaired.is_some() {
        let started =
            opened(text).into_iter().find_map(|staged| Some((installed(&staged, locator)?, staged)));
        faults.push(match started {
            Some((new, old)) => {
                (codes::STAGED_INTERPRETER, Detail::about(&shown, format!("{old} becomes {new}")))
            }
            None => (codes::STAGED_PATH, Detail::file(&shown)),
        });
    }
    faults
}
