//! What CMake found and chose: the entries of CMakeCache.txt.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const FILE_NAME: &str = "CMakeCache.txt";

#[derive(Debug, Default)]
pub struct Cache(BTreeMap<String, Entry>);

#[derive(Debug)]
struct Entry {
    kind: String,
    value: String,
}

impl Cache {
    /// Empty if the folder is not configured.
    pub fn read(build: &Path) -> Self {
        let bytes = std::fs::read(build.join(FILE_NAME)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let entries = text.lines().filter(|line| !line.starts_with(['#', '/'])).filter_map(|line| {
            let (key, value) = line.split_once('=')?;
            let (name, kind) = key.rsplit_once(':')?;
            Some((name.to_owned(), Entry { kind: kind.to_owned(), value: value.to_owned() }))
        });
        Self(entries.collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|entry| entry.value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn compilers(&self) -> impl Iterator<Item = PathBuf> {
        let named =
            self.paths().filter(|(name, _)| name.starts_with("CMAKE_") && name.ends_with("_COMPILER"));
        named.map(|(_, path)| path.to_owned())
    }

    /// The absolute paths that were searched for or given, each with its entry's name.
    pub fn paths(&self) -> impl Iterator<Item = (&str, &Path)> {
        let public = self.0.iter().filter(|(_, entry)| entry.kind != "INTERNAL" && entry.kind != "STATIC");
        let values = public
            .flat_map(|(name, entry)| entry.value.split(';').map(|value| (name.as_str(), Path::new(value))));
        values.filter(|(_, path)| path.is_absolute())
    }

    pub fn cmake_is_at_least(&self, major: u32, minor: u32) -> bool {
        let number = |name| self.get(name).and_then(|number| number.parse().ok()).unwrap_or(0);
        (number("CMAKE_CACHE_MAJOR_VERSION"), number("CMAKE_CACHE_MINOR_VERSION")) >= (major, minor)
    }
}
