//! The packages that CPack makes, and what it says of each (cpack-generators(7)).

use itertools::Itertools;

use super::Cpack;
use crate::init::draft::{Draft, Table, package_name};
use crate::init::packages::Package;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    /// All that a plain install has.
    Monolithic,
    /// The shipped components, in one package.
    AllInOne,
    ByGroup,
    ByComponent,
}

impl Cpack {
    /// `None` if nothing shows that the project makes DEBs or RPMs.
    pub fn grouping(&self) -> Option<Grouping> {
        let by_component = self.is_on("DEB_COMPONENT_INSTALL") || self.is_on("RPM_COMPONENT_INSTALL");
        let has_settings = (self.variables.iter()).any(|(name, value)| {
            (name.starts_with("DEBIAN_") || name.starts_with("RPM_P")) && !value.is_empty()
        });
        let is_generated = self.list("GENERATOR").any(|generator| ["DEB", "RPM"].contains(&generator));
        // CPack lists no components for a project that has only one.
        let has_components = by_component && self.get("COMPONENTS_ALL").is_some();
        let grouping = match self.get("COMPONENTS_GROUPING") {
            _ if !has_components || self.is_on("MONOLITHIC_INSTALL") => Grouping::Monolithic,
            Some("ALL_COMPONENTS_IN_ONE") => Grouping::AllInOne,
            Some("IGNORE") => Grouping::ByComponent,
            _ => Grouping::ByGroup,
        };
        (by_component || has_settings || is_generated).then_some(grouping)
    }

    pub fn ships(&self, component: &str) -> bool {
        self.list("COMPONENTS_ALL").contains(&component)
    }

    pub fn only_package(&self, project: &str) -> Package {
        let [deb_name, rpm_name] = self.stems(project);
        let name = self.manifest_name(project, &deb_name, &rpm_name);
        Package { deb_name, rpm_name, ..Package::named(&name) }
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
        let name = self.manifest_name(&deb_name, &deb_name, &rpm_name);
        Package { name, deb_name, rpm_name, components, cpack_key: Some(key.to_owned()) }
    }

    /// In a relation, the manifest's name for a package turns into its name in each format. So it must not be a
    /// former name, as `x-dev` is if the RPM `x-devel` obsoletes it.
    fn manifest_name(&self, preferred: &str, deb_name: &str, rpm_name: &str) -> String {
        let is_free = |name: &String| {
            let formats = [("DEBIAN", deb_name), ("RPM", rpm_name)];
            formats.iter().all(|(generator, own)| name == own || !self.stands_in_for(generator, name))
        };
        [preferred, deb_name, rpm_name]
            .map(legal)
            .into_iter()
            .find(is_free)
            .unwrap_or_else(|| legal(preferred))
    }

    /// What the names of the DEBs and of the RPMs start with.
    fn stems(&self, project: &str) -> [String; 2] {
        let stem = |variable| self.get(variable).unwrap_or(project);
        [legal(stem("DEBIAN_PACKAGE_NAME")), stem("RPM_PACKAGE_NAME").to_owned()]
    }

    /// A generator's variable for one package, then that for all.
    pub(super) fn variables_of(generator: &str, package: &Package, name: &str) -> Vec<String> {
        let own = package.cpack_key.iter().map(|key| format!("{generator}_{}_{name}", key.to_uppercase()));
        own.chain([format!("{generator}_{name}")]).collect()
    }

    /// The one of those that counts. A package's own does even if it is empty.
    pub(super) fn variable_of(&self, generator: &str, package: &Package, name: &str) -> Option<String> {
        Self::variables_of(generator, package, name).into_iter().find(|name| self.is_defined(name))
    }

    pub(super) fn of_package(&self, generator: &str, package: &Package, name: &str) -> Option<&str> {
        self.get(&self.variable_of(generator, package, name)?)
    }

    pub fn describe_package(&self, table: &mut Table, package: &Package, all: &[Package], draft: &Draft) {
        if let Some(prose) = self.prose_of(package) {
            table.set_some("summary", prose.summary).set_some("description", prose.description);
        }
        let section = self.of_package("DEBIAN", package, "PACKAGE_SECTION");
        table.set_some("section", section.or(self.of_package("RPM", package, "PACKAGE_GROUP")));
        self.describe_relations(table, package, all);
        self.describe_scripts(table, package, draft);
        table.left_out.extend(self.losses_of(package));
    }
}

fn legal(name: &str) -> String {
    package_name(name).map_or_else(|| name.to_owned(), |name| name.to_string())
}
