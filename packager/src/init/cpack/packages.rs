//! The packages that CPack makes, and what it says of each (cpack-generators(7)).

use std::path::Path;

use itertools::Itertools;

use super::{Cpack, by_format};
use crate::init::draft::{Draft, Table, package_name};
use crate::init::packages::Package;

/// The manifest's key, the file's name among a DEB's extras, and the word in an RPM's variable.
const SCRIPTS: [(&str, &str, &str); 4] = [
    ("pre-install", "preinst", "PRE_INSTALL"),
    ("post-install", "postinst", "POST_INSTALL"),
    ("pre-remove", "prerm", "PRE_UNINSTALL"),
    ("post-remove", "postrm", "POST_UNINSTALL"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    One,
    ByGroup,
    ByComponent,
}

impl Cpack {
    /// `None` if nothing shows that the project makes DEBs or RPMs.
    pub fn grouping(&self) -> Option<Grouping> {
        let by_component = self.is_on("DEB_COMPONENT_INSTALL") || self.is_on("RPM_COMPONENT_INSTALL");
        let has_settings =
            self.variables.keys().any(|name| name.starts_with("DEBIAN_") || name.starts_with("RPM_P"));
        let is_generated = self.list("GENERATOR").any(|generator| ["DEB", "RPM"].contains(&generator));
        let grouping = match self.get("COMPONENTS_GROUPING") {
            _ if !by_component || self.is_on("MONOLITHIC_INSTALL") => Grouping::One,
            Some("ALL_COMPONENTS_IN_ONE") => Grouping::One,
            Some("IGNORE") => Grouping::ByComponent,
            _ => Grouping::ByGroup,
        };
        (by_component || has_settings || is_generated).then_some(grouping)
    }

    pub fn ships(&self, component: &str) -> bool {
        self.get("COMPONENTS_ALL").is_none() || self.list("COMPONENTS_ALL").contains(&component)
    }

    pub fn only_package(&self, project: &str) -> Package {
        let [deb_name, rpm_name] = self.stems(project);
        Package { deb_name, rpm_name, ..Package::named(project) }
    }

    pub fn packages(&self, project: &str, components: &[&str], grouping: Grouping) -> Vec<Package> {
        let by_key = components.iter().map(|&component| {
            let group =
                self.get(&format!("COMPONENT_{component}_GROUP")).filter(|_| grouping == Grouping::ByGroup);
            (group.unwrap_or(component), component.to_owned())
        });
        let packages = by_key.into_group_map().into_iter().map(|(key, all)| self.package(project, key, all));
        packages.sorted_by(|a, b| a.name.cmp(&b.name)).collect()
    }

    fn package(&self, project: &str, key: &str, components: Vec<String>) -> Package {
        let [deb_stem, rpm_stem] = self.stems(project);
        let named = |generator| self.get(&format!("{generator}_{key}_PACKAGE_NAME")).map(str::to_owned);
        let deb_name = legal(&named("DEBIAN").unwrap_or_else(|| format!("{deb_stem}-{key}")));
        let is_main = self.get("RPM_MAIN_COMPONENT").is_some_and(|main| main.eq_ignore_ascii_case(key));
        let rpm_name =
            if is_main { rpm_stem } else { named("RPM").unwrap_or_else(|| format!("{rpm_stem}-{key}")) };
        Package { name: deb_name.clone(), deb_name, rpm_name, components, cpack_key: Some(key.to_owned()) }
    }

    /// What the names of the DEBs and of the RPMs start with.
    fn stems(&self, project: &str) -> [String; 2] {
        let stem = |variable| self.get(variable).unwrap_or(project);
        [legal(stem("DEBIAN_PACKAGE_NAME")), stem("RPM_PACKAGE_NAME").to_owned()]
    }

    /// A generator's variable for one package, which falls back on that for all.
    pub(super) fn of_package(&self, generator: &str, package: &Package, name: &str) -> Option<&str> {
        let own = package.cpack_key.iter().map(|key| format!("{generator}_{key}_{name}"));
        self.first(&own.chain([format!("{generator}_{name}")]).collect_vec())
    }

    pub fn describe_package(&self, table: &mut Table, package: &Package, all: &[Package], draft: &Draft) {
        if let Some(key) = &package.cpack_key {
            let names = |names: [&str; 3]| names.map(|name| name.replace('*', key));
            let summaries =
                ["RPM_*_PACKAGE_SUMMARY", "COMPONENT_*_DISPLAY_NAME", "COMPONENT_GROUP_*_DISPLAY_NAME"];
            let descriptions =
                ["DEBIAN_*_DESCRIPTION", "COMPONENT_*_DESCRIPTION", "COMPONENT_GROUP_*_DESCRIPTION"];
            table.set_some("summary", self.text(&names(summaries)));
            table.set_some("description", self.text(&names(descriptions)));
        }
        let section = self.of_package("DEBIAN", package, "PACKAGE_SECTION");
        table.set_some("section", section.or(self.of_package("RPM", package, "PACKAGE_GROUP")));
        self.describe_relations(table, package, all);
        self.describe_scripts(table, package, draft);
    }

    fn describe_scripts(&self, table: &mut Table, package: &Package, draft: &Draft) {
        // A component's control extras do not fall back on the general ones.
        let key = package.cpack_key.as_ref().map(|key| format!("{key}_")).unwrap_or_default();
        let mut extras = self.list(&format!("DEBIAN_{key}PACKAGE_CONTROL_EXTRA")).collect_vec();
        for (hook, file_name, word) in SCRIPTS {
            let deb = extras.extract_if(.., |path| Path::new(path).ends_with(file_name)).last();
            let rpm = self.of_package("RPM", package, &format!("{word}_SCRIPT_FILE"));
            let [deb, rpm] = [deb, rpm].map(|file| file.map(|file| self.path(file, draft)));
            if let Some(files) = by_format(deb.as_deref(), rpm.as_deref()) {
                table.put(&format!("scripts.{hook}"), files);
            }
        }
        let others = extras.into_iter().filter_map(|path| path.rsplit('/').next());
        table.left_out.extend(others.map(|name| format!("the DEB control file `{name}`")));
    }
}

fn legal(name: &str) -> String {
    package_name(name).map_or_else(|| name.to_owned(), |name| name.to_string())
}
