//! The Python modules of a package, as the paths of its files tell.

use std::collections::BTreeMap;

use itertools::Itertools;
use regex::regex;
use rocpack_core::TreePath;

use super::{Packages, TestPackage};

/// One copy of a module. A package may have one for each of several Pythons.
pub struct PythonBuild {
    /// `python3.11`, or `python3` for a copy that names no version.
    pub python: String,
    pub folder: String,
}

impl TestPackage {
    /// By the name that imports them.
    pub fn python_modules(&self) -> BTreeMap<String, Vec<PythonBuild>> {
        let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (python, folder, name) in self.files().filter_map(|path| python_module(path.as_str())).unique() {
            found.entry(name).or_default().push(PythonBuild { python, folder });
        }
        found
    }

    pub fn has_compiled_modules(&self) -> bool {
        self.binaries.iter().any(|(path, _)| python_module(path.as_str()).is_some())
    }

    /// The interpreters that it ships.
    pub fn pythons(&self) -> impl Iterator<Item = &TreePath> {
        self.files().filter(|path| regex!(r"(^|/)bin/python3(\.\d+)?$").is_match(path.as_str()))
    }
}

impl Packages {
    /// The distribution's packages that could run its scripts and modules.
    pub fn system_pythons(&self) -> Vec<String> {
        let without_own = self.iter().filter(|package| package.pythons().next().is_none());
        let builds = without_own.flat_map(|package| package.python_modules().into_values().flatten());
        let mut pythons = builds.map(|build| build.python).unique().collect_vec();
        if !pythons.is_empty() || self.iter().any(|package| package.runs_python()) {
            pythons.push("python3".to_owned());
        }
        pythons
    }
}

/// The interpreter, folder and name. Top-level modules count, and compiled ones at any depth: those are what
/// breaks in packaging.
fn python_module(path: &str) -> Option<(String, String, String)> {
    let site = regex!(r"^((?:.*/)?python(\d\.\d+)?[^/]*/(?:site|dist)-packages)/(.+)$").captures(path)?;
    let module =
        regex!(r"^(?:(\w+)(?:/__init__\.py|\.py|\.so)|([\w/]+)\.(?:abi3|cpython-(\d)(\d+)[^/]*)\.so)$")
            .captures(&site[3])?;
    let built_for = module.get(3).map(|major| format!("{}.{}", major.as_str(), &module[4]));
    let version = built_for.or(site.get(2).map(|version| version.as_str().to_owned()));
    let name = module.get(1).or(module.get(2))?.as_str().replace('/', ".");
    // Tests that a package ships may need a test runner, which is no dependency.
    if regex!(r"^(test_.*|tests?|conftest)$").is_match(&name) {
        return None;
    }
    Some((format!("python{}", version.as_deref().unwrap_or("3")), site[1].to_owned(), name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_python_module_names_its_interpreter() {
        let found = |path| python_module(path).map(|(python, _, name)| format!("{python} {name}"));
        assert_eq!(found("lib/python3.12/site-packages/p/__init__.py").unwrap(), "python3.12 p");
        assert_eq!(
            found("lib/python/site-packages/p/m.cpython-39-x86_64-linux-gnu.so").unwrap(),
            "python3.9 p.m"
        );
        assert_eq!(found("usr/lib/python3/dist-packages/six.py").unwrap(), "python3 six");
        assert_eq!(found("lib/python3/site-packages/p/__main__.py"), None);
        assert_eq!(found("lib/python3/site-packages/test_p.py"), None);
    }
}
