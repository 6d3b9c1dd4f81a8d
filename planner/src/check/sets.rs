//! Which packages would be installed together, and where.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use formats::index::{Index, Record};
use formats::model::Format;
use formats::read::Package;
use itertools::Itertools;
use rocpack_core::Prefix;

/// Packages of one format and one distribution, none of which excludes another.
pub struct InstallSet {
    pub format: Format,
    pub distro: Option<String>,
    /// As the release's index or the packages state it.
    pub prefix: Option<Prefix>,
    pub packages: Vec<Package>,
}

pub fn sets(paths: &[PathBuf]) -> Result<Vec<InstallSet>> {
    let records = records(paths)?;
    let mut sets: Vec<InstallSet> = Vec::new();
    for path in paths.iter().unique() {
        let package = Package::open(path)?;
        let record = records.get(path);
        let distro = record.and_then(|record| record.distro.clone());
        let prefix = record.map(|record| record.prefix.clone()).or_else(|| package.prefix.clone());
        let fits = |set: &&mut InstallSet| {
            (set.format, &set.distro) == (package.format, &distro)
                && !set.packages.iter().any(|other| are_rivals(&package, other))
        };
        match sets.iter_mut().find(fits) {
            Some(set) => {
                set.prefix = set.prefix.take().or(prefix);
                set.packages.push(package);
            }
            None => sets.push(InstallSet { format: package.format, distro, prefix, packages: vec![package] }),
        }
    }
    Ok(sets)
}

/// What the indexes beside `paths` list.
fn records(paths: &[PathBuf]) -> Result<BTreeMap<PathBuf, Record>> {
    let mut records = BTreeMap::new();
    for folder in paths.iter().filter_map(|path| path.parent()).collect::<BTreeSet<_>>() {
        let listed = Index::read(folder)?.unwrap_or_default().artifacts;
        records.extend(listed.into_iter().map(|record| (folder.join(&record.file_name), record)));
    }
    Ok(records)
}

/// Two versions of one package, packages for two processors, or a package and one that it always refuses.
fn are_rivals(a: &Package, b: &Package) -> bool {
    let machines = [a, b].map(|package| package.metadata.architecture.as_str());
    let are_alien =
        machines[0] != machines[1] && !machines.iter().any(|machine| ["all", "noarch"].contains(machine));
    a.metadata.name == b.metadata.name || are_alien || a.metadata.conflicts_with(&b.metadata)
}
