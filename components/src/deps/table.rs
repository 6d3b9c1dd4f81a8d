//! Which package holds a library or an interpreter. `manifests/tables/libraries.toml` explains the fields.

use std::collections::BTreeMap;

use rocpack_core::PythonVersion;
use serde::Deserialize;

use super::{Config, SymbolVersion, version_numbers};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct LibraryTable {
    pub therock_folders: Vec<String>,
    pub system: Vec<SystemLibrary>,
    pub rocm: Vec<BasePackage>,
    pub therock: Vec<TherockPackage>,
    pub development: Vec<DevelopmentPackage>,
    pub interpreters: BTreeMap<String, Interpreter>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SystemLibrary {
    pub deb: String,
    pub sonames: Vec<String>,
    pub time64: Option<String>,
    pub series: Vec<String>,
    pub numbered_as: Option<String>,
    pub minimums: BTreeMap<String, String>,
    pub fully_versioned: bool,
    pub essential: bool,
    pub debian_versions: bool,
    pub missing_from: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BasePackage {
    pub deb: String,
    pub rpm: Option<String>,
    pub libraries: Vec<String>,
    pub configs: Vec<String>,
    pub version_from: Option<String>,
    pub provides_no_sonames: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TherockPackage {
    pub name: String,
    pub holds: Vec<String>,
    pub folder: Option<String>,
    pub has_devel: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct DevelopmentPackage {
    pub deb: Option<String>,
    pub rpm: Option<String>,
    pub cmake: Vec<String>,
    pub pkg_config: Vec<String>,
    pub libraries: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interpreter {
    pub deb: Option<String>,
    pub rpm: String,
}

impl LibraryTable {
    pub fn system(&self, soname: &str) -> Option<&SystemLibrary> {
        self.system.iter().find(|library| library.sonames.iter().any(|known| known == soname))
    }

    /// The Debian packages of which any one holds `soname`. Every libpython is in a package of its own name.
    pub fn debian_packages(&self, soname: &str) -> Option<Vec<String>> {
        let of_python = || Some(vec![format!("libpython{}", PythonVersion::of_library(soname)?)]);
        self.system(soname).map(SystemLibrary::debian_packages).or_else(of_python)
    }

    pub fn development(&self, config: &Config) -> Option<&DevelopmentPackage> {
        self.development.iter().find(|package| match config {
            Config::Cmake(name) => package.cmake.iter().any(|known| known.eq_ignore_ascii_case(name)),
            Config::PkgConfig(name) => package.pkg_config.contains(name),
            Config::Library(name) => package.libraries.contains(name),
        })
    }

    /// The ROCm package that holds `soname`, in whatever version.
    pub fn rocm_package(&self, soname: &str) -> Option<&BasePackage> {
        let stem = soname.split_once(".so").map_or(soname, |(stem, _)| stem);
        self.rocm.iter().find(|package| package.libraries.iter().any(|known| known == stem))
    }

    /// The ROCm package that holds `config`.
    pub fn rocm_config(&self, config: &Config) -> Option<&BasePackage> {
        let (Config::Cmake(name) | Config::PkgConfig(name)) = config else { return None };
        self.rocm.iter().find(|package| package.configs.iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    /// Whether every Debian has the package `name`.
    pub fn is_essential(&self, name: &str) -> bool {
        self.system.iter().any(|library| library.essential && library.deb == name)
    }

    pub fn is_rocm_package(&self, name: &str) -> bool {
        self.rocm.iter().any(|package| package.deb == name || package.rpm.as_deref() == Some(name))
    }

    /// `program` is a name, or a path in one of the system's folders.
    pub fn interpreter(&self, program: &str) -> Option<Interpreter> {
        let name = command_name(program)?;
        if PythonVersion::of_interpreter(name).is_some() {
            return Some(Interpreter { deb: Some(name.to_owned()), rpm: format!("/usr/bin/{name}") });
        }
        self.interpreters.get(name).cloned()
    }
}

/// The name of `program`, unless it is a path outside the system's folders.
pub fn command_name(program: &str) -> Option<&str> {
    let name =
        ["/usr/bin/", "/bin/"].iter().find_map(|folder| program.strip_prefix(folder)).unwrap_or(program);
    (!name.contains('/')).then_some(name)
}

impl SystemLibrary {
    /// Its names in any Debian or Ubuntu.
    pub fn debian_packages(&self) -> Vec<String> {
        self.deb.split(" | ").chain(self.time64.as_deref()).map(str::to_owned).collect()
    }

    /// The oldest version of the Debian package that defines all of `versions`.
    pub fn minimum<'a>(&'a self, versions: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let minimums = versions.into_iter().filter_map(|name| {
            if let Some(listed) = self.minimums.get(name) {
                return Some(listed.as_str());
            }
            let version = SymbolVersion::parse(name);
            if self.numbered_as.as_deref() == Some(version.series) {
                return Some(version.number);
            }
            // A version that is not listed takes the minimum of the nearest older one.
            let older =
                self.minimums.iter().filter(|(known, _)| version.is_newer_than(&SymbolVersion::parse(known)));
            older.map(|(_, minimum)| minimum.as_str()).max_by_key(|minimum| version_numbers(minimum))
        });
        minimums.max_by_key(|minimum| version_numbers(minimum))
    }

    /// Whether the system's build of the library can define the symbol version `name`.
    pub fn may_define(&self, name: &str) -> bool {
        self.series.is_empty() || self.series.iter().any(|series| name.starts_with(series))
    }
}
