//! Turns a workspace's projects into the planner's input.

use anyhow::Result;
use formats::build_record::BuildRecord;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, Place, codes};

use super::{Base, Goal, Outcome, Request, WorkFolder, Workspace, record};
use crate::manifest::{Origin, Project};

/// What the planner needs. Its stages are safe from other runs for as long as it lives.
#[derive(Default)]
pub struct Built {
    pub input: planner::Input,
    /// The projects that have tests, and have passed them. A failed test is an error.
    pub tested: Vec<String>,
    pub findings: Vec<Diagnostic>,
    pub work: Option<WorkFolder>,
    /// Less what only the command line knows. A finished tree has none.
    pub record: Option<BuildRecord>,
}

impl Workspace {
    /// Builds for a request that stages every project.
    pub fn into_built(self, request: &Request, observer: &dyn Observer) -> Result<Built> {
        self.check_shippable(request.goal)?;
        let outcome = self.build(request, observer)?;
        let record =
            (request.goal != Goal::AsStaged).then(|| record::of(&self, request, &outcome)).transpose()?;
        let Outcome { projects: reports, mut findings, .. } = outcome;
        let base_prefix = self.release.base_prefix();
        let mut input = planner::Input {
            settings: self.release.settings.clone(),
            bases: self.base.iter().map(|base| base.for_planner(base_prefix)).collect(),
            variant: self.release.mark.clone(),
            work_dir: self.work.path().to_owned(),
            ..planner::Input::default()
        };
        for (project, report) in self.projects.iter().zip(&reports) {
            if let Origin::CMake(_) = project.origin {
                input.sysroots.push(project.folders.sysroot());
                input.build_folders.push(project.folders.build());
                input.build_folders.push(project.folders.stage());
                input.build_folders.push(project.folders.source_copy());
            }
            input.build_folders.push(project.origin.folder().to_owned());
            if project.ships {
                let version =
                    report.version.clone().expect("a shipped project has one once it is configured");
                input.projects.push(planner::Project {
                    version,
                    date: record::date(project, report)?,
                    stages: report.stages.clone(),
                    ..for_planner(project)
                });
            } else {
                let packaged = self.base.as_ref().is_none_or(Base::is_packaged);
                let folders = report.stages.iter().map(|stage| stage.folder.clone());
                input.bases.extend(folders.map(|folder| planner::Base {
                    folder,
                    prefix: base_prefix.clone(),
                    packaged,
                }));
            }
        }
        let passed = reports.iter().filter(|report| report.tests.is_some());
        let tested = passed.map(|report| report.name.clone()).collect();
        findings.extend(reports.into_iter().flat_map(|report| report.findings));
        Ok(Built { input, tested, findings, work: Some(self.work), record })
    }

    /// Has the planner find what it can before anything is built, and gives its findings their lines.
    pub fn preflight(&self) -> Result<()> {
        let shipping = || self.projects.iter().filter(|project| project.ships);
        let projects = shipping().map(for_planner).collect();
        let input = planner::Input {
            settings: self.release.settings.clone(),
            projects,
            work_dir: self.work.path().to_owned(),
            ..planner::Input::default()
        };
        let Err(mut error) = planner::preflight(&input) else { return Ok(()) };
        if let Some(Refusal::Usage(mistakes)) = error.downcast_mut() {
            for mistake in mistakes {
                if let Some(Place::Package { name }) = &mistake.place
                    && let Some(line) = shipping().find_map(|project| project.place_of(name))
                {
                    mistake.place = Some(line.clone());
                }
            }
        }
        Err(error)
    }

    fn check_shippable(&self, goal: Goal) -> Result<()> {
        if !self.projects.iter().any(|project| project.ships) {
            let none = Diagnostic::new(codes::NO_PROJECT, "every chosen project says package = false");
            return Err(Refusal::usage(none.help("use `rocpack build`, or ship one of them")));
        }
        match &self.release.unshippable {
            Some(place) if goal != Goal::AsStaged && !self.allows(codes::UNSHIPPABLE_VARIANT) => {
                Err(Refusal::usage(
                    Diagnostic::new(codes::UNSHIPPABLE_VARIANT, "this variant is not to be packaged")
                        .at(place.clone())
                        .help("use `rocpack build`, or make test packages with --allow unshippable-variant"),
                ))
            }
            _ => Ok(()),
        }
    }
}

/// A project as the planner takes it, without the version and the stages, which come from the build.
fn for_planner(project: &Project) -> planner::Project {
    planner::Project {
        spec: project.spec.clone(),
        manifest_dir: project.manifest_dir.clone(),
        source: matches!(project.origin, Origin::CMake(_)).then(|| project.origin.folder().to_owned()),
        ..planner::Project::default()
    }
}
