//! The maintainer scripts of CPack's packages.

use std::path::Path;

use itertools::Itertools;

use super::{Cpack, by_format};
use crate::init::draft::{Draft, Table};
use crate::init::packages::Package;

/// The manifest's key, the file's name among a DEB's extras, and the word in an RPM's variable.
const SCRIPTS: [(&str, Option<&str>, &str); 5] = [
    ("pre-install", Some("preinst"), "PRE_INSTALL"),
    ("post-install", Some("postinst"), "POST_INSTALL"),
    ("pre-remove", Some("prerm"), "PRE_UNINSTALL"),
    ("post-remove", Some("postrm"), "POST_UNINSTALL"),
    ("post-transaction", None, "POST_TRANS"),
];
const LOADER_CONFIG: &str = "ld.so.conf.d";

impl Cpack {
    pub fn has_scripts(&self) -> bool {
        self.script_files().next().is_some()
    }

    pub fn a_script_mentions(&self, text: &str) -> bool {
        self.script_files().any(|file| self.mentions(file, text))
    }

    fn script_files(&self) -> impl Iterator<Item = &str> {
        let names = self.variables.keys();
        let of_scripts =
            names.filter(|name| name.ends_with("_CONTROL_EXTRA") || name.ends_with("_SCRIPT_FILE"));
        of_scripts.flat_map(|name| self.list(name))
    }

    fn mentions(&self, file: &str, text: &str) -> bool {
        self.contents(file).is_some_and(|contents| contents.contains(text))
    }

    pub(super) fn describe_scripts(&self, table: &mut Table, package: &Package, draft: &Draft) {
        // Unlike other variables, an empty list for a component does not hide the general one.
        let lists = Self::variables_of("DEBIAN", package, "PACKAGE_CONTROL_EXTRA");
        let mut extras = self.first(&lists).unwrap_or_default().split(';').collect_vec();
        for (hook, file_name, word) in SCRIPTS {
            let is_it = |path: &mut &str| file_name.is_some_and(|name| Path::new(path).ends_with(name));
            let deb = extras.extract_if(.., is_it).last();
            let mut rpm = self.rpm_script(package, word);
            // CPack pastes the script into a spec file, where rpmbuild expands these.
            if rpm.is_some_and(|file| self.mentions(file, "%{") || self.mentions(file, "%%")) {
                let name = &package.rpm_name;
                table.left_out.push(format!("rpm's expansion of % in the {hook} script of {name}"));
            }
            if file_name.is_none() && rpm.is_none() {
                rpm = self.loader_setup(package).inspect(|_| {
                    table.comment(
                        "In an upgrade the old RPM's scripts run last, and may remove the loader's entry.",
                    );
                });
            }
            let [deb, rpm] = [deb, rpm].map(|file| file.map(|file| self.path(file, draft)));
            if let Some(files) = by_format(deb.as_deref(), rpm.as_deref()) {
                table.put(&format!("scripts.{hook}"), files);
            }
        }
        let others =
            extras.into_iter().filter_map(|path| path.rsplit('/').next()).filter(|it| !it.is_empty());
        table.left_out.extend(others.map(|name| format!("the DEB control file `{name}`")));
    }

    /// CPack passes over a script that does not exist.
    fn rpm_script(&self, package: &Package, word: &str) -> Option<&str> {
        let file = self.of_package("RPM", package, &format!("{word}_SCRIPT_FILE"));
        file.filter(|file| self.build.join(file).is_file())
    }

    /// The RPM script that adds a folder to the loader's search path, if another one takes it out again.
    fn loader_setup(&self, package: &Package) -> Option<&str> {
        let touches_loader =
            |word| self.rpm_script(package, word).filter(|it| self.mentions(it, LOADER_CONFIG));
        ["PRE_UNINSTALL", "POST_UNINSTALL"].into_iter().find_map(touches_loader)?;
        ["POST_INSTALL", "PRE_INSTALL"].into_iter().find_map(touches_loader)
    }
}
