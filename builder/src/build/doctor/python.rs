//! Finds the headers of Python versions.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use rocpack_core::process;

use super::search::Search;

const DESCRIBE: &str =
    "import sys, sysconfig; print('%d.%d' % sys.version_info[:2], sysconfig.get_path('include'))";

/// Those of a CMake list of versions whose headers are not there, each as `3.12`.
pub fn without_headers(versions: &str, search: &Search) -> Vec<String> {
    let versions = versions.split(';').filter(|version| !version.is_empty());
    let versions = versions.map(|version| version.split('.').take(2).join("."));
    versions.filter(|version| !has_headers(version, search)).collect()
}

fn has_headers(version: &str, search: &Search) -> bool {
    // A virtual environment's or pyenv's program is far from its headers, and only it knows where they are.
    let knows_them = |program| {
        let answer = process::output(Command::new(program).args(["-c", DESCRIBE])).unwrap_or_default();
        let answer = String::from_utf8_lossy(&answer);
        let folder = answer.trim_end().strip_prefix(version).and_then(|rest| rest.strip_prefix(' '));
        folder.is_some_and(|folder| Path::new(folder).join("Python.h").is_file())
    };
    let names = [format!("python{version}"), "python3".to_owned(), "python".to_owned()];
    search.has_header(&format!("python{version}/Python.h"))
        || names.iter().flat_map(|name| search.programs(name)).any(knows_them)
}
