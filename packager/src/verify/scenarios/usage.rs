//! What users do with an installed package, found from its files alone.

use std::slice;
use std::sync::Arc;

use components::TreePath;

use super::Job;
use super::script::{Planner, Script};
use crate::verify::Scenario;
use crate::verify::packages::{Feature, PythonModules, Set, Subject};
use crate::verify::sandbox::Step;

/// The starts of the sonames through which a program reaches a GPU.
const GPU_RUNTIMES: [&str; 2] = ["libhsa-runtime64.so", "libamdhip64.so"];

impl Planner<'_> {
    /// The scenarios that need compilers or other test tools.
    pub fn development(self, subjects: &[Arc<Subject>]) -> Option<Job> {
        let mut script = self.with_installed(&Set::new(subjects.to_vec()));
        for subject in subjects {
            subject.features().iter().for_each(|feature| script.about(subject).try_feature(subject, feature));
        }
        script.job.needs.tools = true;
        Some(script.job).filter(Job::has_purpose)
    }
}

impl Script<'_> {
    /// The scenarios that must hold with nothing but what the package declares.
    pub fn examine(&mut self, subject: &Arc<Subject>) {
        self.at(Scenario::Files).files(slice::from_ref(subject));
        self.at(Scenario::Loads).loads(slice::from_ref(subject));
        for PythonModules { python, folder, names } in subject.python_modules() {
            let step = Step::new(["python", &python, &self.place(subject, &folder)]).args(names);
            self.at(Scenario::Python).probe(step);
        }
        self.at(Scenario::Smoke).smoke(subject);
    }

    pub fn smoke(&mut self, subject: &Subject) {
        for command in &subject.checks.smoke {
            self.probe(Step::new(["smoke", &self.prefix(subject), command]));
        }
    }

    /// The step that builds a CMake project, up to its own options.
    pub fn ctest(&self, subject: &Subject, prefix: &str, source: &str, needs_gpu: bool) -> Step {
        let gpu = match (self.has_gpu, needs_gpu) {
            (true, _) => "has-gpu",
            (false, true) => "needs-gpu",
            (false, false) => "no-gpu",
        };
        let built_for = std::iter::once(subject).chain(self.installed.iter().map(AsRef::as_ref));
        let targets = built_for.map(|it| &it.gpu_targets).find(|targets| !targets.is_empty());
        Step::new(["ctest", prefix, source, gpu])
            .args(targets.map(|it| format!("-DGPU_TARGETS={}", it.join(";"))))
    }

    fn try_feature(&mut self, subject: &Subject, feature: &Feature) {
        let at = |path: &str| self.place(subject, path);
        let (scenario, step) = match feature {
            Feature::CmakePackage { prefix, name } => {
                // A check knows which components the package must be asked for.
                let mut asked = subject.checks.longer.iter().filter_map(|check| check.find_package.as_ref());
                let components = asked.find(|it| it.name == *name).map(|it| it.components.join(";"));
                (
                    Scenario::Cmake,
                    Step::new(["find-package", &at(prefix), name, &components.unwrap_or_default(), "", ""]),
                )
            }
            Feature::PkgConfig { prefix, file } => {
                (Scenario::PkgConfig, Step::new(["pkg-config", &at(prefix), &at(file)]))
            }
            Feature::Modulefile { prefix, folder, name } => {
                (Scenario::Module, Step::new(["environment", &at(prefix), "module", &at(folder), name]))
            }
            Feature::SetupScript { prefix, file } => {
                (Scenario::SetupEnv, Step::new(["environment", &at(prefix), "source", &at(file)]))
            }
            Feature::CmakeProject { prefix, folder } if self.has_check_of(prefix, folder) => return,
            Feature::CmakeProject { prefix, folder } => (
                Scenario::Samples,
                self.ctest(subject, &at(prefix), &at(folder), self.reaches_gpu()).args(["--"]),
            ),
        };
        self.at(scenario).probe(step);
    }

    fn has_check_of(&self, prefix: &str, folder: &str) -> bool {
        let below = folder.strip_prefix(prefix).unwrap_or(folder).trim_start_matches('/');
        self.site.current.iter().any(|subject| {
            let mut projects = subject.checks.longer.iter().filter_map(|check| check.cmake.as_ref());
            projects.any(|cmake| cmake.source.as_str() == below && !subject.checks.brings(&cmake.source))
        })
    }

    fn reaches_gpu(&self) -> bool {
        let is_runtime = |soname: &str| GPU_RUNTIMES.iter().any(|runtime| soname.starts_with(runtime));
        self.installed.needed_sonames().any(is_runtime)
    }

    fn place(&self, subject: &Subject, path: &str) -> String {
        self.placement(subject).of(&path.parse::<TreePath>().expect("it is a part of a member's path"))
    }
}
