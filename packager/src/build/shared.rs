//! What the projects of one run have in common, and how far each of them is taken.

use anyhow::Result;

use super::digest::Digest;
use super::slots::Slots;
use super::tools::Tools;
use super::{Goal, Request, Step, Workspace};
use crate::error::Refusal;
use crate::event::Observer;
use crate::manifest::{Origin, Project};

pub struct Shared<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub observer: &'a dyn Observer,
    pub slots: Slots,
    pub base: Option<Digest>,
    /// For each project that CMake builds.
    pub tools: Vec<Option<Tools>>,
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
            tools: tools.collect::<Result<_, _>>().map_err(Refusal::usage)?,
            slots: Slots::new(rayon::current_num_threads()),
            base: workspace.base.as_ref().map(super::Base::digest),
        })
    }

    /// How far to take a project, if it is needed at all.
    pub fn goal(&self, position: usize) -> Option<Goal> {
        match self.is_wanted(&self.workspace.projects[position]) {
            true => Some(self.request.goal),
            false => self.is_built_against(position).then_some(Goal::UpTo(Step::Stage)),
        }
    }

    fn is_wanted(&self, project: &Project) -> bool {
        self.request.only.is_empty() || self.request.only.contains(&project.name)
    }

    pub fn is_built_against(&self, position: usize) -> bool {
        self.workspace
            .projects
            .iter()
            .any(|later| self.is_wanted(later) && later.upstream.contains(&position))
    }
}
