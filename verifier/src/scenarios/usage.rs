//! What users do with an installed package, found from its files alone.

use std::slice;
use std::sync::Arc;

use formats::model::FindPackage;
use rocpack_core::TreePath;
use sandbox::Step;

use super::builder::{JobBuilder, JobPlanner};
use super::{Job, Purpose};
use crate::Scenario;
use crate::assertions::Assertion;
use crate::packages::{Feature, Packages, TestPackage};

/// The starts of the sonames through which a program reaches a GPU.
const GPU_RUNTIMES: [&str; 2] = ["libhsa-runtime64.so", "libamdhip64.so"];

impl JobPlanner<'_> {
    /// The scenarios that need compilers or other test tools.
    pub fn development(self, packages: &[Arc<TestPackage>]) -> Option<Job> {
        let mut builder = self.with_installed(&Packages::new(packages.to_vec()));
        for package in packages {
            package
                .features()
                .iter()
                .for_each(|feature| builder.about(package).try_feature(package, feature));
        }
        (builder.job.purpose, builder.job.needs.tools) = (Purpose::Consumers, true);
        Some(builder.job).filter(Job::has_purpose)
    }
}

impl JobBuilder<'_> {
    /// The scenarios that must hold with nothing but what the package declares.
    pub fn examine(&mut self, package: &Arc<TestPackage>) {
        self.scenario(Scenario::Files).files(slice::from_ref(package));
        self.scenario(Scenario::Loads).loads(slice::from_ref(package));
        if !self.is_python_optional(package) {
            self.scenario(Scenario::Python).import_modules(package);
        }
        self.scenario(Scenario::Smoke).smoke(package);
    }

    pub fn smoke(&mut self, package: &TestPackage) {
        self.smoke_commands(package, &package.checks.smoke);
    }

    pub fn smoke_commands(&mut self, package: &TestPackage, commands: &[String]) {
        for command in commands {
            self.test(Step::new(["smoke", &self.prefix(package), command]));
        }
    }

    /// The step that builds a CMake project, up to its own options.
    pub fn ctest(&self, package: &TestPackage, prefix: &str, source: &str, needs_gpu: bool) -> Step {
        let gpu = match (self.has_gpu, needs_gpu) {
            (true, _) => "has-gpu",
            (false, true) => "needs-gpu",
            (false, false) => "no-gpu",
        };
        let built_for = std::iter::once(package).chain(self.installed.iter().map(AsRef::as_ref));
        let targets = built_for.map(|package| &package.gpu_targets).find(|targets| !targets.is_empty());
        Step::new(["ctest", prefix, source, gpu])
            .args(targets.map(|targets| format!("-DGPU_TARGETS={}", targets.join(";"))))
    }

    fn try_feature(&mut self, package: &TestPackage, feature: &Feature) {
        let at = |path: &str| self.place(package, path);
        let (scenario, step) = match feature {
            Feature::CmakePackage { prefix, name } => {
                // A check knows which components the package must be asked for.
                let mut asked = package.checks.longer.iter().filter_map(|check| check.find_package.as_ref());
                let components = asked.find(|find| find.name == *name).map(|find| find.components.clone());
                let find = FindPackage {
                    name: name.clone(),
                    components: components.unwrap_or_default(),
                    ..FindPackage::default()
                };
                (Scenario::Cmake, find_package(&at(prefix), &find))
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
                self.ctest(package, &at(prefix), &at(folder), self.reaches_gpu()).args(["--"]),
            ),
        };
        let assertion = match scenario {
            Scenario::Cmake | Scenario::PkgConfig => Assertion::Consumer {
                installed: self.installed.clone(),
                has_rest_of_rocm: self.env.has_rest_of_rocm(),
            },
            _ => Assertion::Status,
        };
        self.scenario(scenario).assert(step, assertion);
    }

    fn has_check_of(&self, prefix: &str, folder: &str) -> bool {
        let below = folder.strip_prefix(prefix).unwrap_or(folder).trim_start_matches('/');
        self.env.current.iter().any(|package| {
            let mut projects = package.checks.longer.iter().filter_map(|check| check.cmake.as_ref());
            projects
                .any(|cmake| cmake.source.as_str() == below && !package.checks.has_fixtures_in(&cmake.source))
        })
    }

    fn reaches_gpu(&self) -> bool {
        let is_runtime = |soname: &str| GPU_RUNTIMES.iter().any(|runtime| soname.starts_with(runtime));
        self.installed.needed_sonames().any(is_runtime)
    }

    pub fn place(&self, package: &TestPackage, path: &str) -> String {
        self.placement(package).of(&path.parse::<TreePath>().expect("it is a part of a member's path"))
    }
}

/// The step that builds and runs a consumer of a CMake package.
pub fn find_package(prefix: &str, find: &FindPackage) -> Step {
    let lists = [&find.components, &find.targets, &find.headers].map(|list| list.join(";"));
    Step::new(["find-package", prefix, &find.name]).args(lists)
}
