//! The libraries that each package needs and bundles, for the bill of materials.

use components::deps::Needs;
use formats::model::Libraries;

use crate::plan::dependencies::bundled::is_own;
use crate::plan::release::Release;

/// By package. A library counts as bundled if the package neither offers it to others nor is named for it.
pub fn of_packages(release: &Release, needs: &[Needs]) -> Vec<Libraries> {
    let needed = |needs: &Needs| Libraries {
        needed: needs.system_libraries.keys().chain(needs.base_libraries.keys()).cloned().collect(),
        ..Libraries::default()
    };
    let mut libraries: Vec<_> = needs.iter().map(needed).collect();
    for (_, entry, package) in release.layout.owned() {
        if let Some(soname) = entry.elf().and_then(|facts| facts.soname.as_ref())
            && !needs[package].provides.contains_key(soname)
            && !is_own(soname, release, package)
        {
            libraries[package].bundled.insert(soname.clone());
        }
    }
    libraries
}
