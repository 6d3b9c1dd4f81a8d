//! The generated files through which a Python environment reaches a wheel's programs and modules.

use components::scan::{self, Content};
use formats::model::wheel::{WheelName, prefix_folder};
use formats::model::{Body, Entry};
use itertools::Itertools;
use regex::regex;
use rocpack_core::{Prefix, PythonVersion, TreePath};

use crate::plan::packages::snippet;
use crate::wheel::{self, python_literal};

/// A program of the prefix's `bin`. The paths are names of members.
pub struct Command {
    name: TreePath,
    program: TreePath,
    /// Whether it is a script for any Python, and so gets the one that has the wheel's modules.
    is_python: bool,
}

impl Command {
    pub fn new(name: TreePath, program: TreePath, entry: &scan::Entry) -> Self {
        let is_python = matches!(entry.content(), Some(Content::Script(line))
            if regex!(r"^((/usr)?/bin/)?python3?$").is_match(line.program())
                && line.arguments.iter().all(|word| word == line.program()));
        Self { name, program, is_python }
    }

    /// What the installer puts into the environment's `bin`, unless that would replace the environment's own.
    pub fn script(&self, wheel: &WheelName) -> Option<Entry> {
        let name = self.name.file_name();
        if regex!(r"^((python|pip)[0-9.t]*|activate(\..*)?)$").is_match(name) {
            return None;
        }
        let values = minijinja::context! {
            name => python_literal(self.name.as_str()),
            program => python_literal(self.program.as_str()),
            is_python => self.is_python,
        };
        let text = snippet::render(include_str!("command.py.jinja"), values);
        Some(wheel::member(wheel.script_path(name).ok()?, true, Body::generated(text)))
    }
}

/// The folders of modules among `members`. Where there are some for several Pythons, each has its version.
pub fn site_folders(members: &[Entry]) -> Vec<(&str, Option<PythonVersion>)> {
    let site = regex!(r"^([^/]+/(?:local/)?lib(?:64)?/python(3\.\d+t?)?\d?/(?:site|dist)-packages)/");
    let found = members.iter().filter_map(|member| site.captures(member.path.as_str()));
    let found =
        found.filter_map(|it| Some((it.get(1)?.as_str(), it.get(2).and_then(|it| it.as_str().parse().ok()))));
    let folders = found.unique().collect_vec();
    let has_several = !folders.iter().filter_map(|(_, version)| *version).all_equal();
    folders.into_iter().map(|(folder, version)| (folder, version.filter(|_| has_several))).collect()
}

/// A `.pth` file that puts those folders on the module search path. The modules stay where they are, since many
/// find the prefix from their own path.
pub fn path_file(members: &[Entry], wheel: &WheelName) -> Option<Entry> {
    let line = |(folder, version): (&str, Option<PythonVersion>)| match version {
        None => format!("{folder}\n"),
        Some(version) => format!(
            "import sys; '%d.%d%s' % (*sys.version_info[:2], 't' * ('t' in sys.abiflags)) == '{version}' \
             and sys.path.extend(filter(__import__('os').path.isdir, [it + '/{folder}' for it in sys.path]))\n"
        ),
    };
    let text = site_folders(members).into_iter().map(line).join("");
    let path = format!("{}.pth", wheel.name.replace('-', "_")).parse().ok().filter(|_| !text.is_empty())?;
    Some(wheel::member(path, false, Body::generated(text)))
}

/// A file at the top of the shared folder. pip removes only folders that directly hold a file of the wheel, so
/// without one the last wheel to go would leave empty folders behind.
pub fn folder_marker(prefix: &Prefix, wheel: &WheelName) -> Entry {
    let name = format!(".{}", wheel.name).parse().expect("a wheel's name is a file name");
    wheel::member(prefix_folder(prefix).join(&name), false, Body::generated(String::new()))
}
