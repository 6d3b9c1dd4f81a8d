//! Reads the install scripts that CMake generates. They tell the components and the files that go into them,
//! in every CMake version, and cover `install(CODE)`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

/// Before 3.24, CMake wraps both sides of the comparison in `x`.
static COMPONENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*if\((?:CMAKE_INSTALL_COMPONENT STREQUAL "(.*)"|"x\$\{CMAKE_INSTALL_COMPONENT\}x" STREQUAL "x(.*)x")( OR NOT CMAKE_INSTALL_COMPONENT)?\)$"#)
        .expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub struct InstallScripts {
    /// Each component, and whether a plain install has it.
    pub components: BTreeMap<String, bool>,
    /// The files and folders that the scripts copy or include.
    inputs: BTreeSet<PathBuf>,
    pub paths: Vec<PathBuf>,
}

impl InstallScripts {
    pub fn read(build: &Path) -> Result<Self> {
        let mut scripts = Self::default();
        let mut unread = vec![build.join("cmake_install.cmake")];
        let mut seen = BTreeSet::new();
        while let Some(script) = unread.pop() {
            if seen.insert(script.clone()) && script.exists() {
                unread.extend(scripts.add(&String::from_utf8_lossy(&fs_err::read(&script)?)));
                scripts.paths.push(script);
            }
        }
        Ok(scripts)
    }

    /// Returns the scripts of the subdirectories.
    fn add(&mut self, text: &str) -> Vec<PathBuf> {
        let mut below = vec![];
        for line in text.lines().map(str::trim_start) {
            if line.contains("CMAKE_INSTALL_COMPONENT")
                && let Some(found) = COMPONENT.captures(line)
            {
                let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
                *self.components.entry(name.to_owned()).or_default() |= found.get(3).is_some();
            }
            // A long list of files has a line for each.
            let listed = match line.split_once(" FILES ") {
                Some((command, files)) if command.starts_with("file(INSTALL") => files,
                _ if line.starts_with("\"/") || line.starts_with("include(\"/") => line,
                _ => continue,
            };
            let quoted = listed.split('"').skip(1).step_by(2);
            for path in
                quoted.take_while(|path| path.starts_with('/') && !path.ends_with('$')).map(PathBuf::from)
            {
                if path.ends_with("cmake_install.cmake") {
                    below.push(path);
                } else {
                    self.inputs.insert(path);
                }
            }
        }
        below
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }

    /// The shared libraries in `build` that get installed.
    pub fn libraries_in(&self, build: &Path) -> impl Iterator<Item = &Path> {
        let is_library =
            |input: &Path| input.file_name().is_some_and(|name| name.to_string_lossy().contains(".so"));
        self.inputs
            .iter()
            .map(PathBuf::as_path)
            .filter(move |input| input.starts_with(build) && is_library(input))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scripts_of_old_and_new_cmake_are_read() {
        let mut scripts = InstallScripts::default();
        let below = scripts.add(
            r#"
if("x${CMAKE_INSTALL_COMPONENT}x" STREQUAL "xroctxx" OR NOT CMAKE_INSTALL_COMPONENT)
  file(INSTALL DESTINATION "/etc" TYPE DIRECTORY FILES "/src/a b/" FILES_MATCHING REGEX "/[^/]*\\.h$")
if(CMAKE_INSTALL_COMPONENT STREQUAL "extra")
  file(INSTALL DESTINATION "${CMAKE_INSTALL_PREFIX}/include" TYPE FILE FILES
    "/src/a.h"
    )
  include("/build/sub/cmake_install.cmake")
"#,
        );
        assert_eq!(scripts.components, [("extra".to_owned(), false), ("roctx".to_owned(), true)].into());
        assert_eq!(scripts.inputs, ["/src/a b".into(), "/src/a.h".into()].into());
        assert_eq!(below, [Path::new("/build/sub/cmake_install.cmake")]);
    }
}
