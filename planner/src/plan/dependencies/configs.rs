//! Dependencies on the development packages that CMake configs and pkg-config files look for.

use components::deps::Config;
use components::split::PackageId;
use components::tables::LIBRARIES;
use formats::model::{Format, Relation};
use itertools::Itertools;
use rocpack_core::{Diagnostic, codes};

use super::External;
use crate::PackageSet;

impl External<'_> {
    pub(super) fn look_up_configs(&mut self) -> Option<Diagnostic> {
        let mut unknown = Vec::new();
        let of_base = self.needs.iter().flat_map(|needs| &needs.base_configs);
        for (config, (path, users)) in of_base {
            if self.bases.is_packaged(path) && LIBRARIES.rocm_config(config).is_none() {
                unknown.push((config, users));
            }
        }
        let of_system = self.needs.iter().flat_map(|needs| &needs.system_configs);
        for (config, users) in of_system {
            if !self.is_listed(&config.to_string()) && LIBRARIES.development(config).is_none() {
                match self.host.configs.get(config) {
                    Some(package) => drop(self.from_host.insert(config.to_string(), package.clone())),
                    None => unknown.push((config, users)),
                }
            }
        }
        // A name that no library answers to may be a target that another file defines.
        unknown.retain(|(config, _)| !matches!(config, Config::Library(_)));
        let unlisted = unknown.into_iter().filter(|(config, _)| !self.is_listed(&config.to_string()));
        let lines = unlisted.flat_map(|(config, users)| self.needed_by(users, config));
        codes::CONFIG_DEPENDENCY_UNKNOWN.finding(lines.unique())
    }

    pub(super) fn on_system_configs(&self, package: PackageId, set: PackageSet) -> Vec<Relation> {
        let configs = self.needs[package].system_configs.keys();
        configs.filter_map(|config| self.on_system_config(config, set)).collect()
    }

    pub(super) fn on_system_config(&self, config: &Config, set: PackageSet) -> Option<Relation> {
        let key = config.to_string();
        if let Some(listed) = self.listed_for(&key, set) {
            return listed;
        }
        let known = LIBRARIES.development(config);
        match (set.format, config, known) {
            (Format::Deb, _, Some(known)) => {
                Some(Relation::any(known.deb.as_ref()?.split(" | ").map(Relation::on)))
            }
            (Format::Deb, _, None) => self.from_host.get(&key).map(Relation::on),
            (_, Config::Cmake(_) | Config::Library(_), Some(known)) => known.rpm.as_ref().map(Relation::on),
            // Distributions differ in which CMake configs they ship, but every RPM provides its pkg-config files.
            (_, Config::Cmake(_) | Config::Library(_), None) => None,
            (_, Config::PkgConfig(_), _) => {
                let is_known = known.is_some() || self.is_listed(&key) || self.from_host.contains_key(&key);
                is_known.then(|| Relation::on(key))
            }
        }
    }
}
