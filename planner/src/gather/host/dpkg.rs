//! Asks this machine's dpkg database what no table knows.

use std::path::Path;
use std::process::Command;

use components::deps::{Config, command_name};
use components::tables::LIBRARIES;
use itertools::Itertools;
use rocpack_core::process;
use rpath_fixer::{Machine, is_library_folder, is_library_on_host, normalize};

use super::Template;
use crate::Architecture;

/// Whether the embedded table, or else this host, has `soname` as a library of the system.
pub fn is_system_library(soname: &str, machine: Machine) -> bool {
    !debian_packages_of_library(soname, machine).is_empty()
}

/// The Debian packages of which any one holds `soname`, by the embedded table or else by this host.
pub fn debian_packages_of_library(soname: &str, machine: Machine) -> Vec<String> {
    let of_host = || Owners::search([soname.to_owned()]).of_library(soname, machine, &[]);
    LIBRARIES.debian_packages(soname).unwrap_or_else(|| of_host().into_iter().collect())
}

/// Installed files of certain names, each with its package.
pub struct Owners(Vec<OwnedFile>);

struct OwnedFile {
    package: String,
    path: String,
}

impl Owners {
    /// Takes all names at once, as dpkg-query reads every file list each time that it starts.
    pub fn search(file_names: impl IntoIterator<Item = String>) -> Self {
        let patterns = file_names.into_iter().map(|name| format!("*/{name}")).collect_vec();
        if patterns.is_empty() {
            return Self(vec![]);
        }
        // dpkg-query fails if any one pattern matches nothing, and lists the others all the same.
        let output = Command::new("dpkg-query").arg("--search").args(patterns).output();
        let listing = output.map(|output| output.stdout).unwrap_or_default();
        let file = |line: &str| {
            let (package, path) = line.split_once(": ").filter(|(package, _)| !package.contains(' '))?;
            let name = package.split_once(':').map_or(package, |(name, _)| name);
            Some(OwnedFile { package: name.to_owned(), path: path.to_owned() })
        };
        Self(String::from_utf8_lossy(&listing).lines().filter_map(file).collect())
    }

    /// The package that has `soname` where the loader looks by itself, or in a folder of `run_path`.
    pub fn of_library(&self, soname: &str, machine: Machine, run_path: &[String]) -> Option<String> {
        self.first(soname, |folder, path| {
            let is_searched = is_library_folder(folder.trim_start_matches("/usr").trim_matches('/'))
                || run_path.iter().any(|entry| normalize(entry) == Path::new(folder));
            is_searched && is_library_on_host(Path::new(path), machine)
        })
    }

    /// The package that has `config` where CMake, pkg-config or the linker looks by itself.
    pub fn of_config(&self, config: &Config) -> Option<String> {
        let is_found = |folder: &str, path: &str| match config {
            Config::Library(_) => folder.strip_prefix("/usr/").is_some_and(is_library_folder),
            _ => path.strip_prefix("/usr/").is_some_and(Config::is_found_at),
        };
        config.file_names().iter().find_map(|name| self.first(name, is_found))
    }

    /// The package of a program in `/usr/bin`. `program` is its name or its path.
    pub fn of_program(&self, program: &str) -> Option<String> {
        let name = command_name(program)?;
        self.first(name, |_, path| command_name(path) == Some(name))
    }

    /// `is_wanted` is given the folder and the whole path of each file named `name`.
    fn first(&self, name: &str, is_wanted: impl Fn(&str, &str) -> bool) -> Option<String> {
        self.0.iter().find_map(|OwnedFile { package, path }| {
            let folder = path.strip_suffix(name)?.strip_suffix('/')?;
            is_wanted(folder, path).then(|| package.clone())
        })
    }
}

/// What the installed `package` says of `soname`: in its `symbols` file, or else in its `shlibs`.
pub fn template(package: &str, soname: &str, machine: Machine) -> Option<Template> {
    let package = format!("{package}:{}", Architecture::of(machine)?.deb);
    let paths = process::output(Command::new("dpkg-query").args(["--control-path", &package])).ok()?;
    let paths = String::from_utf8_lossy(&paths);
    let read = |kind: &str| fs_err::read_to_string(paths.lines().find(|path| path.ends_with(kind))?).ok();
    read(".symbols")
        .and_then(|file| Template::from_symbols(&file, soname))
        .or_else(|| Template::from_shlibs(&read(".shlibs")?, soname))
}
