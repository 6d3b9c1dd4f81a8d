//! Keeps rocpack's own folders out of a project that installs a folder around them, as `install(DIRECTORY ./ …)`
//! does. The stage would otherwise be copied into itself, and the last run's packages into the next run's.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use walkdir::WalkDir;

use crate::build::cmake::install_script::InstallScripts;
use crate::build::work_folder::is_own_folder;

/// Runs `install` with those folders excluded. CMake takes no exclusion but in its scripts, so these are edited for
/// that long.
pub fn without<T>(scripts: &InstallScripts, install: impl FnOnce() -> Result<T>) -> Result<T> {
    let rules: String = scripts.inputs().flat_map(exclusions).collect();
    if rules.is_empty() {
        return install();
    }
    let originals: Vec<_> = scripts.paths.iter().map(fs_err::read).try_collect()?;
    for (path, original) in scripts.paths.iter().zip(&originals) {
        fs_err::write(path, with_rules(original, &rules))?;
    }
    let outcome = install();
    scripts.paths.iter().zip(originals).try_for_each(|(path, original)| fs_err::write(path, original))?;
    outcome
}

/// An argument of `file(INSTALL)` for each of our folders below `input`.
fn exclusions(input: &Path) -> Vec<String> {
    let (mut walk, mut rules) = (WalkDir::new(input).min_depth(1).into_iter(), vec![]);
    while let Some(entry) = walk.next() {
        if let Some(entry) =
            entry.ok().filter(|entry| entry.file_type().is_dir() && is_own_folder(entry.path()))
        {
            // CMake matches the path as the project wrote it, with any `/./` or `//` in it.
            let mut names = entry.path().iter().skip(1).map(|name| escaped(&name.to_string_lossy()));
            rules.push(format!(" REGEX [====[^/+{}$]====] EXCLUDE", names.join("[./]*/")));
            walk.skip_current_dir();
        }
    }
    rules
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| "^$.[]()|?+*\\".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Adds the rules to each command that installs folders. One with a long list ends on a later line.
fn with_rules(script: &[u8], rules: &str) -> Vec<u8> {
    let (mut edited, mut is_open) = (vec![], false);
    for line in script.split_inclusive(|&byte| byte == b'\n') {
        let text = String::from_utf8_lossy(line);
        is_open |= text.trim_start().starts_with("file(INSTALL") && text.contains(" TYPE DIRECTORY ");
        match line.strip_suffix(b")\n").filter(|_| is_open) {
            Some(arguments) => {
                edited.extend([arguments, rules.as_bytes(), b")\n"].concat());
                is_open = false;
            }
            None => edited.extend(line),
        }
    }
    edited
}
