//! A file that may be verified, known by its metadata and its folder's index. Its payload is not read yet.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::index::{Index, Record};
use formats::model::Version;
use formats::read::Package;
use itertools::Itertools;
use regex::regex;

pub struct Candidate {
    pub package: Package,
    pub record: Option<Record>,
    /// The names in its folder's index.
    pub released: Vec<String>,
}

impl Candidate {
    pub fn open(path: &Path, indexes: &mut HashMap<PathBuf, Option<Index>>) -> Result<Self> {
        let folder = path.with_file_name("");
        if !indexes.contains_key(&folder) {
            indexes.insert(folder.clone(), Index::read(&folder)?);
        }
        let mut records = indexes[&folder].iter().flat_map(|index| &index.artifacts);
        let released = records.clone().map(|record| record.name.clone()).unique().collect();
        let record = records.find(|record| path.ends_with(&record.file_name)).cloned();
        let mut package = Package::open(path)?;
        if package.format.is_archive() {
            let named = record.as_ref().map(|record| (record.name.clone(), record.version.clone()));
            (package.metadata.name, package.metadata.version) =
                named.unwrap_or_else(|| name_of_archive(path));
        }
        Ok(Self { package, record, released })
    }

    pub fn release_tag(&self) -> Option<&str> {
        let version = &self.package.metadata.version;
        let tag = regex!(r"\.(?:el|fc|sles?)\d+|(?:~|ubuntu\.?)\d\d\.\d\d|~deb\d+");
        let found = tag.find(version.release.as_ref().unwrap_or(&version.upstream));
        found.map(|tag| tag.as_str().trim_start_matches(['.', '~']))
    }

    pub fn identity(&self) -> (&str, &str) {
        (&self.package.metadata.name, &self.package.metadata.architecture)
    }

    pub fn compare_versions(&self, other: &Self) -> Ordering {
        self.package.metadata.version.compare(&other.package.metadata.version, self.package.format)
    }
}

fn name_of_archive(path: &Path) -> (String, Version) {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, _) = file_name.rsplit_once(".tar").or(file_name.rsplit_once('.')).unwrap_or((&file_name, ""));
    let versioned = regex!(r"^(.+?)[-_]v?(\d+\.[\w.+~]+(?:-\d+)?)(-.*)?$");
    let Some(parts) = versioned.captures(stem) else { return (stem.to_owned(), Version::default()) };
    let rest = parts.get(3).map_or("", |rest| rest.as_str());
    (format!("{}{rest}", &parts[1]), Version { upstream: parts[2].to_owned(), ..Version::default() })
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_archive_is_named_without_its_version() {
        for (file, name, version) in [
            ("gtest-1.12.1-Linux.tar.gz", "gtest-Linux", "1.12.1"),
            ("gtest-1.12.1-Linux-devel.sh", "gtest-Linux-devel", "1.12.1"),
            ("rocprof-v3-2.0-4.tgz", "rocprof-v3", "2.0-4"),
            ("tools.tar.xz", "tools", ""),
        ] {
            let (found_name, found_version) = super::name_of_archive(file.as_ref());
            assert_eq!((found_name.as_str(), found_version.to_string().as_str()), (name, version));
        }
    }
}
