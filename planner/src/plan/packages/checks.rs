//! What a package tells `verify` to try once it is installed.

use std::collections::BTreeMap;

use components::split::PackageId;
use components::tables::LIBRARIES;
use formats::model::{Checks, Format, Relation};

use crate::plan::release::Release;
use crate::{PackageSet, Varying};

const DEB: PackageSet = PackageSet::of(Format::Deb);
const RPM: PackageSet = PackageSet::of(Format::Rpm);

/// `derived` has the Debian packages for what the package's files need of the system.
pub fn of_package(release: &Release, package: PackageId, derived: BTreeMap<String, Vec<String>>) -> Checks {
    let mut checks = Checks { debian_packages: declared(release, package), ..Checks::default() };
    let renamed = release.settings().libraries.iter().filter(|(soname, _)| derived.contains_key(*soname));
    checks.debian_packages.extend(renamed.flat_map(|(_, listed)| debian_names(release, listed)));
    checks.debian_packages.extend(derived);
    for spec in release.specs(package) {
        if let Some(of_manifest) = release.facts_of(package).checks.get(spec.name.as_str()) {
            checks.extend(of_manifest);
        }
        if !spec.waivers.is_empty() {
            checks.waivers.insert(spec.name.to_string(), spec.waivers.clone());
        }
    }
    checks
}

fn declared(release: &Release, package: PackageId) -> BTreeMap<String, Vec<String>> {
    let own = release.specs(package).flat_map(|spec| spec.pre_depends.iter().chain(&spec.depends));
    own.chain(&release.settings().depends).flat_map(|dependency| debian_names(release, dependency)).collect()
}

/// The Debian names of a dependency on the system, under each name that it has in an RPM.
fn debian_names(release: &Release, dependency: &Varying<Relation>) -> Vec<(String, Vec<String>)> {
    let names = |set| -> Vec<_> {
        dependency
            .for_any_distro(set)
            .into_iter()
            .flat_map(|relation| relation.0)
            .map(|target| target.name)
            .collect()
    };
    let is_released = |name: &str| {
        release.find(name).is_some()
            || (0..release.packages.len()).any(|package| release.plain_name(package, DEB) == name)
    };
    let (deb, rpm) = (names(DEB), names(RPM));
    if deb.is_empty() || deb.iter().any(|name| is_released(name) || LIBRARIES.is_rocm_package(name)) {
        return vec![];
    }
    let keys = if rpm.is_empty() { deb.clone() } else { rpm };
    keys.into_iter().map(|key| (key, deb.clone())).collect()
}
