//! Dependencies on TheRock's `amdrocm-*` packages, each of which holds several of the classic ones.

use components::deps::{BasePackage, Config, TherockPackage};
use components::tables::LIBRARIES;
use formats::model::{Format, Relation};
use rocpack_core::TreePath;

use super::External;
use crate::PackageSet;

impl External<'_> {
    /// On the package that has the base's library at `path`.
    pub(super) fn on_therock_library(&self, soname: &str, path: &TreePath) -> Option<Relation> {
        let by_folder = LIBRARIES.therock.iter().find(|package| {
            let below = path.below(self.bases.prefix.below_root()).unwrap_or_default();
            package.folder.as_ref().is_some_and(|folder| below.starts_with(&format!("{folder}/")))
        });
        let package = LIBRARIES.rocm_package(soname).and_then(holder_of).or(by_folder)?;
        Some(Relation::on(package.name.clone() + self.therock_version()))
    }

    pub(super) fn on_therock_config(&self, config: &Config, set: PackageSet) -> Option<Relation> {
        let package = holder_of(LIBRARIES.rocm_config(config)?)?;
        let part = match (package.has_devel, set.format) {
            (false, _) => "",
            (true, Format::Deb) => "-dev",
            (true, _) => "-devel",
        };
        Some(Relation::on([&package.name, part, self.therock_version()].concat()))
    }

    /// Only `amdrocm-runtime7.12` fills `/opt/rocm/core-7.12`; the plain name brings the newest version.
    fn therock_version(&self) -> &str {
        let of_prefix = self.bases.prefix.below_root().file_name().strip_prefix("core-");
        let is_version = |text: &&str| text.contains('.') && text.starts_with(|c: char| c.is_ascii_digit());
        of_prefix.filter(is_version).unwrap_or(&self.settings.base_suffix)
    }
}

fn holder_of(classic: &BasePackage) -> Option<&'static TherockPackage> {
    LIBRARIES.therock.iter().find(|package| package.holds.contains(&classic.deb))
}
