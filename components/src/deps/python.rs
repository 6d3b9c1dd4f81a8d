//! Which versions of Python a package's files are made for.
//!
//! A compiled module, a program that links libpython and a script for `python3.11` each work with one version
//! only. A package that has the same thing for several versions needs one of them, not all.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;
use rocpack_core::{PythonVersion, TreePath};

use super::Users;

/// What the files for one version need from outside the release and its base.
#[derive(Clone, Debug, Default)]
pub struct PythonUse {
    pub users: Users,
    /// The interpreter, as a script names it.
    pub interpreter: Option<String>,
    /// The soname of libpython.
    pub library: Option<String>,
}

/// Files that do one job, each for its own version. Any one version will do.
#[derive(Clone, Debug, Default)]
pub struct PythonChoice {
    pub versions: BTreeMap<PythonVersion, PythonUse>,
    /// The scripts that import these modules with plain `python3`, which must then be one of the versions.
    pub launchers: Users,
}

#[derive(Clone, Debug, Default)]
pub struct PythonNeeds {
    modules: PythonChoice,
    /// The names by which the compiled modules, or their packages, are imported.
    import_names: BTreeSet<String>,
    /// By path less its numbers, which makes one of `gdb-py3.10` and `gdb-py3.11`.
    programs: BTreeMap<String, PythonChoice>,
}

impl PythonNeeds {
    /// Those that only something from outside can meet.
    pub fn choices(&self) -> impl Iterator<Item = &PythonChoice> {
        let is_open = |choice: &&PythonChoice| {
            !choice.versions.is_empty()
                && choice.versions.values().all(|used| used.interpreter.is_some() || used.library.is_some())
        };
        [&self.modules].into_iter().chain(self.programs.values()).filter(is_open)
    }

    /// Whether the package can do without the libpython `soname`, given another version.
    pub fn has_alternative_to(&self, soname: &str) -> bool {
        let Some(version) = PythonVersion::of_library(soname) else { return false };
        self.choices().all(|choice| choice.versions.keys().any(|other| *other != version))
    }

    pub(super) fn add(&mut self, version: PythonVersion, used: PythonUse) {
        let Some(user) = used.users.first() else { return };
        let path = user.as_str();
        let choice = if PythonVersion::of_module(path).is_some() || below_site(path).is_some() {
            let within = below_site(path).unwrap_or(user.file_name());
            self.import_names.extend(within.split(['/', '.']).next().map(str::to_owned));
            &mut self.modules
        } else {
            self.programs.entry(path.replace(|c: char| c.is_ascii_digit() || c == '.', "")).or_default()
        };
        let known = choice.versions.entry(version).or_default();
        known.users.extend(used.users);
        known.interpreter = known.interpreter.take().or(used.interpreter);
        known.library = known.library.take().or(used.library);
    }

    /// Takes note of a script that imports the modules with plain `python3`. They must all have been added.
    pub(super) fn add_launcher(&mut self, path: &TreePath, read: impl FnOnce() -> Option<String>) {
        if self.import_names.is_empty() || below_site(path.as_str()).is_some() {
            return;
        }
        let text = read().unwrap_or_default();
        // An import in a function or a `try` block may be optional.
        let imports = regex!(
            r#"(?m)(?:^(?:import|from)[ \t]+|["']-m["',\s]+|\bpython3(?: +-[A-Za-z])* +-m +)([0-9A-Za-z_]+)"#
        );
        if imports.captures_iter(&text).any(|import| self.import_names.contains(&import[1])) {
            self.modules.launchers.push(path.clone());
        }
    }
}

fn below_site(path: &str) -> Option<&str> {
    ["/site-packages/", "/dist-packages/"].iter().find_map(|site| Some(path.split_once(site)?.1))
}

/// Whether `path` is a Python module in one of the folders that Python imports from.
pub fn is_module(path: &TreePath) -> bool {
    regex!(r"(?:/lib(?:64)?/python[0-9.t]*|/(?:site|dist)-packages)/.*\.py$").is_match(path.as_str())
}
