//! Finds git submodules that are not checked out. It reads `.gitmodules` itself, so that it also works in an
//! exported tree, and where git refuses a checkout that another user owns.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rocpack_core::{Diagnostic, Severity, codes, text_file};

use super::PlannedBuild;

/// One that the manifest does not list may be one that the chosen options never use, so it only gets a warning.
pub fn findings(builds: &[PlannedBuild<'_>]) -> Vec<Diagnostic> {
    let mut findings = vec![];
    for planned in builds {
        let (source, listed) = (planned.project.origin.folder(), &planned.project.recipe.submodules);
        let entry = |path: &Path| listed.iter().find(|it| path.starts_with(source.join(&it.name)));
        let severity = |path: &Path| match entry(path) {
            Some(entry) if !entry.condition.holds(&planned.options) => None,
            Some(entry) if !entry.optional && path == source.join(&entry.name) => Some(Severity::Error),
            _ => planned.wants_warnings.then_some(Severity::Warning),
        };
        let required = listed.iter().filter(|it| !it.optional).map(|it| source.join(&it.name));
        let paths = registered_below(source).into_iter().chain(required).unique();
        let empty = paths.filter(|path| source.is_dir() && is_empty(path)).collect_vec();
        for wanted in [Severity::Error, Severity::Warning] {
            let paths = empty.iter().filter(|path| severity(path) == Some(wanted));
            findings.extend(finding(planned, wanted, paths).if_any());
        }
    }
    findings
}

fn finding<'a>(
    planned: &PlannedBuild<'_>,
    severity: Severity,
    paths: impl Iterator<Item = &'a PathBuf>,
) -> Diagnostic {
    let source = planned.project.origin.folder();
    let paths = paths.map(|path| path.strip_prefix(source).unwrap_or(path).display());
    let folder = source.to_string_lossy();
    // The folder covers the submodules of submodules too, which git would not know by their paths.
    let words = ["git", "-C", &folder, "submodule", "update", "--init", "--recursive", "."];
    let mut help = match source.ancestors().any(|folder| folder.join(".git").exists()) {
        true => format!("run: {}", shlex::try_join(words).unwrap_or_else(|_| words.join(" "))),
        false => {
            "these sources are not a git checkout; get them with `git clone --recurse-submodules`".to_owned()
        }
    };
    if severity != Severity::Error {
        help += "\nthere is no need to if the project fetches them itself, or does not use them";
    }
    Diagnostic::new(
        codes::MISSING_SUBMODULE,
        format!("submodules of {} are not checked out", planned.project.name),
    )
    .severity(severity)
    .details(paths)
    .help(help)
}

/// The submodules below `source`: those of its repository, which may start above it, and theirs in turn.
fn registered_below(source: &Path) -> Vec<PathBuf> {
    let mut unread = vec![];
    for folder in source.ancestors() {
        unread.push(folder.to_owned());
        if folder.join(".git").exists() {
            break;
        }
    }
    let mut found = vec![];
    while let Some(folder) = unread.pop() {
        let text = text_file::read(&folder.join(".gitmodules")).unwrap_or_default();
        for path in paths(&text).into_iter().map(|path| folder.join(path)) {
            // git leaves an empty folder for each. An entry without one is left over from a submodule that is gone.
            let is_folder = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
            if is_folder && path.starts_with(source) && path != source && !found.contains(&path) {
                unread.push(path.clone());
                found.push(path);
            }
        }
    }
    found.sort();
    found
}

fn paths(gitmodules: &str) -> Vec<String> {
    let values = gitmodules.lines().filter_map(|line| {
        let (key, value) = line.split_once('=')?;
        key.trim().eq_ignore_ascii_case("path").then(|| unquoted(value))
    });
    values.filter(|path| !path.is_empty() && !path.split('/').any(|name| name == "..")).collect()
}

/// A value of git's configuration, without its quotes, escapes and comment.
fn unquoted(value: &str) -> String {
    let (mut text, mut is_quoted, mut kept) = (String::new(), false, 0);
    let mut characters = value.trim_start().chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => text.extend(characters.next()),
            _ => text.push(character),
        }
        if is_quoted || !character.is_whitespace() {
            kept = text.len();
        }
    }
    text[..kept].to_owned()
}

fn is_empty(folder: &Path) -> bool {
    std::fs::read_dir(folder).into_iter().flatten().flatten().all(|entry| entry.file_name() == ".git")
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, ..ProptestConfig::default() })]

        #[test]
        fn a_path_that_git_writes_is_read_back(path in "[aé #;=\"\\\\/]{1,8}", line_end in "\r?\n") {
            let folder = tempfile::tempdir().unwrap();
            let mut git = Command::new("git");
            git.args(["config", "--file", "modules", "submodule.a.path", &path]).current_dir(folder.path());
            rocpack_core::process::output(&mut git).unwrap();
            let text = fs_err::read_to_string(folder.path().join("modules")).unwrap();
            prop_assert_eq!(paths(&text.replace('\n', &line_end)), [path]);
        }
    }
}
