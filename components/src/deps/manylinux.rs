//! The manylinux level that a package's files meet. `manifests/tables/manylinux.toml` explains the fields.

use std::collections::BTreeMap;

use rocpack_core::TreePath;
use serde::Deserialize;

use super::{LibraryNeed, SymbolVersion};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ManylinuxTable {
    series: Vec<String>,
    #[serde(rename = "level")]
    levels: Vec<Level>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Level {
    glibc: String,
    #[serde(default)]
    libraries: Vec<String>,
    #[serde(default)]
    versions: BTreeMap<String, Vec<String>>,
}

/// Something that a package's files need of the system.
pub struct SystemNeed<'a> {
    /// A soname, or a symbol version.
    pub name: &'a str,
    pub users: &'a [TreePath],
    /// The version of glibc that names the lowest level which allows it, if any does.
    pub level: Option<&'a str>,
}

impl ManylinuxTable {
    pub fn allows(&self, soname: &str) -> bool {
        self.levels.iter().any(|level| level.libraries.iter().any(|allowed| allowed == soname))
    }

    /// The lowest level for the processor that RPM calls `architecture`.
    pub fn lowest(&self, architecture: &str) -> Option<&str> {
        self.levels_of(architecture).next().map(|level| level.glibc.as_str())
    }

    /// Each of `libraries`, and each of its symbol versions that the levels limit.
    pub fn judge<'a>(
        &'a self,
        architecture: &str,
        libraries: impl IntoIterator<Item = (&'a String, &'a LibraryNeed)>,
    ) -> Vec<SystemNeed<'a>> {
        let mut needs = Vec::new();
        for (soname, need) in libraries {
            let level = self.levels.iter().find(|level| level.libraries.contains(soname));
            needs.push(SystemNeed { name: soname, users: &need.users, level: level.map(|it| &*it.glibc) });
            let is_limited =
                |version: &str| self.series.iter().any(|it| version.split('_').next() == Some(it));
            for (version, users) in need.versions.iter().filter(|(it, _)| level.is_some() && is_limited(it)) {
                let level = self.levels_of(architecture).find(|level| level.has(version, architecture));
                needs.push(SystemNeed { name: version, users, level: level.map(|it| &*it.glibc) });
            }
        }
        needs
    }

    fn levels_of(&self, architecture: &str) -> impl Iterator<Item = &Level> {
        self.levels.iter().skip_while(move |level| !level.versions.contains_key(architecture))
    }
}

impl Level {
    fn has(&self, version: &str, architecture: &str) -> bool {
        let (version, glibc) = (SymbolVersion::parse(version), format!("GLIBC_{}", self.glibc));
        let ceilings = self.versions.get(architecture).into_iter().flatten().chain([&glibc]);
        ceilings
            .map(|ceiling| SymbolVersion::parse(ceiling))
            .any(|ceiling| ceiling.series == version.series && !version.is_newer_than(&ceiling))
    }
}
