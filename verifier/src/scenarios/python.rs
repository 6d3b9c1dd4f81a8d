//! Imports a package's Python modules with the interpreter that its users would have.

use std::sync::Arc;

use formats::model::Format;
use itertools::Itertools;
use sandbox::Step;

use super::builder::{JobBuilder, JobPlanner};
use super::{Job, Purpose};
use crate::Scenario;
use crate::packages::{Packages, TestPackage};

const ANY_VERSION: &str = "python3";

impl JobPlanner<'_> {
    /// A package that does without Python has its modules imported in a root that has it.
    pub fn with_optional_python(self, package: &Arc<TestPackage>) -> Option<Job> {
        let mut builder = self.with_installed(&Packages::new(vec![package.clone()]));
        if !builder.is_python_optional(package) {
            return None;
        }
        (builder.job.purpose, builder.job.needs.packages) = (Purpose::Check, vec![ANY_VERSION.to_owned()]);
        builder.scenario(Scenario::Python).import_modules(package);
        Some(builder.job).filter(Job::has_purpose)
    }
}

impl JobBuilder<'_> {
    /// Modules in source form serve whoever has a Python, so only compiled ones oblige a package to name one.
    pub fn is_python_optional(&self, package: &TestPackage) -> bool {
        let is_suggested = package.optional_names().any(|name| name.contains("python"));
        package.format.is_native() && (is_suggested || !package.has_compiled_modules()) && !self.has_python()
    }

    /// Whether what is installed ships a Python or depends on one.
    fn has_python(&self) -> bool {
        self.installed.iter().any(|package| package.pythons().next().is_some())
            || self.installed.outside_names().any(|name| name.contains("python"))
    }

    pub fn import_modules(&mut self, package: &TestPackage) {
        let shipped = self
            .installed
            .iter()
            .flat_map(|package| package.pythons().map(|path| self.place(package, path.as_str())));
        let shipped = shipped.collect_vec();
        // An RPM-based root has a Python for dnf's sake, and an archive's root has one that rocpack chose.
        let is_declared =
            self.has_python() || package.format == Format::Deb && !self.is_python_optional(package);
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
