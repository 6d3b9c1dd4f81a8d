//! Wheels, which pip installs into a fresh virtual environment: each with what it requires, and then all together.

use std::slice;
use std::sync::Arc;

use formats::model::wheel::prefix_folder;
use rocpack_core::TreePath;
use sandbox::{Role, Step};

use super::builder::{JobBuilder, JobPlanner};
use super::{Job, RowId};
use crate::Scenario;
use crate::packages::{Packages, TestPackage};
use crate::roots::{LocalRepo, VENV};

impl JobPlanner<'_> {
    pub fn wheel_jobs(self) -> Vec<Job> {
        let wheels = &self.env.current;
        let alone = |wheel| {
            self.lifecycle(self.env.row_of(wheel), &Packages::new(vec![wheel.clone()]), |builder| {
                builder.use_wheel(wheel)
            })
        };
        let together = (wheels.len() > 1).then(|| self.lifecycle(RowId::AllTogether(0), wheels, |_| {}));
        // In other wheels, such files are found through a module, and not through a prefix.
        let with_prefix = wheels.iter().filter(|wheel| has_prefix_folder(wheel));
        let consumers = with_prefix.filter_map(|wheel| self.development(slice::from_ref(wheel)));
        wheels.iter().map(alone).chain(together).chain(consumers).collect()
    }

    fn lifecycle(self, row: RowId, wanted: &Packages, use_them: impl FnOnce(&mut JobBuilder)) -> Job {
        let mut builder = self.builder(row, Scenario::Install);
        builder.create_venv().require(Step::new(["snapshot", "take"]));
        builder.install_wheels(wanted);
        for wheel in wanted.iter() {
            builder.scenario(Scenario::Files).test(step("files", wheel));
        }
        builder.scenario(Scenario::Loads).loads(wanted);
        use_them(&mut builder);
        builder.scenario(Scenario::Remove).require(Step::new(["wheel", "remove"]));
        builder.compare_with_snapshot();
        builder.job
    }
}

impl JobBuilder<'_> {
    pub fn create_venv(&mut self) -> &mut Self {
        self.job.temporary_files.push(VENV.to_owned());
        self.require(Step::new(["wheel", "create"]));
        self
    }

    pub fn install_wheels(&mut self, wanted: &Packages) {
        // Only pip can tell which requirements with a marker apply, so it finds those wheels by itself.
        let assertion = self.prepare_for(LocalRepo::Current, &self.env.with_conditional(wanted));
        let certain = self.env.current.closure(wanted);
        let files = certain.iter().map(|wheel| LocalRepo::Current.path_of(wheel));
        self.assert(Step::new(["wheel", "install"]).args(files).role(Role::Required), assertion);
    }

    /// The folder that stands for its prefix, or else the environment.
    pub fn prefix_of_wheel(&self, wheel: &TestPackage) -> String {
        match self.installed.iter().any(|installed| has_prefix_folder(installed)) {
            true => self.placement(wheel).of(&prefix_folder(&wheel.prefix)),
            false => VENV.to_owned(),
        }
    }

    fn use_wheel(&mut self, wheel: &Arc<TestPackage>) {
        let is_module = |path: &TreePath| {
            let name = path.file_name();
            let is_code =
                [".py", ".abi3.so"].iter().any(|end| name.ends_with(end)) || name.contains(".cpython-");
            name.ends_with(".pth") || (is_code && !has_prefix_folder(wheel))
        };
        if wheel.files().any(is_module) {
            self.scenario(Scenario::Python).test(step("import", wheel));
        }
        self.scenario(Scenario::Smoke);
        let entry_points = wheel.metadata.control_files.values().any(|text| text.contains("_scripts]"));
        if entry_points || wheel.files().any(|path| path.as_str().contains(".data/scripts/")) {
            self.test(step("scripts", wheel));
        }
        self.smoke(wheel);
    }
}

fn step(verb: &str, wheel: &TestPackage) -> Step {
    Step::new(["wheel", verb, &LocalRepo::Current.path_of(wheel)])
}

fn has_prefix_folder(wheel: &TestPackage) -> bool {
    let folder = prefix_folder(&wheel.prefix);
    wheel.files().any(|path| path.below(&folder).is_some())
}
