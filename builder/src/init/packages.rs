//! Decides which packages a CMake project's install components go to.
//!
//! A project that already makes DEBs or RPMs with CPack keeps its packages and their names, so that its users
//! can upgrade. Any other gets conventional ones.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::cpack::{Cpack, Grouping};
use super::draft::{Draft, Table, package_name};

/// More components than this, as LLVM has, stand for targets rather than for packages.
const MOST_COMPONENTS: usize = 16;
const RUNTIME_WORDS: [&str; 13] = [
    "unspecified",
    "runtime",
    "lib",
    "libs",
    "library",
    "libraries",
    "shlib",
    "bin",
    "binary",
    "binaries",
    "main",
    "applications",
    "",
];
const DEVEL_WORDS: [&str; 6] = ["dev", "devel", "development", "headers", "cmake", "pkgconfig"];

pub struct Package {
    /// What the manifest calls it.
    pub name: String,
    pub deb_name: String,
    pub rpm_name: String,
    pub components: Vec<String>,
    /// The component or group that CPack's variables for this package are named after.
    pub cpack_key: Option<String>,
}

impl Package {
    pub fn named(name: &str) -> Self {
        let [name, deb_name, rpm_name] = [name; 3].map(str::to_owned);
        Self { name, deb_name, rpm_name, components: vec![], cpack_key: None }
    }
}

/// `components` tells of each whether a plain install has it.
pub fn describe(draft: &mut Draft, name: &str, components: &BTreeMap<String, bool>, cpack: &Cpack) {
    let usual = components.keys().filter(|name| components[*name]).map(String::as_str).collect_vec();
    let packages = match cpack.grouping() {
        Some(Grouping::Monolithic) => vec![cpack.only_package(name)],
        Some(grouping) => {
            draft.project.set_list("exclude-components", usual.into_iter().filter(|name| !cpack.ships(name)));
            let shipped = components.keys().map(String::as_str).filter(|name| cpack.ships(name));
            match grouping {
                Grouping::AllInOne => vec![cpack.only_package(name)],
                _ => cpack.packages(name, &shipped.collect_vec(), grouping),
            }
        }
        None if (2..=MOST_COMPONENTS).contains(&usual.len()) => conventional(name, &usual),
        None => {
            draft.set_split();
            vec![]
        }
    };
    let tables = packages.iter().map(|package| table(package, &packages, name, cpack, draft)).collect();
    draft.packages = tables;
}

fn table(package: &Package, all: &[Package], project: &str, cpack: &Cpack, draft: &Draft) -> Table {
    let mut table = Table::package(&package.name);
    let names = [("deb", package.deb_name.as_str()), ("rpm", package.rpm_name.as_str())];
    let other_names: BTreeMap<_, _> = names.into_iter().filter(|(_, name)| *name != package.name).collect();
    table.set_some("rename", (!other_names.is_empty()).then_some(other_names));
    table.set_list("components", package.components.iter().map(String::as_str));
    if package.components.is_empty() {
        table.comment("CPack makes one package. `split = true`, in place of this table, makes several.");
        table.set("rest", true);
    } else if package.name == project {
        table.comment("Also takes any component that is added later.").set("rest", true);
    }
    cpack.describe_package(&mut table, package, all, draft);
    table
}

/// Components for running go to the project's own name, those for developing to one devel package.
fn conventional(project: &str, components: &[&str]) -> Vec<Package> {
    let by_suffix = components.iter().map(|component| (suffix(project, component), component.to_string()));
    let packages = by_suffix.into_group_map().into_iter().sorted().map(|(suffix, components)| {
        let mut package = Package { components, ..Package::named(&format!("{project}{suffix}")) };
        if suffix == "-devel" {
            package.deb_name = format!("{project}-dev");
        }
        package
    });
    packages.collect()
}

/// `Widget_Development` gives `-devel`, and `python` gives `-python`.
fn suffix(project: &str, component: &str) -> String {
    let whole =
        package_name(&format!("{project}-{component}")).map(|name| name.to_string()).unwrap_or_default();
    let own = whole.strip_prefix(project).unwrap_or_default();
    let own = own
        .strip_prefix(&format!("-{project}"))
        .filter(|rest| rest.is_empty() || rest.starts_with('-'))
        .unwrap_or(own);
    match own.trim_start_matches('-') {
        word if RUNTIME_WORDS.contains(&word) => String::new(),
        word if DEVEL_WORDS.contains(&word) => "-devel".to_owned(),
        word => format!("-{word}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_are_named_after_what_they_are_for() {
        let components =
            ["Widget_Runtime", "Unspecified", "widget", "Widget_Development", "headers", "widgetry", "Py 3"];
        let packages = conventional("widget", &components);
        let sizes = packages.iter().map(|package| (package.deb_name.as_str(), package.components.len()));
        assert_eq!(
            sizes.collect_vec(),
            [("widget", 3), ("widget-dev", 2), ("widget-py-3", 1), ("widget-widgetry", 1)]
        );
    }
}
