//! Asks this machine's dpkg database about a library that no table knows.

use std::path::Path;
use std::process::Command;

use rpath_fixer::{Machine, is_library_folder, is_library_on_host, normalize};

use super::tables::LIBRARIES;
use crate::process;

/// Whether the embedded table, or else this host, has `soname` as a library of the system.
pub fn is_system_library(soname: &str, machine: Machine) -> bool {
    LIBRARIES.system(soname).is_some() || package_with(soname, machine, &[]).is_some()
}

/// The package that has `soname` where the loader looks by itself, or in a folder of `run_path`.
pub fn package_with(soname: &str, machine: Machine, run_path: &[String]) -> Option<String> {
    let listing =
        process::output(Command::new("dpkg-query").arg("--search").arg(format!("*/{soname}"))).ok()?;
    String::from_utf8_lossy(&listing).lines().find_map(|line| {
        let (package, path) = line.split_once(": ").filter(|(package, _)| !package.contains(' '))?;
        let folder = path.strip_suffix(soname)?;
        let is_searched = is_library_folder(folder.trim_start_matches("/usr").trim_matches('/'))
            || run_path.iter().any(|entry| normalize(entry) == Path::new(folder));
        let name = package.split_once(':').map_or(package, |(name, _)| name);
        (is_searched && is_library_on_host(Path::new(path), machine)).then(|| name.to_owned())
    })
}
