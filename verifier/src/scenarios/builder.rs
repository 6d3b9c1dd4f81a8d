//! The steps that scenarios are built from: install these packages, check their files, and so on.

use std::sync::Arc;

use formats::model::Format;
use rocpack_core::Prefix;
use sandbox::{Role, Step, zero_terminated};

use super::{Cell, Job, RowId, TestStep};
use crate::Scenario;
use crate::assertions::{Assertion, Files, Loads, Placement};
use crate::packages::{Packages, TestPackage};
use crate::roots::{Environment, Install, LocalRepo};

#[derive(Clone, Copy)]
pub struct JobPlanner<'a> {
    pub env: &'a Environment<'a>,
    pub has_gpu: bool,
    /// Whether archives are unpacked at a moved prefix, or at the one that they were built for.
    pub moves_archives: bool,
}

/// Collects the steps of one job.
pub struct JobBuilder<'a> {
    pub env: &'a Environment<'a>,
    pub has_gpu: bool,
    pub job: Job,
    /// What has been installed so far.
    pub installed: Packages,
    /// Whether that is at a moved prefix.
    pub moved: bool,
    /// What the next tests count towards.
    pub cell: Cell,
}

impl<'a> JobPlanner<'a> {
    pub fn builder(self, about: RowId, scenario: Scenario) -> JobBuilder<'a> {
        let (Self { env, has_gpu, .. }, cell) = (self, Cell { about, scenario, check: None });
        JobBuilder { env, has_gpu, job: Job::default(), installed: Packages::default(), moved: false, cell }
    }

    /// A builder that has installed `wanted` in the way of its format, as part of the first's `install`.
    pub fn with_installed(self, wanted: &Packages) -> JobBuilder<'a> {
        self.with_installed_as(self.env.row_of(&wanted[0]), wanted)
    }

    /// The sets of packages that can be installed together, each with its row.
    pub fn sets(self) -> Vec<(RowId, Packages)> {
        let sets = self.env.current.compatible_sets().into_iter().enumerate();
        let row = |index, all: &Packages| match &all[..] {
            [only] => self.env.row_of(only),
            _ => RowId::AllTogether(index),
        };
        sets.map(|(index, all)| (row(index, &all), all)).collect()
    }

    pub fn with_installed_as(self, row: RowId, wanted: &Packages) -> JobBuilder<'a> {
        let mut builder = self.builder(row, Scenario::Install);
        match self.env.format {
            Format::Deb | Format::Rpm => builder.install(LocalRepo::Current, wanted),
            Format::Tgz | Format::Stgz => builder.unpack_all(self.moves_archives),
            Format::Wheel => builder.create_venv().install_wheels(wanted),
        }
        builder
    }
}

impl Environment<'_> {
    pub fn row_of(&self, package: &Arc<TestPackage>) -> RowId {
        let position = self.current.iter().position(|other| Arc::ptr_eq(other, package));
        position.map_or(RowId::AllTogether(0), RowId::Package)
    }

    pub fn has_rest_of_rocm(&self) -> bool {
        self.externals.base.is_some() || !self.externals.repos.is_empty()
    }
}

pub const MOVED_SUFFIX: &str = " moved";

/// Beside the first, so that a relative way to a base in another prefix still leads there.
pub fn moved(prefix: &Prefix) -> String {
    if prefix.is_shared() { format!("/opt/prefix{MOVED_SUFFIX}") } else { format!("{prefix}{MOVED_SUFFIX}") }
}

