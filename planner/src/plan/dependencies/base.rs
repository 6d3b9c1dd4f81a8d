//! Dependencies on the packages of the base ROCm.

use components::deps::BasePackage;
use components::split::PackageId;
use components::tables::LIBRARIES;
use formats::model::{Comparison, Format, Relation};
use rocpack_core::{Diagnostic, TreePath, codes};
use rpath_fixer::is_library_folder;

use super::{DEB, External, capabilities};
use crate::PackageSet;

impl External<'_> {
    pub(super) fn judge_base(&self) -> Vec<Diagnostic> {
        let (mut unpackaged, mut unknown) = (vec![], vec![]);
        let libraries = self.needs.iter().flat_map(|needs| &needs.base_libraries);
        for (soname, (path, need)) in libraries.filter(|(soname, _)| !self.is_listed(soname)) {
            let lines = self.needed_by(&need.users, soname);
            if !self.bases.is_packaged(path) {
                unpackaged.extend(lines);
            } else if self.on_base_library(soname, path, DEB).is_none() {
                unknown.extend(lines);
            }
        }
        codes::BASE_LIBRARY_UNKNOWN
            .finding(unknown)
            .into_iter()
            .chain(codes::BASE_UNPACKAGED.finding(unpackaged))
            .collect()
    }

    pub(super) fn on_base(&self, package: PackageId, set: PackageSet) -> Vec<Relation> {
        let (needs, mut depends) = (&self.needs[package], Vec::new());
        for (soname, (path, need)) in &needs.base_libraries {
            if let Some(listed) = self.settings.libraries.get(soname) {
                depends.extend(listed.for_any_distro(set));
            } else if self.bases.is_packaged(path) {
                depends.extend(self.on_base_library(soname, path, set));
                let holder = LIBRARIES.rocm_package(soname).filter(|_| !self.bases.is_therocks);
                // Only a public library's soname is provided.
                let folder = path.parent().unwrap_or_default();
                let is_public = folder.below(self.bases.prefix.below_root()).is_some_and(is_library_folder);
                if set.format == Format::Rpm && is_public && holder.is_some_and(|it| !it.provides_no_sonames)
                {
                    depends.extend(capabilities(soname, need, needs, true));
                }
            }
        }
        for (config, (path, _)) in &needs.base_configs {
            depends.extend(match self.settings.libraries.get(&config.to_string()) {
                Some(listed) => listed.for_any_distro(set),
                None if !self.bases.is_packaged(path) => None,
                None if self.bases.is_therocks => self.on_therock_config(config, set),
                None => LIBRARIES.rocm_config(config).map(|holder| self.on_base_package(holder, set)),
            });
        }
        depends
    }

    fn on_base_library(&self, soname: &str, path: &TreePath, set: PackageSet) -> Option<Relation> {
        match self.bases.is_therocks {
            true => self.on_therock_library(soname, path),
            false => Some(self.on_base_package(LIBRARIES.rocm_package(soname)?, set)),
        }
    }

    /// What was built against a version may use all of it, so that version is the minimum.
    fn on_base_package(&self, package: &BasePackage, set: PackageSet) -> Relation {
        let name = package.rpm.as_ref().filter(|_| set.format == Format::Rpm).unwrap_or(&package.deb);
        match package.version_from.as_ref().and_then(|config| self.bases.version_of(config)) {
            Some(version) => Relation::bounded(name, Comparison::AtLeast, version),
            None => Relation::on(name),
        }
    }
}
