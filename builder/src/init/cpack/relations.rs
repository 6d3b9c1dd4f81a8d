//! CPack's lists of relations, one for each format, as the manifest's single list.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{Cpack, by_format};
use crate::init::draft::Table;
use crate::init::packages::Package;

/// The manifest's key, and how the variables for DEB and for RPM end.
const KINDS: [(&str, &str, &[&str]); 9] = [
    ("pre-depends", "PREDEPENDS", &["REQUIRES_PRE"]),
    ("depends", "DEPENDS", &["REQUIRES", "REQUIRES_POST", "REQUIRES_PREUN", "REQUIRES_POSTUN"]),
    ("recommends", "RECOMMENDS", &["RECOMMENDS"]),
    ("suggests", "SUGGESTS", &["SUGGESTS"]),
    ("enhances", "ENHANCES", &["ENHANCES"]),
    ("provides", "PROVIDES", &["PROVIDES"]),
    ("conflicts", "CONFLICTS", &["CONFLICTS"]),
    ("breaks", "BREAKS", &[]),
    ("replaces", "REPLACES", &["OBSOLETES"]),
];
/// In these a package of the same project is named without a version, since rocpack adds each release's own.
const PINNED: [&str; 4] = ["pre-depends", "depends", "recommends", "suggests"];

impl Cpack {
    pub(super) fn describe_relations(&self, table: &mut Table, package: &Package, all: &[Package]) {
        for (key, deb_ending, rpm_endings) in KINDS {
            let read = |generator, ending| self.of_package(generator, package, &format!("PACKAGE_{ending}"));
            let siblings = if PINNED.contains(&key) { all } else { &[] };
            let lists = [
                split_deb(read("DEBIAN", deb_ending).unwrap_or_default()),
                rpm_endings.iter().filter_map(|ending| read("RPM", ending)).flat_map(split_rpm).collect(),
            ];
            let [mut deb, mut rpm] = lists.map(|list| unpin(list, package, siblings));
            if key == "depends" {
                let needed = self.needed_packages(package, all);
                [&mut deb, &mut rpm].into_iter().for_each(|list| list.extend(needed.clone()));
            }
            let items = deb.iter().chain(&rpm).unique().filter_map(|relation| {
                let [deb, rpm] =
                    [&deb, &rpm].map(|list| list.contains(relation).then_some(relation.as_str()));
                by_format(deb, rpm)
            });
            table.set_list(key, items);
        }
    }

    /// Whether any of a generator's packages provides, replaces or conflicts with `name`.
    pub(super) fn stands_in_for(&self, generator: &str, name: &str) -> bool {
        let endings = ["_PROVIDES", "_CONFLICTS", "_BREAKS", "_REPLACES", "_OBSOLETES"];
        let mut lists = self.variables.iter().filter(|(variable, _)| {
            variable.starts_with(generator) && endings.iter().any(|ending| variable.ends_with(ending))
        });
        lists.any(|(_, list)| list.split([' ', '\t', '\n', ',', ';', '(']).contains(&name))
    }

    /// The other packages that hold the components which this one's depend on.
    fn needed_packages(&self, package: &Package, all: &[Package]) -> Vec<String> {
        let needed = package.components.iter().flat_map(|own| self.list(&format!("COMPONENT_{own}_DEPENDS")));
        let holders = needed
            .filter_map(|name| all.iter().find(|other| other.components.iter().any(|held| held == name)));
        holders.map(|holder| holder.name.clone()).filter(|name| *name != package.name).collect()
    }
}

/// A list that all components share names the package itself too, which is left out.
fn unpin(relations: Vec<String>, package: &Package, siblings: &[Package]) -> Vec<String> {
    let unpinned = relations.into_iter().map(|relation| {
        let name = relation.split([' ', '<', '=', '>']).next().filter(|_| !relation.contains('|'));
        let sibling = siblings
            .iter()
            .find(|sibling| [Some(&*sibling.deb_name), Some(&*sibling.rpm_name)].contains(&name));
        sibling.map_or_else(|| relation.clone(), |sibling| sibling.name.clone())
    });
    unpinned.filter(|relation| siblings.is_empty() || *relation != package.name).collect()
}

/// `a (>= 1), b | c` gives `a >= 1` and `b | c`.
fn split_deb(list: &str) -> Vec<String> {
    let tidy = |relation: &str| relation.replace(['(', ')'], " ").split_whitespace().join(" ");
    list.split([',', ';']).map(tidy).filter(|relation| !relation.is_empty()).collect()
}

/// rpm parts relations at blanks as well as at commas, and writes a choice as `(b or c)`.
fn split_rpm(list: &str) -> Vec<String> {
    static RELATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\((?<rich>(?:[^()]|\([^()]*\))*)\)|[^\s,;]+(?:\s+[<>=]+\s*[^\s,;]+)?")
            .expect("the pattern is valid")
    });
    let relation = |found: regex::Captures| match found.name("rich") {
        Some(rich) => rich.as_str().replace(" or ", " | "),
        None => found[0].to_owned(),
    };
    RELATION.captures_iter(list).map(relation).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_formats_lists_come_to_the_same_items() {
        let items = ["cmake >= 3.16", "zlib", "aa | bb >= 2"];
        assert_eq!(split_deb("cmake (>= 3.16),zlib,\n aa | bb (>= 2), "), items);
        assert_eq!(split_rpm("cmake >= 3.16 zlib, (aa or bb >= 2)"), items);
        assert_eq!(
            split_rpm("python(abi) = 3.9 libz.so.1()(64bit)"),
            ["python(abi) = 3.9", "libz.so.1()(64bit)"]
        );
    }
}
