//! What the projects of one run have in common.

use std::sync::Once;

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, Fingerprint, codes};
use sandbox::confine::{Confinement, Method};

use super::jobserver::Jobserver;
use super::tools::Tools;
use super::{Request, Workspace};
use crate::manifest::Origin;

pub struct Shared<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub observer: &'a dyn Observer,
    pub jobs: Jobserver,
    pub confinement: Confinement,
    pub base: Option<Fingerprint>,
    /// For each project that CMake builds.
    pub tools: Vec<Option<Tools>>,
    announcement: Once,
}

impl<'a> Shared<'a> {
    pub fn new(workspace: &'a Workspace, request: &'a Request, observer: &'a dyn Observer) -> Result<Self> {
        let tools = workspace.projects.iter().map(|project| match project.origin {
            Origin::CMake(_) => Tools::find(&project.recipe).map(Some),
            Origin::Tree(_) => Ok(None),
        });
        Ok(Self {
            workspace,
            request,
            observer,
            tools: tools.collect::<Result<_, _>>().map_err(|missing| {
                Refusal::Usage(missing.into_iter().map(|(finding, _)| finding).collect())
            })?,
            jobs: Jobserver::new(workspace.work.path().join("jobserver"), rayon::current_num_threads())?,
            confinement: Confinement::detect(request.isolation.method)?,
            base: workspace.base.as_ref().map(super::Base::fingerprint).transpose()?,
            announcement: Once::new(),
        })
    }

    /// Says what is in force, ahead of the first step.
    pub fn announce_confinement(&self) {
        self.announcement.call_once(|| {
            let how = match self.confinement.method {
                Method::Namespaces => "builds with bubblewrap's namespaces",
                Method::Landlock => "builds with Landlock and a subreaper",
                Method::Off => "builds with a subreaper only",
            };
            let is_traced = self.confinement.traces_files;
            let reruns =
                if is_traced { "" } else { "; files are not traced, so every run builds from scratch" };
            self.observer.step("Confining", &format!("{how}{reruns}"));
            if self.confinement.method == Method::Off && self.request.isolation.method.is_none() {
                let cause = "neither namespaces nor Landlock work here, so a build can change this machine";
                self.observer.findings(&[Diagnostic::new(codes::WEAK_CONFINEMENT, cause)]);
            }
        });
    }
}
