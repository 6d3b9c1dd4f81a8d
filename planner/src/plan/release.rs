//! The release as the planner's steps share it: its packages, and the files that each holds.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use components::checks::PathMapping;
use components::split::{Layout, PackageId};
use formats::model::Checks;
use rocpack_core::Prefix;

use super::split::gpu::GpuPackages;
use crate::gather::changelog::Changelog;
use crate::{Input, PackageSpec, Project, Settings, Upstream};

pub struct Release<'a> {
    pub input: &'a Input,
    pub layout: Layout,
    /// By [`PackageId`].
    pub packages: Vec<PlannedPackage>,
    /// In the order of the input's.
    pub projects: Vec<ProjectFacts>,
    /// By the package that keeps the host code.
    pub gpu_packages: BTreeMap<PackageId, GpuPackages>,
    /// The folders of the build machine that stand for installed ones.
    pub mappings: Vec<PathMapping>,
    /// Absolute. They must reach no package.
    pub build_folders: Vec<PathBuf>,
}

pub struct ProjectFacts {
    pub version: Upstream,
    pub mtime: u64,
    pub license_text: Option<String>,
    pub changelog: Changelog,
    /// The manifest's, by package name.
    pub checks: HashMap<String, Checks>,
    /// The package that stands for the project, as an unsplit one would.
    pub main: PackageId,
}

pub struct PlannedPackage {
    pub spec: PackageSpec,
    pub project: usize,
    pub status: Status,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Shipped,
    /// Holds the debug files of another package.
    Debug {
        of: PackageId,
        build_ids: Vec<String>,
    },
    /// Its claims got it no file.
    Empty,
    FoldedInto(PackageId),
}

impl<'a> Release<'a> {
    pub fn new(input: &'a Input, mappings: Vec<PathMapping>, build_folders: Vec<PathBuf>) -> Self {
        let layout = Layout::new(input.settings.prefix.clone());
        Self {
            input,
            layout,
            packages: vec![],
            projects: vec![],
            gpu_packages: BTreeMap::new(),
            mappings,
            build_folders,
        }
    }

    pub fn settings(&self) -> &'a Settings {
        &self.input.settings
    }

    pub fn prefix(&self) -> &'a Prefix {
        &self.input.settings.prefix
    }

    pub fn project_of(&self, package: PackageId) -> &'a Project {
        &self.input.projects[self.packages[package].project]
    }

    pub fn facts_of(&self, package: PackageId) -> &ProjectFacts {
        &self.projects[self.packages[package].project]
    }

    /// The project of each package.
    pub fn project_names(&self) -> Vec<&'a str> {
        (0..self.packages.len()).map(|package| self.project_of(package).spec.name.as_str()).collect()
    }

    pub fn add_package(&mut self, spec: PackageSpec, project: usize, status: Status) -> PackageId {
        let package = self.layout.add_package(&spec.name);
        self.packages.push(PlannedPackage { spec, project, status });
        package
    }

    pub fn find(&self, name: &str) -> Option<PackageId> {
        self.packages.iter().position(|package| package.spec.name.as_str() == name)
    }

    /// The packages that get written.
    pub fn written(&self) -> impl Iterator<Item = PackageId> {
        let is_written = |package: &PackageId| {
            matches!(self.packages[*package].status, Status::Shipped | Status::Debug { .. })
        };
        (0..self.packages.len()).filter(is_written)
    }

    /// A project's written packages, except those with debug files.
    pub fn shipped_by(&self, project: usize) -> impl Iterator<Item = PackageId> {
        self.written().filter(move |&package| {
            self.packages[package].project == project && self.packages[package].status == Status::Shipped
        })
    }

    /// The written package that has the files which `package` claims.
    pub fn holder(&self, package: PackageId) -> Option<PackageId> {
        match self.packages[package].status {
            Status::Empty => None,
            Status::FoldedInto(parent) => self.holder(parent),
            _ => Some(package),
        }
    }

    /// A package, then those that are folded into it. All of their keys apply to it.
    pub fn parts(&self, package: PackageId) -> impl Iterator<Item = PackageId> {
        let folded = (0..self.packages.len())
            .filter(move |&other| other != package && self.holder(other) == Some(package));
        std::iter::once(package).chain(folded)
    }

    pub fn specs(&self, package: PackageId) -> impl Iterator<Item = &PackageSpec> {
        self.parts(package).map(|part| &self.packages[part].spec)
    }
}
