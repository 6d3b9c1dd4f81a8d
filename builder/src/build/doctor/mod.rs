//! Lists all that a build will lack, before it starts.
//!
//! Only CMake knows for sure what a project finds. So a finding blocks only where the manifest says that the
//! build needs something, and it is in none of the places where CMake could be made to look.

mod dependencies;
pub(super) mod host;
mod python;
mod search;
mod submodules;
mod toolchain;

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::allow::waive;
use rocpack_core::error::Refusal;
use rocpack_core::{Diagnostic, codes};
use serde::Serialize;

use super::cmake::options;
use super::{Request, Workspace};
use crate::manifest::{Options, Origin, Project};
use dependencies::Missing;
use host::Host;
use search::Search;

#[derive(Debug, Default, Serialize)]
pub struct Diagnosis {
    pub findings: Vec<Diagnostic>,
    /// The packages of this machine's distribution that are missing.
    pub packages: Vec<String>,
    /// The command that installs them.
    pub install: Option<String>,
    /// Something that the manifest or the command line names is not there, which no waiver can help.
    #[serde(skip)]
    pub is_usage_error: bool,
}

impl Diagnosis {
    /// Hands the findings back, unless one of them blocks.
    pub fn unless_blocking(self) -> Result<Vec<Diagnostic>, Refusal> {
        match self.is_usage_error {
            true => Err(Refusal::Usage(self.findings)),
            false => Refusal::unless_blocking(self.findings),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Everything,
    /// A project that has been configured has shown that it can do without what only gets a warning.
    NewOrBlocking,
}

/// A project that CMake builds, as this run will configure it.
struct PlannedBuild<'a> {
    project: &'a Project,
    options: Options,
    search: Search,
    /// The names of the projects that are built before it.
    upstream: Vec<&'a str>,
    wants_warnings: bool,
}

impl Workspace {
    pub fn diagnose(&self, request: &Request, scope: Scope) -> Diagnosis {
        let builds = self.builds(request, scope);
        let host = Host::detect();
        let (tools, tool_packages): (Vec<_>, Vec<_>) = toolchain::missing_tools(&builds).into_iter().unzip();
        let absent = self.absent().into_iter().chain(tools).collect_vec();

        let on_host = Missing::build_dependencies(&builds, &host);
        let packages =
            tool_packages.into_iter().map(str::to_owned).chain(on_host.packages()).unique().collect_vec();
        let install = host.install_command(&packages);
        let mut findings = submodules::findings(&builds);
        findings.extend(
            Missing::base_dependencies(&builds, &host, self.base.is_some())
                .of_base(self.release.base.as_deref()),
        );
        findings.extend(on_host.of_host(install.as_deref()));
        findings.extend(toolchain::outdated_cmake(&builds));
        findings.extend(downloads(&builds));

        let is_usage_error = !absent.is_empty();
        let findings = absent.into_iter().chain(waive(findings, &self.release.settings.allow)).collect();
        Diagnosis { findings, packages, install, is_usage_error }
    }

    /// The sources and programs that the manifest names and this machine lacks.
    pub(super) fn absent(&self) -> Vec<Diagnostic> {
        let all = self.projects.iter().flat_map(|project| &project.absent);
        all.unique_by(|finding| &finding.cause).cloned().collect()
    }

    fn builds(&self, request: &Request, scope: Scope) -> Vec<PlannedBuild<'_>> {
        let built = self.projects.iter().enumerate().filter(|(position, project)| {
            matches!(project.origin, Origin::CMake(_)) && request.goal_of(&self.projects, *position).is_some()
        });
        let builds = built.map(|(_, project)| {
            let options = options::with_test_options(project, request.builds_tests_of(project));
            // CMake writes this file only once it has configured without an error.
            let is_configured = project.folders.build().join("cmake_install.cmake").exists();
            PlannedBuild {
                search: Search::new(self, project),
                upstream: project.upstream.iter().map(|&at| self.projects[at].name.as_str()).collect(),
                wants_warnings: scope == Scope::Everything || !is_configured,
                project,
                options,
            }
        });
        builds.collect()
    }
}

fn downloads(builds: &[PlannedBuild<'_>]) -> Option<Diagnostic> {
    let lines = builds.iter().filter(|planned| planned.wants_warnings).filter_map(|planned| {
        let chosen =
            planned.project.recipe.downloads.iter().filter(|it| it.condition.holds(&planned.options));
        let mut names = chosen.map(|download| match &download.url {
            Some(url) => format!("{} ({url})", download.name),
            None => download.name.clone(),
        });
        Some(names.join(", "))
            .filter(|names| !names.is_empty())
            .map(|names| format!("{}: {names}", planned.project.name))
    });
    Diagnostic::new(codes::DOWNLOADS, "the build will download files").details(lines).if_any()
}