impl JobBuilder<'_> {
    pub fn scenario(&mut self, scenario: Scenario) -> &mut Self {
        self.cell.scenario = scenario;
        self
    }

    pub fn about(&mut self, package: &Arc<TestPackage>) -> &mut Self {
        self.row(self.env.row_of(package))
    }

    pub fn row(&mut self, row: RowId) -> &mut Self {
        self.cell.about = row;
        self
    }

    pub fn assert(&mut self, step: Step, assertion: Assertion) {
        self.job.tests.push(TestStep { cell: self.cell.clone(), step, assertion, network: false });
    }

    pub fn test(&mut self, step: Step) {
        self.assert(step, Assertion::Status);
    }

    pub fn require(&mut self, step: Step) {
        self.test(step.role(Role::Required));
    }

    pub fn manager(&self, verb: &str) -> Step {
        self.env.manager().expect("native packages are only planned where they can be installed").step(verb)
    }

    pub fn placement(&self, package: &TestPackage) -> Placement {
        match package.format {
            Format::Deb | Format::Rpm if !self.moved => Placement::default(),
            Format::Deb | Format::Rpm => {
                Placement { from: package.prefix.below_root().clone(), to: self.destination(package) }
            }
            // An installer cannot be told to leave folders out.
            Format::Stgz if !package.wrapper.is_root() => Placement {
                to: format!("{}/{}", self.destination(package), package.wrapper),
                ..Placement::default()
            },
            Format::Tgz | Format::Stgz => Placement { to: self.destination(package), ..Placement::default() },
            Format::Wheel => Placement { to: self.env.site_packages.clone(), ..Placement::default() },
        }
    }

    /// The folder that it is told to install into.
    pub fn destination(&self, package: &TestPackage) -> String {
        if self.moved { moved(&package.prefix) } else { package.prefix.to_string() }
    }

    pub fn prefix(&self, package: &TestPackage) -> String {
        match package.format {
            Format::Deb | Format::Rpm => self.destination(package),
            Format::Tgz | Format::Stgz => self.placement(package).to,
            Format::Wheel => self.prefix_of_wheel(package),
        }
    }

    /// Asks for a root that has what `wanted` needs from outside, and returns the assertion of installing them.
    pub fn prepare_for(&mut self, repo: LocalRepo, wanted: &Packages) -> Assertion {
        let offered = if repo == LocalRepo::Current { &self.env.current } else { &self.env.previous };
        let closure = offered.closure(wanted);
        let stays = |old: &&Arc<TestPackage>| closure.named(old.name()).is_none();
        self.installed = self.installed.iter().filter(stays).chain(closure.iter()).cloned().collect();
        self.job.needs.installs.push(Install { repo, wanted: wanted.clone(), closure: closure.clone() });
        Assertion::Install {
            closure,
            is_previous: repo == LocalRepo::Previous,
            has_rest_of_rocm: self.env.has_rest_of_rocm(),
            is_stand_in: self.env.is_stand_in(),
        }
    }

    pub fn install(&mut self, repo: LocalRepo, wanted: &Packages) {
        let assertion = self.prepare_for(repo, wanted);
        self.assert(
            self.manager("install").args([repo.name()]).args(wanted.pins()).role(Role::Required),
            assertion,
        );
    }

    fn file_assertions(&self, packages: &[Arc<TestPackage>]) -> Vec<Files> {
        let assertion = |package: &Arc<TestPackage>| Files {
            package: package.clone(),
            placement: self.placement(package),
        };
        packages.iter().map(assertion).collect()
    }

    /// Must come before anything is installed, if [`Self::files`] is to look at `packages`.
    pub fn note_folders(&mut self, packages: &[Arc<TestPackage>]) {
        self.require(Files::step_before(&self.file_assertions(packages)));
    }

    pub fn files(&mut self, packages: &[Arc<TestPackage>]) {
        self.file_attributes(packages);
        self.file_digests(packages);
    }

    pub fn file_attributes(&mut self, packages: &[Arc<TestPackage>]) {
        for files in self.file_assertions(packages) {
            self.assert(files.step(), Assertion::Files(files));
        }
    }

    pub fn file_digests(&mut self, packages: &[Arc<TestPackage>]) {
        if !self.moved && self.env.format.is_native() {
            self.test(self.manager("verify").args(packages.iter().map(|package| package.name())));
        }
    }

    pub fn loads(&mut self, packages: &[Arc<TestPackage>]) {
        for package in packages.iter().filter(|package| !package.binaries.is_empty()) {
            let closure = self.installed.closure(std::slice::from_ref(package));
            let loads = Loads {
                package: package.clone(),
                closure: closure.iter().map(|other| (other.clone(), self.placement(other))).collect(),
                placement: self.placement(package),
                with_kpack_files: (self.installed.iter().filter(|other| !other.kpack_files.is_empty()))
                    .map(|other| (other.clone(), self.placement(other)))
                    .collect(),
                must_declare: self.env.is_stand_in(),
                has_rest_of_rocm: self.env.has_rest_of_rocm(),
            };
            self.assert(loads.step(), Assertion::Loads(loads));
        }
        // An archive cannot declare its interpreters.
        for package in packages.iter().filter(|package| package.format.is_native()) {
            let placement = self.placement(package);
            let scripts = package
                .required_interpreters()
                .flat_map(|(path, program)| [placement.of(path), program.to_owned()]);
            let input = zero_terminated(scripts);
            if !input.is_empty() {
                self.test(Step::new(["interpreters", &self.prefix(package)]).input(input));
            }
        }
    }

    /// Gives the moved prefix what the base has put in the first.
    pub fn move_prefix(&mut self, prefix: &Prefix) {
        let from = if prefix.is_shared() { "/nowhere".to_owned() } else { prefix.to_string() };
        self.job.temporary_files.push(moved(prefix));
        self.require(Step::new(["move-base", &from, &moved(prefix)]));
        self.moved = true;
    }
}
