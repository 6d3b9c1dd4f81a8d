//! Asks this machine's dpkg database what no table knows.

use std::path::Path;
use std::process::Command;

use components::deps::{Config, command_name};
use components::tables::LIBRARIES;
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
    LIBRARIES
        .debian_packages(soname)
        .unwrap_or_else(|| package_with(soname, machine, &[]).into_iter().collect())
}

/// The package that has `soname` where the loader looks by itself, or in a folder of `run_path`.
pub fn package_with(soname: &str, machine: Machine, run_path: &[String]) -> Option<String> {
    search(&[soname.to_owned()], |path| {
        let folder = path.strip_suffix(soname).unwrap_or(path);
        let is_searched = is_library_folder(folder.trim_start_matches("/usr").trim_matches('/'))
            || run_path.iter().any(|entry| normalize(entry) == Path::new(folder));
        is_searched && is_library_on_host(Path::new(path), machine)
    })
}

/// The package that has `config` where CMake, pkg-config or the linker looks by itself.
pub fn package_with_config(config: &Config) -> Option<String> {
    search(&config.file_names(), |path| match (config, path.strip_prefix("/usr/")) {
        (_, None) => false,
        (Config::Library(_), Some(below)) => {
            below.rsplit_once('/').is_some_and(|(folder, _)| is_library_folder(folder))
        }
        (_, Some(below)) => Config::is_found_at(below),
    })
}

/// The package of a program in `/usr/bin`. `program` is its name or its path.
pub fn package_with_program(program: &str) -> Option<String> {
    let name = command_name(program)?;
    search(&[format!("bin/{name}")], |path| command_name(path) == Some(name))
}

/// The first package with a wanted file of one of these names.
fn search(names: &[String], is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    // dpkg-query fails if any one pattern matches nothing, and lists the others all the same.
    let patterns = names.iter().map(|name| format!("*/{name}"));
    let listing = Command::new("dpkg-query").arg("--search").args(patterns).output().ok()?.stdout;
    String::from_utf8_lossy(&listing).lines().find_map(|line| {
        let (package, path) = line.split_once(": ").filter(|(package, _)| !package.contains(' '))?;
        let name = package.split_once(':').map_or(package, |(name, _)| name);
        is_wanted(path).then(|| name.to_owned())
    })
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
