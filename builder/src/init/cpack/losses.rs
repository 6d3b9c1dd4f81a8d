//! The CPack settings that change a package, and that no key of the manifest takes.
//!
//! They are listed one by one, because most `CPACK_` variables change nothing: they name files, ask for what
//! rocpack does anyway, belong to a component that is not shipped, or are unknown to CPack too.

use std::sync::LazyLock;

use regex::Regex;

use super::Cpack;
use crate::init::packages::Package;

const OF_THE_PROJECT: [&str; 10] = [
    "PRE_BUILD_SCRIPTS",
    "POST_BUILD_SCRIPTS",
    "INSTALL_SCRIPT",
    "INSTALL_SCRIPTS",
    "INSTALL_COMMANDS",
    "INSTALLED_DIRECTORIES",
    "RPM_CHANGELOG_FILE",
    "RPM_RELOCATION_PATHS",
    "RPM_SPEC_INSTALL_POST",
    "RPM_SPEC_MORE_DEFINE",
];
/// The generator, the rest of the name, and the value that rocpack's packages have anyway.
const OF_A_PACKAGE: [(&str, &str, &str); 11] = [
    ("DEBIAN", "PACKAGE_PRIORITY", "optional"),
    ("DEBIAN", "PACKAGE_SOURCE", ""),
    ("DEBIAN", "PACKAGE_MULTIARCH", "no"),
    ("RPM", "PACKAGE_SUPPLEMENTS", ""),
    ("RPM", "PRE_TRANS_SCRIPT_FILE", ""),
    ("RPM", "USER_BINARY_SPECFILE", ""),
    ("RPM", "USER_FILELIST", ""),
    ("RPM", "DEFAULT_USER", "root"),
    ("RPM", "DEFAULT_GROUP", "root"),
    ("RPM", "DEFAULT_FILE_PERMISSIONS", ""),
    ("RPM", "DEFAULT_DIR_PERMISSIONS", ""),
];

/// A macro that tunes what rpmbuild does to files after installing them. rocpack does none of that.
static POST_PROCESSING: LazyLock<Regex> = LazyLock::new(|| {
    let macros = "_build_id_links|debug_package|__(brp_|os_install_post|spec_install_post|strip|obj|readelf)";
    Regex::new(&format!(r"^\s*(%(define|global|undefine)\s+({macros})|$)")).expect("the pattern is valid")
});

impl Cpack {
    pub fn losses(&self) -> Vec<String> {
        let is_lost = |name: &&str| {
            self.get(name).is_some_and(|value| !value.lines().all(|line| POST_PROCESSING.is_match(line)))
        };
        OF_THE_PROJECT.into_iter().filter(is_lost).map(|name| format!("CPACK_{name}")).collect()
    }

    pub(super) fn losses_of(&self, package: &Package) -> impl Iterator<Item = String> {
        OF_A_PACKAGE.into_iter().filter_map(|(generator, name, usual)| {
            let variable = self.variable_of(generator, package, name)?;
            self.get(&variable).filter(|value| *value != usual).map(|_| format!("CPACK_{variable}"))
        })
    }
}
