//! Imports a package's Python modules with the interpreter that its users would have.

use formats::model::Format;
use itertools::Itertools;
use sandbox::Step;

use super::builder::JobBuilder;
use crate::packages::TestPackage;

const ANY_VERSION: &str = "python3";

impl JobBuilder<'_> {
    pub fn import_modules(&mut self, package: &TestPackage) {
        let shipped = self
            .installed
            .iter()
            .flat_map(|package| package.pythons().map(|path| self.place(package, path.as_str())));
        let shipped = shipped.collect_vec();
        // An RPM-based root has a Python for dnf's sake, and an archive's root has one that rocpack chose.
        let is_declared = package.format == Format::Deb
            || !shipped.is_empty()
            || self.installed.outside_names().any(|name| name.contains("python"));
        for (module, builds) in package.python_modules() {
            let folders = builds.iter().map(|build| self.place(package, &build.folder)).collect_vec();
            let fallback = interpreter(ANY_VERSION, &folders[0], &shipped);
            let builds = builds
                .iter()
                .zip(folders)
                .flat_map(|(build, folder)| [interpreter(&build.python, &folder, &shipped), folder]);
            let mismatch = if is_declared { "fail" } else { "not_run" };
            self.test(Step::new(["python", &module, &fallback, mismatch]).args(builds));
        }
    }
}

/// The `shipped` interpreter of that version that is nearest to `folder`, or else the system's.
fn interpreter(python: &str, folder: &str, shipped: &[String]) -> String {
    let fits = |path: &&String| python == ANY_VERSION || path.rsplit('/').next() == Some(python);
    let nearness =
        |path: &&String| path.split('/').zip(folder.split('/')).take_while(|(a, b)| a == b).count();
    shipped.iter().filter(fits).max_by_key(nearness).map_or(python, String::as_str).to_owned()
}
