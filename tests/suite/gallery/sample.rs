//! A seeded draw of Debian's binary packages.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use sandbox::cache::Key;

use crate::support::Scratch;

/// In KiB, with all that it adds to a minimal system. It keeps the run within minutes, and ROCm is exempt.
const SIZE_LIMIT: u64 = 40_000;

type Fields = BTreeMap<String, String>;

pub struct Archive(BTreeMap<String, Fields>);

impl Archive {
    pub fn read() -> Self {
        let text = Scratch::new().sh("apt-cache dumpavail | grep -E '^(Package|Source|Depends|Pre-Depends|Installed-Size|Priority|Maintainer|Filename):|^$'").stdout;
        let packages = text.split("\n\n").map(|stanza| -> Fields {
            stanza
                .lines()
                .filter_map(|line| line.split_once(": "))
                .map(|(key, value)| (key.into(), value.into()))
                .collect()
        });
        let is_debians = |fields: &Fields| fields.get("Filename").is_some_and(|file| file.contains("/main/"));
        Self(packages.filter(is_debians).map(|fields| (fields["Package"].clone(), fields)).collect())
    }

    /// Each group is verified together: 40 libraries with their -dev, 30 Python modules, 20 daemons, and ROCm.
    pub fn sample(&self, seed: &str) -> Vec<Vec<&str>> {
        let shuffled = self
            .0
            .keys()
            .map(String::as_str)
            .sorted_by_cached_key(|name| Key::of((seed, name)).to_string())
            .collect_vec();
        let all = || shuffled.iter().copied();
        let is_small = |name: &&str| self.size(name) <= SIZE_LIMIT;
        let with_library = |dev| {
            let is_its_library = |name: &&str| {
                name.starts_with("lib") && !name.ends_with("-dev") && self.source(name) == self.source(dev)
            };
            Some(vec![dev, self.depends(dev).find(is_its_library)?])
        };
        let libraries = all()
            .filter(|name| name.starts_with("lib") && name.ends_with("-dev"))
            .filter(is_small)
            .filter_map(with_library)
            .take(40);
        let modules = all().filter(|name| name.starts_with("python3-")).filter(is_small).take(30);
        let is_daemon = |name: &&str| self.field(name, "Pre-Depends").contains("init-system-helpers");
        let daemons = all().filter(is_daemon).filter(is_small).take(20);
        let rocm =
            self.0.keys().map(String::as_str).filter(|name| self.field(name, "Maintainer").contains("ROCm"));
        let rocm =
            rocm.into_group_map_by(|name| self.source(name)).into_iter().sorted().map(|(_, group)| group);
        libraries.chain(modules.chain(daemons).map(|name| vec![name])).chain(rocm).collect()
    }

    fn field(&self, name: &str, key: &str) -> &str {
        self.0[name].get(key).map_or("", String::as_str)
    }

    fn source<'a>(&'a self, name: &'a str) -> &'a str {
        self.field(name, "Source").split(' ').next().filter(|source| !source.is_empty()).unwrap_or(name)
    }

    /// The first choice of each dependency.
    fn depends(&self, name: &str) -> impl Iterator<Item = &str> {
        let relations = ["Pre-Depends", "Depends"]
            .map(|key| self.field(name, key))
            .into_iter()
            .flat_map(|list| list.split(", "));
        relations
            .filter_map(|relation| relation.split([' ', ':']).next())
            .filter(|name| self.0.contains_key(*name))
    }

    fn size(&self, name: &str) -> u64 {
        let (mut seen, mut pending, mut size) = (BTreeSet::new(), vec![name], 0);
        while let Some(name) = pending.pop().filter(|_| size <= SIZE_LIMIT) {
            let is_present =
                self.field(name, "Priority") == "required" || ["libc6", "libstdc++6"].contains(&name);
            if !is_present && seen.insert(name) {
                size += self.field(name, "Installed-Size").parse::<u64>().unwrap_or_default();
                pending.extend(self.depends(name));
            }
        }
        size
    }
}
